package slurm

import (
	"os"
	"slices"
	"strings"
)

// reservedVariables are sbatch's variables for the reserved options.
var reservedVariables = []string{"SBATCH_ARRAY_INX", "SBATCH_OUTPUT", "SBATCH_ERROR", "SBATCH_CLUSTERS", "SBATCH_WAIT"}

// environment is that of Slurm's commands, each of which reads options from variables.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		// A user's default filters could hide the job.
		return strings.HasPrefix(name, "SQUEUE_") || strings.HasPrefix(name, "SCANCEL_") || slices.Contains(reservedVariables, name)
	})
}

// EnvironmentNotes tells the user of the variables that act as options of sbatch, and of those that are kept from it.
func EnvironmentNotes() (notes []string) {
	var used, ignored []string
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		name, _, _ := strings.Cut(variable, "=")
		if slices.Contains(reservedVariables, name) {
			ignored = append(ignored, name)
		} else if strings.HasPrefix(name, "SBATCH_") {
			used = append(used, variable)
		}
	}
	if len(used) > 0 {
		notes = append(notes, "sbatch also takes options from the environment: "+strings.Join(used, " "))
	}
	if len(ignored) > 0 {
		notes = append(notes, "warning: ignoring "+strings.Join(ignored, ", ")+", which gselab must decide itself")
	}
	return notes
}

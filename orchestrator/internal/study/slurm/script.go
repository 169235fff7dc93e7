package slurm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/config/spelling"
)

const (
	scriptFile = "job.sh"
	briefFile  = "brief.json"
	// itemsFile has a line of items for each task.
	itemsFile = "items.txt"
)

// reserved are the options of sbatch that would break the array, or the waiting for it.
var reserved = []string{"--array", "-a", "--output", "-o", "--error", "-e", "--chdir", "-D", "--clusters", "-M", "--wrap", "--wait", "-W", "--test-only"}

// CheckOptions refuses arguments to sbatch that Run cannot pass on.
func CheckOptions(options []string) error {
	for _, option := range options {
		name, _, _ := strings.Cut(option, "=")
		if !strings.HasPrefix(name, "--") {
			name = name[:min(2, len(name))]
		}
		if len(name) < 2 || name[0] != '-' || name == "--" || strings.Contains(name, " ") {
			return fmt.Errorf("--sbatch %q: give one option with its value, as in --sbatch=--time=30", option)
		}
		// sbatch takes any beginning of a long option for the whole.
		if slices.ContainsFunc(reserved, func(whole string) bool { return strings.HasPrefix(whole, name) }) {
			return fmt.Errorf("--sbatch %q: gselab must decide %s itself; leave it out", option, name)
		}
	}
	return nil
}

// share returns a task's items. They are dealt in turn, since neighbours take about equally long.
func share(items []string, task, tasks int) (own []string) {
	for i := task; i < len(items); i += tasks {
		own = append(own, items[i])
	}
	return own
}

// write makes the job's folder.
func (a *Array) write(tasks int) (dir string, err error) {
	parent, err := filepath.Abs(a.Dir)
	if err != nil {
		return "", err
	}
	if strings.Contains(parent, `\`) {
		return "", errors.New("a path with a backslash cannot hold Slurm's logs; choose another folder")
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(parent, "job-"); err != nil {
		return "", err
	}
	var lines strings.Builder
	for task := range tasks {
		lines.WriteString(strings.Join(share(a.Items, task, tasks), " ") + "\n")
	}
	// The mark outlives Slurm's memory of the job, and needs no accounting.
	script := fmt.Sprintf("#!/bin/sh\n%s %s && : >%[2]s/task-\"$SLURM_ARRAY_TASK_ID\".done\n",
		spelling.ForShell(a.Command...), spelling.ForShell(dir))
	return dir, errors.Join(
		os.WriteFile(filepath.Join(dir, briefFile), a.Brief, 0o666),
		os.WriteFile(filepath.Join(dir, itemsFile), []byte(lines.String()), 0o666),
		os.WriteFile(filepath.Join(dir, scriptFile), []byte(script), 0o666))
}

func (a *Array) arguments(j *job) []string {
	array := fmt.Sprintf("--array=0-%d", j.tasks-1)
	if a.Throttle > 0 {
		array += "%" + strconv.Itoa(a.Throttle)
	}
	logs := filepath.Join(strings.ReplaceAll(j.dir, "%", "%%"), "task-%a.log")
	return slices.Concat([]string{"--job-name=gselab", "--parsable", array, "--output=" + logs}, a.Options, []string{filepath.Join(j.dir, scriptFile)})
}

// TaskItems returns the share of the task that calls it.
func TaskItems(dir string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(dir, itemsFile))
	if err != nil {
		return nil, fmt.Errorf("cannot read the job's work; the nodes must share the results folder: %w", err)
	}
	lines := slices.Collect(strings.Lines(string(text)))
	task, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || task < 0 || task >= len(lines) {
		return nil, errors.New("this is not a task of the job array; use --slurm to submit one")
	}
	return strings.Fields(lines[task]), nil
}

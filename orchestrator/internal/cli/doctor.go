package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/doctor"
)

func doctorCommand(c console, containers *Containers) *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check what this machine has for container labs, and say how to get the rest",
		Example: "  sudo gselab doctor",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			lacking, err := doctor.Print(c.stdout, append(containers.Examine(command.Context()), doctor.Tools()...))
			if err == nil && len(lacking) > 0 {
				return &engine.MissingError{
					Reason: "container labs cannot run for want of " + strings.Join(lacking, ", ") + "; virtual time needs none of this",
				}
			}
			return err
		},
	}
}

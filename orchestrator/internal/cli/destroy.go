package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/spelling"
)

func destroyCommand(c console, containers *Containers) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "destroy NAME|--all",
		Short: "Remove a deployed lab, or the containers and links that a killed run left behind",
		Example: `  gselab destroy demo
  gselab destroy --all`,
		Args: func(_ *cobra.Command, args []string) error {
			if all && len(args) == 0 || !all && len(args) == 1 {
				return nil
			}
			return errors.New("give the name of one lab, or --all")
		},
		RunE: func(command *cobra.Command, args []string) error {
			if all {
				return destroyAll(command.Context(), c, containers)
			}
			return destroy(command.Context(), c, containers, args[0])
		},
	}
	command.Flags().BoolVar(&all, "all", false, "remove every lab of gselab on this machine, running ones too")
	return command
}

func destroy(ctx context.Context, c console, containers *Containers, name string) error {
	removed, err := containers.Destroy(ctx, name)
	switch {
	case removed > 0:
		fmt.Fprintln(c.stdout, "Removed", spelling.Printable(name))
	case err == nil:
		fmt.Fprintf(c.stdout, "Nothing to remove: no lab is named %q\n", name)
	}
	return err
}

func destroyAll(ctx context.Context, c console, containers *Containers) error {
	names, err := containers.DestroyAll(ctx)
	for _, name := range names {
		fmt.Fprintln(c.stdout, "Removed", spelling.Printable(name))
	}
	if len(names) == 0 && err == nil {
		fmt.Fprintln(c.stdout, "Nothing to remove")
	}
	return err
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/deploy"
	"gselab/switchd/config/spelling"
)

func destroyCommand(c console, deployed deployedLabs, containers *Containers) *cobra.Command {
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
				return destroyAll(command.Context(), c, deployed, containers)
			}
			return destroy(command.Context(), c, deployed, containers, args[0])
		},
	}
	command.Flags().BoolVar(&all, "all", false, "remove all your labs, running ones too; as root, every container lab of this machine")
	return command
}

func destroy(ctx context.Context, c console, deployed deployedLabs, containers *Containers, name string) error {
	virtual, err := deploy.DestroyVirtual(ctx, deployed.dir, name, containers.Monitor)
	removed := len(virtual)
	if removed == 0 && err == nil {
		removed, err = containers.Destroy(ctx, name)
	}
	switch {
	case removed > 0:
		fmt.Fprintln(c.stdout, "Removed", spelling.Printable(name))
	case err == nil:
		fmt.Fprintf(c.stdout, "Nothing to remove: no lab is named %q%s\n", name, hintAtOtherLabs())
	}
	return err
}

func destroyAll(ctx context.Context, c console, deployed deployedLabs, containers *Containers) error {
	names, err := deploy.DestroyAllVirtual(ctx, deployed.dir, containers.Monitor)
	inContainers, failure := containers.DestroyAll(ctx)
	// Someone whose labs were all virtual need not have Docker or root.
	_, missing := errors.AsType[*engine.MissingError](failure)
	if left, _ := live.List(deployed.dir); !missing || len(names) == 0 || len(left) > 0 {
		err = errors.Join(err, failure)
	}
	names = slices.Compact(slices.Sorted(slices.Values(append(names, inContainers...))))
	for _, name := range names {
		fmt.Fprintln(c.stdout, "Removed", spelling.Printable(name))
	}
	if len(names) == 0 && err == nil {
		fmt.Fprintf(c.stdout, "Nothing to remove%s\n", hintAtOtherLabs())
	}
	return err
}

func hintAtOtherLabs() string {
	if elsewhere := live.Elsewhere(); elsewhere != "" {
		return "; " + elsewhere
	}
	return ""
}

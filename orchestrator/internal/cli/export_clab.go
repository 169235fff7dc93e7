package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/clabfile"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
)

func exportClabCommand(c console, f *exportFlags) *cobra.Command {
	var flags labFlags
	command := &cobra.Command{
		Use:   "clab LAB -o DIR",
		Short: "A containerlab topology that runs by itself, with Prometheus and Grafana",
		Long: `Write a containerlab topology, with the configuration of each node, to a new or
empty DIR. Started by containerlab alone, the nodes run the lab's first scheme on
the wall clock. That shows function only: its figures are not comparable.`,
		Example: `  gselab export clab demo -o demo-clab
  gselab export clab demo -o slow-roce --scheme roce --set real_time.rate=100Mbps`,
		RunE: func(command *cobra.Command, args []string) error {
			if f.output == "" || f.output == "-" {
				return input.Bad(errors.New("this format is several files; name a folder for them with -o"))
			}
			l, err := flags.loadQuietly(command, args[0])
			if err != nil {
				return err
			}
			export, err := exportOf(c, l)
			if err != nil {
				return err
			}
			if err := claimFolder(f.output, f.force); err != nil {
				return input.Bad(err)
			}
			if err := errors.Join(export.Write(f.output), l.WriteResolved(f.output)); err != nil {
				return err
			}
			fmt.Fprintf(c.stderr, "Wrote %s, for the scheme %s.\n%s",
				spelling.Printable(filepath.Join(f.output, clabfile.Topology)), l.Schemes[0].Name, export.Guide)
			return nil
		},
	}
	flags.addTo(command)
	return command
}

func exportOf(c console, l *lab.Lab) (*clabfile.Export, error) {
	alone, err := l.Alone()
	if err != nil {
		return nil, input.Bad(err)
	}
	plan, err := alone.Plan(l.Schemes[0].Name)
	if err != nil {
		return nil, input.Bad(err)
	}
	export, err := clabfile.New(plan)
	if err != nil {
		return nil, err
	}
	// An export runs such a lab too, and its guide says what that shows.
	isAboutDeploying := func(warning string) bool {
		return strings.Contains(warning, engine.NotComparable) || strings.Contains(warning, engine.RealTimeNotComparable)
	}
	c.warn(slices.DeleteFunc(slices.Concat(l.Warnings, alone.Warnings, export.Warnings), isAboutDeploying)...)
	return export, nil
}

func claimFolder(dir string, force bool) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w; give -o another", spelling.Printable(dir), errors.Unwrap(err))
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 && !force {
		return fmt.Errorf("%s is not empty; give another folder, or --force to replace files of the same names", spelling.Printable(dir))
	}
	return err
}

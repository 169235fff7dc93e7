package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"gselab/dashboards"
	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/config/spelling"
)

func exportGrafanaCommand(c console, containers *Containers, f *exportFlags) *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "grafana",
		Short: "The Grafana dashboards, as JSON files in the folder given to -o, or pushed to your Grafana",
		Example: `  gselab export grafana -o boards
  ` + dashboards.GrafanaTokenVariable + `=... gselab export grafana --push http://localhost:3000`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if (address == "") == (f.output == "") || f.output == "-" {
				return input.Bad(errors.New("give either -o and a folder, or --push and the address of a Grafana"))
			}
			all, err := dashboards.GrafanaDashboards(dashboards.GrafanaView{})
			if err != nil {
				return err
			}
			if address == "" {
				return exportDashboards(c, *f, all)
			}
			return containers.Push(command.Context(), address, all, f.force, func(saved string) { fmt.Fprintln(c.stdout, saved) })
		},
	}
	command.Flags().StringVar(&address, "push", "", "save them in the Grafana at `URL`, with the token in "+dashboards.GrafanaTokenVariable)
	return command
}

func exportDashboards(c console, f exportFlags, all []dashboards.GrafanaDashboard) error {
	if err := os.MkdirAll(f.output, 0o777); err != nil {
		return input.Errorf("cannot make the folder %s: %w; give -o a folder that you can write to",
			spelling.Printable(f.output), errors.Unwrap(err))
	}
	var paths []string
	for _, board := range all {
		path := filepath.Join(f.output, board.UID+".json")
		if _, err := os.Lstat(path); err == nil && !f.force {
			return input.Errorf("%s exists; give another folder, or --force to replace it", spelling.Printable(path))
		}
		paths = append(paths, path)
	}
	for i, path := range paths {
		if err := (exportFlags{output: path, force: f.force}).write(c, string(all[i].JSON)); err != nil {
			return err
		}
		fmt.Fprintln(c.stdout, path)
	}
	return nil
}

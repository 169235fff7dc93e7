package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/view"
)

func reportCommand(c console) *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:     "report DIR...",
		Short:   "Rebuild the report of each run's or campaign's folder, or compare runs on one page",
		Example: "  gselab report results/demo results/incast\n  gselab report results/before results/after -o compared.html",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, dirs []string) error {
			if command.Flags().Changed("output") {
				if err := view.Compare(dirs, output); err != nil {
					return input.Bad(err)
				}
				fmt.Fprintln(c.stdout, output)
				return nil
			}
			var problems []error
			for _, dir := range dirs {
				if err := view.RebuildReport(dir); err != nil {
					problems = append(problems, err)
				} else {
					fmt.Fprintln(c.stdout, filepath.Join(dir, results.ReportFile))
				}
			}
			if problems != nil {
				return input.Bad(errors.Join(problems...))
			}
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "compare the runs' folders on one page, and write it to `FILE`")
	return command
}

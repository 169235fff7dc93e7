package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/view/campaignreport"
	"gselab/orchestrator/internal/view/report"
)

func (a *App) reportCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:     "report DIR...",
		Short:   "Rebuild the report of each run's or campaign's folder, or compare runs on one page",
		Example: "  gselab report results/demo results/incast\n  gselab report results/before results/after -o compared.html",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, dirs []string) error {
			if command.Flags().Changed("output") {
				if err := compareRuns(dirs, output); err != nil {
					return inputError{err}
				}
				fmt.Fprintln(a.Stdout, output)
				return nil
			}
			var problems []error
			for _, dir := range dirs {
				if err := rebuildReport(dir); err != nil {
					problems = append(problems, err)
				} else {
					fmt.Fprintln(a.Stdout, filepath.Join(dir, results.ReportFile))
				}
			}
			if problems != nil {
				return inputError{errors.Join(problems...)}
			}
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "compare the runs' folders on one page, and write it to `FILE`")
	return command
}

func compareRuns(dirs []string, output string) error {
	// The ending keeps a slip from overwriting a lab or a result file.
	if !strings.EqualFold(filepath.Ext(output), ".html") {
		return fmt.Errorf("--output is %q; give a file whose name ends in .html", output)
	}
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, campaign.TablesFile)); err == nil {
			return fmt.Errorf("%s holds a campaign, and --output compares runs; give folders that `gselab run` wrote", dir)
		}
	}
	return report.Compare(dirs, output)
}

func rebuildReport(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, campaign.TablesFile)); err == nil {
		return campaignreport.Write(dir)
	}
	if _, err := os.Stat(filepath.Join(dir, results.RunFile)); err == nil {
		return report.Write(dir)
	}
	return fmt.Errorf("%s has no %s or %s; give a folder that `gselab run` or `gselab campaign` wrote", dir, results.RunFile, campaign.TablesFile)
}

package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/view/difference"
	"gselab/orchestrator/internal/view/report"
	"gselab/orchestrator/internal/view/terminal"
)

func compareCommand(c console) *cobra.Command {
	var output string
	var force bool
	command := &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Say how two runs differ in their settings, their results and the causes",
		Long: `Say what was changed between two runs, what that did to each group's times and to the
fabric's counters, and in which states the time was gained or lost. BEFORE and AFTER
are result folders. Causes need runs that have been explained, as small ones always are.`,
		Example: `  gselab compare results/before results/after
  gselab compare results/before results/after -o difference.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give two folders that `gselab run` wrote: the one before a change, and the one after")
			}
			return nil
		},
		RunE: func(command *cobra.Command, dirs []string) error {
			wantsPage := command.Flags().Changed("output")
			if wantsPage {
				if err := difference.CheckFile(output, force); err != nil {
					return input.Bad(err)
				}
			}
			comparison, err := compareFolders(dirs)
			if err != nil {
				return input.Bad(err)
			}
			terminal.PrintDifference(c.stdout, comparison)
			if !wantsPage {
				return nil
			}
			if err := comparison.Save(output); err != nil {
				return err
			}
			fmt.Fprintln(c.stdout, "\nPage:", output)
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "also write the comparison, with charts, to the page `FILE.html`")
	command.Flags().BoolVar(&force, "force", false, "replace a FILE.html that this command did not write")
	return command
}

func compareFolders(dirs []string) (*difference.Comparison, error) {
	var sides []difference.Side
	for i, name := range report.Labels(dirs) {
		if campaign.HasTables(dirs[i]) {
			return nil, fmt.Errorf("%s holds a campaign, and this compares runs; give folders that `gselab run` wrote", dirs[i])
		}
		sides = append(sides, difference.Side{Name: name, Dir: dirs[i]})
	}
	return difference.Compare(sides[0], sides[1])
}

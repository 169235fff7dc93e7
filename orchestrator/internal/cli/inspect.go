package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/view/show"
)

func inspectCommand(c console, deployed deployedLabs) *cobra.Command {
	format := formatFlag(show.Text)
	command := &cobra.Command{
		Use:   "inspect [NAME]",
		Short: "List the deployed labs, or one, with their addresses and nodes",
		Example: `  gselab inspect
  gselab inspect demo --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			records, err := live.List(deployed.dir)
			if len(args) == 1 {
				records = make([]*live.Record, 1)
				records[0], err = deployed.find(args[0])
			}
			if err != nil {
				return err
			}
			var labs []live.Inspection
			for _, r := range records {
				labs = append(labs, live.Inspect(command.Context(), r))
			}
			if len(labs) == 0 && format == show.Text {
				fmt.Fprintln(c.stderr, noLabs(live.Elsewhere()))
			}
			return show.WriteLabs(c.stdout, string(format), labs)
		},
	}
	format.addTo(command)
	return command
}

func noLabs(elsewhere string) string {
	if elsewhere != "" {
		return "No lab is deployed as this user; " + elsewhere + "."
	}
	return "No lab is deployed; start one with `gselab deploy LAB`."
}

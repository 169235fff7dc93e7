package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/config/spelling"
)

func setCommand(c console, deployed deployedLabs) *cobra.Command {
	var wait bool
	command := &cobra.Command{
		Use:   "set [NAME] KEY=VALUE...",
		Short: "Change settings of a deployed lab's schemes, and play its last episode again",
		Long: `Change settings of a deployed lab's schemes, with the keys of --set. The devices restart
in place, and play the last episode again, or in a loop the last that you gave. That episode
is kept, for the live page and for gselab save --previous. A refusal changes nothing.`,
		Example: `  gselab set ecn.kmin=50KB --wait
  gselab set demo switch.buffer=1MiB schemes.roce.ecn.kmax=400KB`,
		RunE: func(command *cobra.Command, args []string) error {
			name, words := cutName(args)
			if len(words) == 0 {
				return input.Errorf("give the settings to change, as in\n%s", command.Example)
			}
			record, err := deployed.find(name)
			if err != nil {
				return err
			}
			receipt, err := record.Client().Set(command.Context(), words)
			if err != nil {
				return err
			}
			c.warn(receipt.Warnings...)
			fmt.Fprintf(c.stdout, "Restarted %s with %s; episode %d plays the %s and %s of episode %d again\n",
				spelling.Printable(record.Name), spelling.Printable(strings.Join(words, " ")), receipt.Episode,
				spelling.Count(receipt.Flows, "flow"), spelling.Count(len(receipt.Faults), "fault"), receipt.Previous)
			if !wait || receipt.Flows == 0 {
				noteIfPaused(c, receipt)
				return nil
			}
			return printBeforeAndAfter(command.Context(), c, record, receipt)
		},
	}
	command.Flags().BoolVar(&wait, "wait", false, "wait until the flows have ended, and print the comparison before and after")
	return command
}

func printBeforeAndAfter(ctx context.Context, c console, record *live.Record, set *live.Receipt) error {
	before, err := await(ctx, c, record, set.Previous)
	if err != nil {
		return err
	}
	after, err := await(ctx, c, record, set.Episode)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.stdout, "\nBefore, in episode %d:\n\n", set.Previous)
	_ = printEpisode(c, before) // what went wrong then is no failure of this command
	fmt.Fprintf(c.stdout, "\nAfter, in episode %d:\n\n", set.Episode)
	return printEpisode(c, after)
}

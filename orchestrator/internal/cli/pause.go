package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// movingClock completes a command that acts on a lab's clock, and then says what it has done and at what lab time.
func movingClock(
	c console, deployed deployedLabs, command *cobra.Command, done string, move func(*live.Client, context.Context) (units.Time, error),
) *cobra.Command {
	command.Args = cobra.MaximumNArgs(1)
	command.RunE = func(command *cobra.Command, args []string) error {
		record, err := deployed.find(args...)
		if err != nil {
			return err
		}
		at, err := move(record.Client(), command.Context())
		if err == nil {
			fmt.Fprintf(c.stdout, "%s %s at %v of lab time\n", done, spelling.Printable(record.Name), at)
		}
		return err
	}
	return command
}

func pauseCommand(c console, deployed deployedLabs) *cobra.Command {
	return movingClock(c, deployed, &cobra.Command{
		Use:   "pause [NAME]",
		Short: "Stop lab time in every scheme of a deployed lab",
		Long: `Stop lab time in every scheme of a deployed lab. It still takes traffic and faults,
and answers show, metrics and gNMI. gselab step and gselab resume move it on.`,
		Example: "  gselab pause\n  gselab pause demo",
	}, "Paused", (*live.Client).Pause)
}

func resumeCommand(c console, deployed deployedLabs) *cobra.Command {
	return movingClock(c, deployed, &cobra.Command{
		Use:     "resume [NAME]",
		Short:   "Let a paused lab go on at its pace",
		Example: "  gselab resume\n  gselab resume demo",
	}, "Resumed", (*live.Client).Resume)
}

func stepCommand(c console, deployed deployedLabs) *cobra.Command {
	var by string
	command := movingClock(c, deployed, &cobra.Command{
		Use:   "step [NAME]",
		Short: "Advance a deployed lab by an exact time, and leave it paused",
		Long: `Advance every scheme of a deployed lab by an exact time, as fast as the machine can,
and leave the lab paused. Ctrl-C leaves it paused where it has got to.`,
		Example: "  gselab step\n  gselab step demo --by 250ns",
	}, "Paused", func(client *live.Client, ctx context.Context) (units.Time, error) {
		length, err := units.ParseTime(by)
		if err != nil {
			return 0, input.Errorf("--by: %v", err)
		}
		at, err := client.Step(ctx, length)
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted; the lab is paused where the step had got to")
		}
		return at, err
	})
	command.Flags().StringVar(&by, "by", "10us", "the lab `TIME` to advance by")
	return command
}

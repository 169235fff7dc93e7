package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/spec/spelling"
	"gselab/orchestrator/internal/view/terminal"
)

func validateCommand(c console) *cobra.Command {
	var flags labFlags
	command := &cobra.Command{
		Use:   "validate LAB",
		Short: "Check a lab without running it, and print it with every default resolved",
		Example: `  gselab validate mine.yaml
  gselab validate demo --set topology.spines=4`,
		RunE: func(command *cobra.Command, args []string) error {
			l, err := flags.load(c, command, args[0])
			if err != nil {
				return err
			}
			if _, err := c.stdout.Write(l.CommentedYAML()); err != nil {
				return err
			}
			if shortage := l.TooLarge(); shortage != nil {
				_, err := fmt.Fprintf(c.stderr, "warning: %v\n%s is valid but for its flows and routes, which were not checked\n",
					shortage, spelling.Printable(l.Name))
				return err
			}
			plan, err := l.Plan(l.Schemes[0].Name)
			if err != nil {
				return input.Bad(err)
			}
			fmt.Fprintf(c.stderr, "%s is valid: %s\n", spelling.Printable(l.Name), terminal.Extent(plan))
			for _, line := range l.DescribeTiers() {
				fmt.Fprintln(c.stderr, " ", line)
			}
			fmt.Fprintf(c.stderr, "  memory: %v\n", l.Need())
			fmt.Fprintf(c.stderr, "  time on one core: %s\n", terminal.DescribeTimes(estimateTimes(l, plan)))
			for _, line := range terminal.DescribePrograms(plan) {
				fmt.Fprintln(c.stderr, " ", line)
			}
			return nil
		},
	}
	flags.addTo(command)
	return command
}

// estimateTimes returns the seconds that each scheme takes in virtual time. The plan is that of any of them.
func estimateTimes(l *lab.Lab, plan *engine.Plan) (schemes []string, seconds []float64) {
	for i := range l.Schemes {
		schemes, seconds = append(schemes, l.Schemes[i].Name), append(seconds, effort.Seconds(plan, &l.Schemes[i].Settings))
	}
	return schemes, seconds
}

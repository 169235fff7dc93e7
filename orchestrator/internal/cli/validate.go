package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/input"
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
			printTimes(c.stderr, l, plan)
			for _, line := range terminal.DescribePrograms(plan) {
				fmt.Fprintln(c.stderr, " ", line)
			}
			return nil
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&flags.overrides.Fast, "fast", false, "estimate the time with fast-forward")
	return command
}

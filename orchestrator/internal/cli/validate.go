package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
)

func validateCommand(c console, e engines) *cobra.Command {
	var flags labFlags
	var threads int
	command := &cobra.Command{
		Use:   "validate LAB",
		Short: "Check a lab without running it, and print it with every default resolved",
		Example: `  gselab validate mine.yaml
  gselab validate demo --set topology.spines=4
  gselab validate llama-70b --fast`,
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkThreadsFlag(command, threads, engine.Virtual); err != nil {
				return input.Bad(err)
			}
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
			printTimes(c.stderr, l, plan, e.withThreads(threads).virtual)
			for _, line := range terminal.DescribePrograms(plan) {
				fmt.Fprintln(c.stderr, " ", line)
			}
			return nil
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&flags.overrides.Fast, "fast", false, "estimate the time with fast-forward")
	command.Flags().IntVar(&threads, "threads", 0, "estimate the time with up to `N` threads for each scheme (default: the free cores)")
	return command
}

package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gselab/labs"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/device"
)

// labFlags are the flags that change a lab as it is loaded.
type labFlags struct {
	overrides lab.Overrides
	seed      uint64
}

// addTo makes command one that takes a LAB.
func (f *labFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.overrides.Schemes, "scheme", nil, "use the schemes `A,B` instead of the lab's")
	flags.Uint64Var(&f.seed, "seed", 0, "use the seed `N` instead of the lab's")
	flags.StringArrayVar(&f.overrides.Set, "set", nil, "change a key of the lab, as `KEY=VALUE`; may be repeated")
	command.RunE = blameTheMachine(command.RunE)
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("give one lab: a file, or a name from `gselab labs`")
		}
		return nil
	}
	command.ValidArgsFunction = func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		var names []string
		for _, name := range labs.Names() {
			if strings.HasPrefix(name, typed) {
				names = append(names, name)
			}
		}
		return names, cobra.ShellCompDirectiveDefault
	}
}

func (a *App) loadLab(command *cobra.Command, name string, f *labFlags) (*lab.Lab, error) {
	if command.Flags().Changed("seed") {
		f.overrides.Seed = &f.seed
	}
	l, err := lab.Load(name, f.overrides)
	if err != nil {
		return nil, inputError{err}
	}
	for _, warning := range l.Warnings {
		fmt.Fprintln(a.Stderr, "warning:", warning)
	}
	return l, nil
}

// load returns the lab, and the plan of its first scheme.
func (a *App) load(command *cobra.Command, name string, f *labFlags) (*lab.Lab, *engine.Plan, error) {
	l, err := a.loadLab(command, name, f)
	if err != nil {
		return nil, nil, err
	}
	// More memory would not help here, so this refusal comes before the plan's.
	if demandsContainers(command) {
		if err := engine.CheckContainerCount(l.NodeCount()); err != nil {
			return nil, nil, err
		}
	}
	plan, err := l.Plan(l.Schemes[0].Name)
	if err != nil {
		return nil, nil, inputError{err}
	}
	return l, plan, nil
}

func (a *App) validateCommand() *cobra.Command {
	var flags labFlags
	command := &cobra.Command{
		Use:   "validate LAB",
		Short: "Check a lab without running it, and print it with every default resolved",
		Example: `  gselab validate mine.yaml
  gselab validate demo --set topology.spines=4`,
		RunE: func(command *cobra.Command, args []string) error {
			l, err := a.loadLab(command, args[0], &flags)
			if err != nil {
				return err
			}
			if _, err := a.Stdout.Write(l.CommentedYAML()); err != nil {
				return err
			}
			if shortage := l.TooLarge(); shortage != nil {
				_, err := fmt.Fprintf(a.Stderr, "warning: %v\n%s is valid but for its flows and routes, which were not checked\n", shortage, printable(l.Name))
				return err
			}
			plan, err := l.Plan(l.Schemes[0].Name)
			if err != nil {
				return inputError{err}
			}
			fmt.Fprintf(a.Stderr, "%s is valid: %s\n", printable(l.Name), extent(plan))
			for _, line := range l.DescribeTiers() {
				fmt.Fprintln(a.Stderr, " ", line)
			}
			fmt.Fprintf(a.Stderr, "  memory: %v\n", l.Need())
			return nil
		},
	}
	flags.addTo(command)
	return command
}

func extent(plan *engine.Plan) string {
	nodes := map[device.Role]int64{}
	for id := range plan.Nodes {
		nodes[plan.Nodes[id].Role]++
	}
	parts := []string{count(nodes[device.Host], "host"), count(nodes[device.Switch], "switch")}
	if n := nodes[device.Controller]; n > 0 {
		parts = append(parts, count(n, "controller"))
	}
	parts = append(parts, count(int64(len(plan.Flows)), "flow"))
	if len(plan.Faults) > 0 {
		parts = append(parts, count(int64(len(plan.Faults)), "fault"))
	}
	return strings.Join(parts, ", ")
}

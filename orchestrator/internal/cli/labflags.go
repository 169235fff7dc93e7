package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"gselab/labs"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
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
	command.RunE = withShortageAsMissing(command.RunE)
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

func (f *labFlags) load(c console, command *cobra.Command, name string) (*lab.Lab, error) {
	l, err := f.loadQuietly(command, name)
	if err == nil {
		c.warn(l.Warnings...)
	}
	return l, err
}

// loadQuietly leaves the lab's warnings to the caller.
func (f *labFlags) loadQuietly(command *cobra.Command, name string) (*lab.Lab, error) {
	if command.Flags().Changed("seed") {
		f.overrides.Seed = &f.seed
	}
	l, err := lab.Load(name, f.overrides)
	if err != nil {
		return nil, input.Bad(err)
	}
	return l, nil
}

// loadWithPlan returns the lab, and the plan of its first scheme.
func (f *labFlags) loadWithPlan(c console, command *cobra.Command, name string) (*lab.Lab, *engine.Plan, error) {
	l, err := f.load(c, command, name)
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
		return nil, nil, input.Bad(err)
	}
	return l, plan, nil
}

// withShortageAsMissing keeps a sound lab that is too large for this machine from counting as bad input.
func withShortageAsMissing(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := run(command, args)
		if bad, isBad := errors.AsType[*input.Error](err); isBad {
			if missing, isMissing := errors.AsType[*engine.MissingError](bad.Cause); isMissing {
				return missing
			}
		}
		return err
	}
}

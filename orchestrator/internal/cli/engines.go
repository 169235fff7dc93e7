package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
)

// engines are those that --engine chooses from.
type engines struct {
	virtual    virtual.Engine
	containers *Containers
}

func (e engines) choose(name string) engine.Choice {
	return engine.Choice{Name: name, Virtual: e.virtual, NewContainers: e.containers.New}
}

// withThreads returns the engines with the value of --threads.
func (e engines) withThreads(threads int) engines {
	e.virtual.Threads = cmp.Or(threads, e.virtual.Threads)
	return e
}

func addThreadsFlag(command *cobra.Command, threads *int) {
	command.Flags().IntVar(threads, "threads", 0, "give each run up to `N` threads, which changes no result (default: the free cores)")
}

func checkThreadsFlag(command *cobra.Command, threads int, engineName string) error {
	switch {
	case !command.Flags().Changed("threads"):
		return nil
	case threads < 1 || threads > virtual.MostThreads:
		return fmt.Errorf("--threads is %d; give 1 to %d, or leave it out to use the free cores", threads, virtual.MostThreads)
	case engineName == engine.Containers:
		return errors.New("--threads is for virtual time, as each container is a process; leave out either it or --engine containers")
	}
	return nil
}

const engineUsage = "`ENGINE` is virtual, containers, or auto: containers if they start, and otherwise virtual"

func addEngineFlag(command *cobra.Command, name *string) {
	command.Flags().StringVar(name, "engine", engine.Virtual, engineUsage)
}

func addFastFlag(command *cobra.Command, fast *bool) {
	command.Flags().BoolVar(fast, "fast", false, "skip what is steady or repeats, which makes the results approximate")
}

func fastInContainers(flag string) error {
	return fmt.Errorf("%s skips packets, which only the virtual engine can do; leave out either it or --engine containers", flag)
}

func checkEngineFlag(name string) error {
	if !slices.Contains([]string{engine.Virtual, engine.Containers, engine.Auto}, name) {
		return fmt.Errorf("--engine is %q; choose %s, %s or %s", name, engine.Virtual, engine.Containers, engine.Auto)
	}
	return nil
}

package cli

import (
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

const engineUsage = "`ENGINE` is virtual, containers, or auto: containers if they start, and otherwise virtual"

func addEngineFlag(command *cobra.Command, name *string) {
	command.Flags().StringVar(name, "engine", engine.Virtual, engineUsage)
}

func addFastFlag(command *cobra.Command, fast *bool) {
	command.Flags().BoolVar(fast, "fast", false, "skip what is steady or repeats, which makes the results approximate")
}

func checkEngineFlag(name string) error {
	if !slices.Contains([]string{engine.Virtual, engine.Containers, engine.Auto}, name) {
		return fmt.Errorf("--engine is %q; choose %s, %s or %s", name, engine.Virtual, engine.Containers, engine.Auto)
	}
	return nil
}

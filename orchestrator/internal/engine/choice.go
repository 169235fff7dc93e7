package engine

import (
	"context"
	"errors"
)

// The names of the engines, as users give them and results record them.
const (
	Virtual    = "virtual"
	Containers = "containers"
	// Auto asks for containers if the machine allows, and otherwise for virtual time.
	Auto = "auto"
)

// ContainerOptions configure the container engine.
type ContainerOptions struct {
	// Slowdown is the least wall time per unit of lab time. Zero runs unpaced.
	Slowdown float64
	// ResultDir gets the folder "prometheus.tsdb". If empty, no Prometheus is started.
	ResultDir string
	// Log is given lines for the user. It may be nil.
	Log func(string)
}

// Choice is the engine that the user asked for, and the means to open it.
type Choice struct {
	// Name is Virtual, Containers or Auto.
	Name    string
	Virtual Engine
	// NewContainers returns a *MissingError if the machine cannot run containers. With the name Virtual it may be nil.
	NewContainers func(context.Context, ContainerOptions) (Engine, error)
}

// Open returns the engine, and its name, for a lab of so many nodes. The caller closes it.
func (c Choice) Open(ctx context.Context, nodes int, o ContainerOptions) (e Engine, name string, err error) {
	if c.Name == Virtual {
		return c.Virtual, Virtual, nil
	}
	if err = CheckContainerCount(nodes); err == nil {
		e, err = c.NewContainers(ctx, o)
	}
	if _, missing := errors.AsType[*MissingError](err); !missing || c.Name == Containers {
		return e, Containers, err
	}
	if o.Log != nil {
		o.Log("Running in virtual time, because " + err.Error())
	}
	return c.Virtual, Virtual, nil
}

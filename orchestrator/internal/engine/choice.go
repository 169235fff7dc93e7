package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"gselab/switchd/units"
)

// The names of the engines, as users give them and results record them.
const (
	Virtual    = "virtual"
	Containers = "containers"
	// Auto asks for containers if they start, and otherwise for virtual time.
	Auto = "auto"
)

// DatabaseDir holds the samples of a run in containers.
const DatabaseDir = "prometheus.tsdb"

// ContainerOptions configure the container engine.
type ContainerOptions struct {
	// Slowdown is the least wall time per unit of lab time. Zero runs unpaced.
	Slowdown float64
	// ResultDir gets the folder DatabaseDir. If empty, no Prometheus is started.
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

// TrialEnd is the lab time to which Auto runs each plan in containers, to find whether they take it.
const TrialEnd = units.Picosecond

// Open returns the engine, and its name, for a lab of so many nodes. The caller closes it.
//
// Auto tries each of the plans in containers first, so that a refusal comes before any result does.
// With another name, plans may be nil.
func (c Choice) Open(ctx context.Context, nodes int, plans iter.Seq[*Plan], o ContainerOptions) (e Engine, name string, err error) {
	if c.Name == Virtual {
		return c.Virtual, Virtual, nil
	}
	if err = CheckContainerCount(nodes); err == nil {
		e, err = c.NewContainers(ctx, o)
	}
	if c.Name == Containers {
		return e, Containers, err
	}
	if err == nil {
		if err = tryAll(ctx, e, plans); err != nil {
			err = errors.Join(err, e.Close(), o.removeDatabase())
		}
	}
	switch {
	case err == nil:
		return e, Containers, nil
	case ctx.Err() != nil:
		return nil, Containers, fmt.Errorf("interrupted before the containers were up: %w", err)
	case !IsRefusal(ctx, err):
		return nil, Containers, err
	}
	if o.Log != nil {
		o.Log(FallingBack(err))
	}
	return c.Virtual, Virtual, nil
}

// tryAll leaves the containers up for the runs, if they take every plan.
func tryAll(ctx context.Context, e Engine, plans iter.Seq[*Plan]) error {
	for plan := range plans {
		fabric, err := e.Start(ctx, plan)
		if err != nil {
			return err
		}
		_, err = fabric.Advance(ctx, TrialEnd)
		if err := errors.Join(err, fabric.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (o *ContainerOptions) removeDatabase() error {
	if o.ResultDir == "" {
		return nil
	}
	return os.RemoveAll(filepath.Join(o.ResultDir, DatabaseDir))
}

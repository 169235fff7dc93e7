package deploy

import (
	"context"
	"errors"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/switchd/units"
)

// guardedEngine keeps the devices from ending the lab's process, in which they run. A panic or a lack
// of memory is the failure of a step, so the lab stays to say why it stopped.
type guardedEngine struct {
	engine.Engine
	// room ends, with the reason as its cause, when memory runs short.
	room context.Context
}

func (e guardedEngine) Start(ctx context.Context, plan *engine.Plan) (_ engine.Fabric, err error) {
	defer withoutStack(&err)
	defer run.Catch(plan.Scheme, &err)
	fabric, err := e.Engine.Start(ctx, plan)
	if err != nil {
		return nil, err
	}
	return &guardedFabric{fabric.(engine.Changeable), plan.Scheme, e.room}, nil
}

type guardedFabric struct {
	engine.Changeable
	scheme string
	room   context.Context
}

func (f *guardedFabric) Advance(ctx context.Context, to units.Time) (_ *engine.State, err error) {
	defer withoutStack(&err)
	defer run.Catch(f.scheme, &err)
	step, cancel := context.WithCancel(f.room)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	state, err := f.Changeable.Advance(step, to)
	if err != nil && f.room.Err() != nil {
		return nil, context.Cause(f.room)
	}
	return state, err
}

func (f *guardedFabric) Change(ctx context.Context, c engine.Change) (err error) {
	defer withoutStack(&err)
	defer run.Catch(f.scheme, &err)
	return f.Changeable.Change(ctx, c)
}

// withoutStack shortens a panic to the line that a lab's status has room for.
func withoutStack(err *error) {
	if panicked, is := errors.AsType[*run.PanicError](*err); is {
		*err = errors.New(panicked.Summary)
	}
}

package deploy

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/run"
	"gselab/switchd/units"
)

// guardedEngine keeps the devices from ending the lab's process, in which they run. A panic or a lack
// of memory is the failure of a step, so the lab stays to say why it stopped.
type guardedEngine struct {
	engine.Engine
	room room
}

// room is the memory of all a lab's fabrics. It ends for good, with the reason as its cause, when that runs short.
type room struct {
	context.Context
	end context.CancelCauseFunc
}

func newRoom() room {
	ctx, end := context.WithCancelCause(context.Background())
	return room{ctx, end}
}

// watch looks at the memory until stop is called. Between steps nothing grows, so a lab that rests is not woken.
func (r room) watch() (stop func()) {
	guarded, release := memory.Guard(context.Background())
	if guarded.Err() != nil {
		r.end(context.Cause(guarded))
	}
	unwatch := context.AfterFunc(guarded, func() { r.end(context.Cause(guarded)) })
	return func() {
		unwatch()
		release()
	}
}

func (e guardedEngine) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	f := &guardedFabric{scheme: plan.Scheme, room: e.room}
	if err := f.guard(func() error {
		started, err := e.Engine.Start(ctx, plan)
		f.inner, _ = started.(engine.Changeable)
		return err
	}); err != nil {
		return nil, err
	}
	f.unwatch = context.AfterFunc(e.room, f.giveMemoryBack)
	return f, nil
}

type guardedFabric struct {
	scheme  string
	room    room
	unwatch func() bool

	mutex sync.Mutex
	inner engine.Changeable
}

// guard runs work unless memory has run short.
func (f *guardedFabric) guard(work func() error) (err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.room.Err() == nil {
		defer f.room.watch()()
	}
	if f.room.Err() != nil {
		return context.Cause(f.room)
	}
	defer func() {
		if panicked, is := errors.AsType[*run.PanicError](err); is {
			err = errors.New(panicked.Summary) // a lab's status has no room for the stack
		} else if err != nil && f.room.Err() != nil {
			err = context.Cause(f.room)
		}
	}()
	defer run.Catch(f.scheme, &err)
	return work()
}

func (f *guardedFabric) Advance(ctx context.Context, to units.Time) (state *engine.State, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.room, cancel)()
	err = f.guard(func() (err error) {
		state, err = f.inner.Advance(ctx, to)
		return err
	})
	return state, err
}

func (f *guardedFabric) Change(ctx context.Context, c engine.Change) error {
	return f.guard(func() error { return f.inner.Change(ctx, c) })
}

func (f *guardedFabric) InFlight(ctx context.Context) (frames int, err error) {
	err = f.guard(func() (err error) {
		frames, err = f.inner.InFlight(ctx)
		return err
	})
	return frames, err
}

func (f *guardedFabric) Close() error {
	f.unwatch()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.inner.Close()
}

// giveMemoryBack keeps a lab that has stopped from holding most of the machine until it is destroyed.
func (f *guardedFabric) giveMemoryBack() {
	f.mutex.Lock()
	_ = f.inner.Close() // the virtual engine's cannot fail
	f.mutex.Unlock()
	debug.FreeOSMemory()
}

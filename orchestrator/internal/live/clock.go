package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	// A step is due after this much wall time, while frames move and while none do.
	busyStep = 100 * time.Millisecond
	idleStep = 500 * time.Millisecond
	// loopPause is the wall time between two plays of a looping lab.
	loopPause = 2 * time.Second
	keptPaths = 1024
)

// clock steps every scheme to the same lab times. One goroutine runs it, and
// others hand it work through do.
type clock struct {
	Options
	engineName string
	copies     []*fabricCopy
	work       chan func(context.Context)
	stopped    chan struct{}

	// due is the wall time at which the next step begins.
	due      time.Time
	moving   bool
	movedAt  time.Time
	restarts int
	failure  error
	playState
	episode *episode
	taps    []*tap
	// twinsIdle is nil, or is closed once no twin is running.
	twinsIdle <-chan struct{}
}

// fabricCopy is one scheme's fabric.
type fabricCopy struct {
	// plan is the lab's own, which nothing changes.
	plan   *engine.Plan
	engine engine.Engine
	fabric engine.Changeable
	state  *engine.State
	paths  []device.PathRecord
	frames int64
	twin   twin
}

// everyCopy runs work on all copies at once.
func (c *clock) everyCopy(work func(scheme int, f *fabricCopy) error) error {
	var group sync.WaitGroup
	failures := make([]error, len(c.copies))
	for i, f := range c.copies {
		group.Go(func() {
			if err := work(i, f); err != nil {
				failures[i] = fmt.Errorf("%s: %w", f.plan.Scheme, err)
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// start loads every node at time zero, with the lab's own traffic and faults or with none.
func (c *clock) start(ctx context.Context, own bool) error {
	return c.everyCopy(func(scheme int, f *fabricCopy) error {
		plan := *f.plan
		plan.Nodes = slices.Clone(plan.Nodes)
		if !own {
			plan.Scripts = c.scripts
		}
		ports := c.capturedPorts(scheme)
		for id := range plan.Nodes {
			spec := &plan.Nodes[id]
			if spec.Changeable, spec.Capture = true, ports[id]; !own {
				spec.Faults = nil
			}
		}
		if f.fabric != nil {
			if err := f.fabric.Close(); err != nil {
				return err
			}
		}
		started, err := f.engine.Start(ctx, &plan)
		f.fabric, _ = started.(engine.Changeable)
		f.paths = nil
		return err
	})
}

func (c *clock) labTimeOf(wall time.Duration) units.Time {
	return units.Time(float64(wall)/c.Slowdown) * units.Nanosecond
}

// run paces the steps, and does the work that is handed in between them.
func (c *clock) run(ctx context.Context) {
	defer close(c.stopped)
	for {
		var due <-chan time.Time
		if c.failure == nil {
			due = time.After(time.Until(c.due))
		}
		select {
		case <-ctx.Done():
			return
		case work := <-c.work:
			work(ctx)
		case <-due:
			_ = c.fail(c.tick(ctx)) // kept in c.failure
		}
	}
}

// do has the clock run work between two steps.
func (c *clock) do(work func(ctx context.Context) error) error {
	done := make(chan error)
	select {
	case c.work <- func(ctx context.Context) { done <- work(ctx) }:
		return <-done
	case <-c.stopped:
		return errors.New("the lab is being destroyed")
	}
}

// fail stops the clock for good, unless err is nil.
func (c *clock) fail(err error) error {
	if err == nil {
		return nil
	}
	if c.failure == nil {
		c.failure = fmt.Errorf("the lab stopped at %v of lab time: %w; destroy it, and deploy it again", c.now, err)
		c.episode.abandon(c.failure.Error())
		c.dropTaps(func(*tap) bool { return true }, c.failure)
	}
	return c.failure
}

func (c *clock) tick(ctx context.Context) error {
	if c.now >= units.MaxTime {
		if err := c.restart(ctx, c.lasting, "lab time reached its limit"); err != nil {
			return err
		}
	}
	if c.Loop && c.quiet() && c.now >= max(c.faultsEnd, c.busyUntil)+c.labTimeOf(loopPause) {
		if err := c.replay(ctx); err != nil {
			return err
		}
	}
	length := idleStep
	if c.moving || c.episode.open() {
		length = busyStep
	}
	if len(c.copies[0].plan.Linux) > 0 {
		length = c.linuxStep()
	}
	from, to := c.now, min(c.now+c.labTimeOf(length), c.episode.next(), units.MaxTime)
	// Time that a busy machine has lost is not made up for.
	if behind := time.Now().Add(-busyStep); c.due.Before(behind) {
		c.due = behind
	}
	c.due = c.due.Add(time.Duration((to - from).Nanoseconds() * c.Slowdown))
	return c.step(ctx, to)
}

func (c *clock) step(ctx context.Context, to units.Time) error {
	if err := c.everyCopy(func(_ int, f *fabricCopy) error {
		state, err := f.fabric.Advance(ctx, to)
		if err == nil {
			f.state = state
		}
		return err
	}); err != nil {
		return err
	}
	c.now, c.moving = to, false
	for _, f := range c.copies {
		var frames int64
		for id := range f.state.Nodes {
			status := &f.state.Nodes[id]
			frames, f.paths = frames+status.Originated, append(f.paths, status.Paths...)
		}
		c.moving = c.moving || frames != f.frames
		f.frames, f.paths = frames, f.paths[max(0, len(f.paths)-keptPaths):]
	}
	if err := c.feedTaps(ctx); err != nil {
		return err
	}
	if !c.episode.open() {
		return nil
	}
	err := c.episode.observe(ctx, to, c.copies)
	if !c.episode.open() {
		c.busyUntil = to
		c.startTwins(ctx)
	}
	return err
}

func (c *clock) status() Status {
	s := Status{LabTime: c.now, Restarts: c.restarts, Busy: c.episode.open(), Faults: slices.Clone(c.faults)}
	if c.failure != nil {
		s.Failure = c.failure.Error()
	}
	for _, f := range c.copies {
		nodes := make([]node.Status, len(f.state.Nodes))
		for id := range nodes {
			nodes[id].Counters = f.state.Nodes[id].Since(&node.Status{})
			if f.plan.Nodes[id].Role == device.Controller {
				nodes[id].Paths = slices.Clone(f.paths)
			}
		}
		s.Schemes = append(s.Schemes, SchemeStatus{Name: f.plan.Scheme, Nodes: nodes})
	}
	return s
}

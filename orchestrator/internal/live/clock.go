package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
)

// loopPause is the wall time between two plays of a looping lab.
const loopPause = 2 * time.Second

// clock steps every scheme to the same lab times. One goroutine runs it, and
// others hand it work through do.
type clock struct {
	// Options has the lab with the settings that are in force.
	Options
	engineName string
	// dir, unless empty, is where that lab is kept for others to read.
	dir     string
	work    chan func(context.Context)
	stopped chan struct{}

	pacer    pacer
	fabrics  fabrics
	timing   timing
	faults   faultList
	episodes episodes
	taps     []*tap
	// own is the lab's own traffic.
	own posting

	movedAt  time.Time
	restarts int
	// entries counts those of traffic and faults since the last restart.
	entries int
	failure error
}

// newClock starts every scheme on the lab's own traffic and faults, and takes a first step.
func newClock(ctx context.Context, resources *Resources, o Options) (*clock, error) {
	c := &clock{
		Options: o, engineName: resources.EngineName, dir: resources.Dir,
		work: make(chan func(context.Context)), stopped: make(chan struct{}),
		pacer: pacer{slowdown: o.Slowdown, changed: make(chan struct{})}, entries: 1,
	}
	plans, err := plansOf(o.Lab)
	if err != nil {
		return nil, err
	}
	if c.timing, err = timingOf(ctx, plans); err != nil {
		return nil, err
	}
	for i, plan := range plans {
		c.fabrics.copies = append(c.fabrics.copies, &fabricCopy{plan: plan, engine: resources.Engines[i]})
	}
	c.fabrics.forget()
	c.own = posting{lab.Traffic{Lab: o.Lab}, plans[0]}
	c.faults.add(o.Lab.Faults(), 0, 0)
	if err := c.begin(ctx, []posting{c.own}, plans[0].Stop, o.Lab.Seed); err != nil {
		return nil, err
	}
	return c, c.step(ctx, min(units.Microsecond, c.episodes.latest.next()))
}

func plansOf(l *lab.Lab) (plans []*engine.Plan, err error) {
	for _, scheme := range l.Schemes {
		plan, err := l.Plan(scheme.Name)
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

// run paces the steps, and does the work that is handed in between them.
func (c *clock) run(ctx context.Context) {
	defer close(c.stopped)
	for {
		var due <-chan time.Time
		if c.failure == nil {
			due = c.pacer.timer()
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
		c.failure = fmt.Errorf("the lab stopped at %v of lab time: %w; destroy it, and deploy it again", c.fabrics.labTime(), err)
		c.episodes.latest.abandon(c.failure.Error())
		c.dropTaps(func(*tap) bool { return true }, c.failure)
		c.pacer.endStep()
	}
	return c.failure
}

// quiet says that no flow is under way or due, and that no fault is about to end.
func (c *clock) quiet() bool { return !c.episodes.latest.open() && c.fabrics.now >= c.faults.lastEnd() }

func (c *clock) tick(ctx context.Context) error {
	if c.fabrics.labTime() >= c.longestRun() {
		if err := c.restartWithFaults(ctx, "lab time reached its limit"); err != nil {
			return err
		}
	}
	if c.Loop && c.isReplayDue() {
		if err := c.replay(ctx); err != nil {
			return err
		}
	}
	if c.inRealTime() {
		return c.followWallClock(ctx)
	}
	wall := idleStep
	if c.fabrics.moving || c.episodes.latest.open() {
		wall = busyStep
	}
	if len(c.fabrics.first().Linux) > 0 {
		wall = c.linuxStep()
	}
	now := c.fabrics.now
	longest := min(c.episodes.latest.next()-now, units.MaxTime-c.fabrics.labTime())
	// A watchdog's timer would otherwise keep the user waiting for minutes, with nothing to see.
	if wait := c.episodes.latest.wait() - now; wait > 0 && !c.pacer.paused {
		return c.step(ctx, now+min(wait, longest))
	}
	return c.step(ctx, now+c.pacer.take(min(c.pacer.labTimeOf(wall), longest)))
}

// isReplayDue also waits for the costs of the last play's faults, so that such work cannot pile up.
func (c *clock) isReplayDue() bool {
	since := max(c.faults.lastEnd(), c.episodes.idleSince)
	return c.quiet() && c.fabrics.now >= since+c.pacer.labTimeOf(loopPause) && closed(c.episodes.latest.measured)
}

func (c *clock) step(ctx context.Context, to units.Time) error {
	if err := c.fabrics.advance(ctx, to); err != nil {
		return err
	}
	if err := c.feedTaps(ctx); err != nil {
		return err
	}
	return c.episodes.observe(ctx, &c.fabrics)
}

func (c *clock) change(ctx context.Context, change engine.Change) error {
	return c.fabrics.change(ctx, change, c.capturedPorts)
}

func (c *clock) status() Status {
	latest := c.episodes.latest
	s := Status{
		LabTime: c.fabrics.labTime(), Restarts: c.restarts, Busy: latest.open(), Paused: c.pacer.paused,
		Episode: latest.number, EpisodeAt: latest.origin, Schemes: c.fabrics.status(),
		Faults: c.faults.history(c.fabrics.origin), Active: c.faults.active(c.fabrics.origin, c.fabrics.now),
	}
	if c.episodes.kept != nil {
		s.Previous, s.Replay, s.Changed = c.episodes.kept.number, c.episodes.replay.number, c.episodes.changed()
	}
	if c.episodes.chosen != nil {
		s.Chosen = c.episodes.chosen.number
	}
	if c.inRealTime() {
		s.Lateness, s.Loads = c.fabrics.lateness(), c.fabrics.loads()
	}
	if c.failure != nil {
		s.Failure = c.failure.Error()
	}
	return s
}

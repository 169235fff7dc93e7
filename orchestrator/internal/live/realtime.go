package live

import (
	"context"
	"time"

	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// In real time the nodes run by themselves. A step only reads them, and lab time is the wall time since they began.

// realTimeLead is about how long a change takes to reach every node. One that it reaches later makes up for that.
const realTimeLead = 20 * units.Millisecond

var errCannotPause = input.Errorf("a real-time lab follows the wall clock, which cannot stop; deploy it without real time to pause or step")

// Lateness is how late a scheme's nodes have been since they last restarted.
type Lateness struct {
	Scheme string
	node.Lateness
	// WorstNode names the node that has been latest.
	WorstNode string
}

func (c *clock) inRealTime() bool { return c.fabrics.first().RealTime != nil }

func (c *clock) longestRun() units.Time {
	if c.inRealTime() {
		return node.LongestRun
	}
	return units.MaxTime
}

// wallTime is the devices' time as the wall clock has it.
func (all *fabrics) wallTime() units.Time {
	if all.began.IsZero() {
		return 0
	}
	return units.Time(time.Since(all.began)) * units.Nanosecond
}

// followWallClock takes a step up to now, and sets when the next is due.
func (c *clock) followWallClock(ctx context.Context) error {
	if err := c.step(ctx, min(max(c.fabrics.wallTime(), c.fabrics.now+units.Microsecond), c.episodes.latest.next())); err != nil {
		return err
	}
	for _, f := range c.fabrics.copies {
		f.loads.observe(c.fabrics.now, f.plan, f.state)
	}
	wait := idleStep
	if c.episodes.latest.open() || len(c.taps) > 0 {
		wait = busyStep
	}
	next := min(c.fabrics.now+c.pacer.labTimeOf(wait), c.episodes.latest.next())
	c.pacer.due = c.fabrics.began.Add(time.Duration(next / units.Nanosecond))
	return nil
}

// catchUp comes before a change, so that it is judged by the nodes as they are now. It returns the lab's failure.
func (c *clock) catchUp(ctx context.Context) error {
	if c.failure != nil || !c.inRealTime() {
		return c.failure
	}
	return c.fail(c.followWallClock(ctx))
}

func (c *clock) soonInRealTime() units.Time {
	return (c.fabrics.wallTime() + realTimeLead) / units.Millisecond * units.Millisecond
}

func (all *fabrics) loads() (schemes []Loads) {
	for _, f := range all.copies {
		schemes = append(schemes, f.loads.latest)
	}
	return schemes
}

func (all *fabrics) lateness() (schemes []Lateness) {
	for _, f := range all.copies {
		sum := Lateness{Scheme: f.plan.Scheme}
		for id := range f.state.Nodes {
			own := f.state.Nodes[id].Lateness
			if own == nil {
				continue
			}
			if own.Worst > sum.Worst {
				sum.WorstNode = f.plan.Nodes[id].Name
			}
			sum.Add(own)
		}
		schemes = append(schemes, sum)
	}
	return schemes
}

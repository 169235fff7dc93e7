package live

import (
	"context"
	"slices"
	"sync"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// cheapReplay is how many frames a fabric may have sent for its past to be played again, which takes about a second.
const cheapReplay = 1 << 20

// A posting is traffic that the hosts were given at a lab time.
type posting struct {
	at      units.Time
	sequels []traffic.Script
}

// past is all that a lab's fabrics were given since they started, but for the faults of the latest episode.
type past struct {
	// start counts the lab's restarts.
	start    int
	scripts  []traffic.Script
	postings []posting
	faults   []engine.Fault
}

// A twin is one scheme's fabric in virtual time, which is given the lab's traffic after the event.
// Connections and random streams carry over from one episode to the next, so it must go through them all.
type twin struct {
	plan   *engine.Plan
	fabric engine.Changeable
	state  *engine.State
	now    units.Time
	// start and faults are those of the past that it was started with, and posted counts the postings so far.
	start, faults, posted int
}

// startTwins has the episode that has just ended played without its faults, while the lab goes on.
func (c *clock) startTwins(ctx context.Context) {
	e := c.episode
	if len(e.faults) == 0 || len(c.copies[0].plan.Linux) > 0 {
		close(e.measured)
		return
	}
	p := &past{start: c.restarts, scripts: c.firstScripts, postings: c.postings}
	p.faults = slices.DeleteFunc(slices.Clone(c.faults), func(f engine.Fault) bool { return f.Until > e.origin })
	earlier := c.twinsIdle
	c.twinsIdle, e.twins = e.measured, make([]twinOutcome, len(c.copies))
	var running sync.WaitGroup
	for i, f := range c.copies {
		cheap := f.frames <= cheapReplay
		running.Go(func() {
			if earlier != nil {
				<-earlier
			}
			e.twins[i].recorder, e.twins[i].err = f.twin.play(ctx, p, e, cheap)
		})
	}
	go func() {
		running.Wait()
		close(e.measured)
	}()
}

// play returns what the episode would have measured without its faults. Unless it is cheap to start again, a
// twin goes on from an earlier episode, and so also lacks that one's faults.
func (t *twin) play(ctx context.Context, p *past, e *episode, cheap bool) (_ *run.Recorder, err error) {
	defer func() {
		if err != nil {
			t.fabric = nil
		}
	}()
	defer run.Catch(t.plan.Scheme, &err)
	overtook := t.now > e.origin || t.posted < len(p.postings) && t.now > p.postings[t.posted].at
	if t.fabric == nil || t.start != p.start || overtook || cheap && t.faults != len(p.faults) {
		if err := t.restart(ctx, p); err != nil {
			return nil, err
		}
	}
	for t.now < e.origin {
		if err := t.step(ctx, p, e.origin); err != nil {
			return nil, err
		}
	}
	var before []node.Status
	if t.state != nil {
		before = t.state.Nodes
	}
	r := run.NewRecorder(t.plan, engine.Virtual, e.origin, e.firstFlow, before)
	for _, a := range e.additions {
		r.Add(a.plan, a.groups, a.at)
	}
	// It stops where the episode did, if it can, so that it has not overtaken the next.
	for t.now < e.stop && (t.now < e.endedAt || !r.Done()) {
		to := min(r.Next(), e.stop)
		if t.now < e.endedAt {
			to = min(to, e.endedAt)
		}
		if err := t.step(ctx, p, to); err != nil {
			return nil, err
		}
		r.Observe(t.now, t.state)
	}
	inFlight, err := t.fabric.InFlight(ctx)
	if err == nil {
		r.Finish(t.state.Nodes, inFlight)
	}
	return r, err
}

func (t *twin) restart(ctx context.Context, p *past) error {
	plan := t.plan.Twin(p.faults)
	plan.Scripts = p.scripts
	for id := range plan.Nodes {
		plan.Nodes[id].Changeable = true
	}
	started, err := virtual.Engine{}.Start(ctx, plan)
	*t = twin{plan: t.plan, start: p.start, faults: len(p.faults)}
	t.fabric, _ = started.(engine.Changeable)
	return err
}

// step gives the hosts what is due, and advances to a time or to the next posting.
func (t *twin) step(ctx context.Context, p *past, to units.Time) (err error) {
	for ; t.posted < len(p.postings) && p.postings[t.posted].at <= t.now; t.posted++ {
		change := engine.Change{Nodes: make([]node.Change, len(t.plan.Nodes)), Sequels: p.postings[t.posted].sequels}
		if err := t.fabric.Change(ctx, change); err != nil {
			return err
		}
	}
	if t.posted < len(p.postings) {
		to = min(to, p.postings[t.posted].at)
	}
	t.now = to
	t.state, err = t.fabric.Advance(ctx, to)
	return err
}

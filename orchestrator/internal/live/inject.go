package live

import (
	"context"
	"slices"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Nodes keep something of every entry. So a lab that has taken this much restarts
// before its next one, if it is quiet.
const (
	restartEntries = 256
	restartFlows   = 100_000
	restartTime    = units.MaxTime / 2
	// mostEntries bounds a lab that is never quiet.
	mostEntries = 1024
	// longestFrame is above any frame's length on the wire.
	longestFrame = 16 * units.KiB
)

// playState is all that a restart forgets.
type playState struct {
	now            units.Time
	entries, flows int
	// scripts has each host's latest.
	scripts []traffic.Script
	// firstScripts are those that the hosts started with, and postings what they have been given since.
	firstScripts []traffic.Script
	postings     []posting
	faults       []engine.Fault
	// lasting has the faults without an end, and faultsEnd is when the others are over.
	lasting   []*engine.Plan
	faultsEnd units.Time
	// busyUntil is when the latest episode ended.
	busyUntil units.Time
	// lead is longer than any frame takes to cross a link.
	lead units.Time
}

// note enters a plan whose times count from at.
func (p *playState) note(plan *engine.Plan, at units.Time) {
	p.entries, p.flows = p.entries+1, p.flows+len(plan.Flows)
	for _, f := range plan.Faults {
		f.At, f.Until = f.At+at, later(f.Until, at)
		f.Met.At, f.Met.Until = f.Met.At+at, later(f.Met.Until, at)
		p.faults = append(p.faults, f)
	}
	if lasting := onlyFaults(plan, true); len(lasting.Faults) > 0 {
		p.lasting = append(p.lasting, lasting)
	}
	for id := range plan.Nodes {
		spec := &plan.Nodes[id]
		for _, f := range spec.Faults {
			if f.Until < units.Never {
				p.faultsEnd = max(p.faultsEnd, at+f.Until)
			}
			if f.Kind == node.SlowLink {
				p.lead = max(p.lead, spec.Ports[f.Port].Delay+f.Speed.TimeFor(longestFrame))
			}
		}
	}
}

func newPlayState(plan *engine.Plan) playState {
	p := playState{scripts: make([]traffic.Script, len(plan.Scripts))}
	p.firstScripts = p.scripts
	for id := range plan.Nodes {
		for _, port := range plan.Nodes[id].Ports {
			p.lead = max(p.lead, port.Delay+port.Rate.TimeFor(longestFrame))
		}
	}
	return p
}

func later(t, by units.Time) units.Time { return min(t+by, units.Never) }

// onlyFaults returns a plan with only the faults that last, or only those that end.
func onlyFaults(plan *engine.Plan, lasting bool) *engine.Plan {
	only := &engine.Plan{Nodes: slices.Clone(plan.Nodes)}
	only.Faults = slices.DeleteFunc(slices.Clone(plan.Faults), func(f engine.Fault) bool { return (f.Until == units.Never) != lasting })
	for id := range only.Nodes {
		faults := &only.Nodes[id].Faults
		*faults = slices.DeleteFunc(slices.Clone(*faults), func(f node.Fault) bool { return (f.Until == units.Never) != lasting })
	}
	return only
}

// lastTime returns the latest time that a plan names.
func lastTime(plan *engine.Plan) (last units.Time) {
	for i := range plan.Flows {
		last = max(last, plan.Flows[i].Start)
	}
	for id := range plan.Nodes {
		for _, f := range plan.Nodes[id].Faults {
			if last = max(last, f.At); f.Until < units.Never {
				last = max(last, f.Until)
			}
		}
	}
	return last
}

func (c *clock) quiet() bool { return !c.episode.open() && c.now >= c.faultsEnd }

// nextOrigin returns the first whole microsecond by which the frames now on the links have arrived.
func (c *clock) nextOrigin() units.Time {
	return ((c.now+c.lead)/units.Microsecond + 1) * units.Microsecond
}

// resolve checks an entry as a lab file's would be.
func (c *clock) resolve(entry *Entry) (*engine.Plan, []string, error) {
	list, seed := lab.TrafficList, c.Lab.Seed
	if entry.Fault {
		// Each random fault is drawn afresh.
		list, seed = lab.FaultList, seed+uint64(len(c.faults))
	}
	with, err := c.Lab.WithEntry(list, entry.Words, entry.Dir, seed)
	if err != nil {
		return nil, nil, input.Bad(err)
	}
	plan, err := with.Plan(c.copies[0].plan.Scheme)
	return plan, with.Warnings, err
}

// replay plays the lab again. Its faults without an end are still in force.
func (c *clock) replay(ctx context.Context) error {
	own := c.copies[0].plan
	again := onlyFaults(own, false)
	again.Flows, again.Groups, again.Collectives = own.Flows, own.Groups, own.Collectives
	_, err := c.add(ctx, again)
	if input.IsBad(err) {
		return c.restart(ctx, c.lasting, err.Error())
	}
	return err
}

// add gives the flows and faults of a plan to every scheme, and returns the lab time from which its times count.
func (c *clock) add(ctx context.Context, plan *engine.Plan) (units.Time, error) {
	if c.failure != nil {
		return 0, c.failure
	}
	if c.quiet() && (c.entries-len(c.lasting) >= restartEntries || c.flows >= restartFlows || c.now >= restartTime) {
		if err := c.restart(ctx, c.lasting, ""); err != nil {
			return 0, err
		}
	}
	switch {
	case c.entries >= mostEntries || c.flows+len(plan.Flows) > traffic.MaxFlows:
		return 0, input.Errorf("the lab holds %d entries and %d flows, and takes at most %d and %d; "+
			"wait until it is quiet, or use `gselab fault --clear`",
			c.entries, c.flows, mostEntries, traffic.MaxFlows)
	case c.nextOrigin()+lastTime(plan) >= units.MaxTime:
		return 0, input.Errorf("lab time is at %v, and the entry reaches past its limit of %v; make it earlier or shorter",
			c.now, units.MaxTime)
	}
	at, err := c.give(ctx, plan)
	return at, c.fail(err)
}

func (c *clock) give(ctx context.Context, plan *engine.Plan) (units.Time, error) {
	at, firstFlow := c.nextOrigin(), c.flows
	var sequels []traffic.Script
	if len(plan.Flows) > 0 {
		flows := slices.Clone(plan.Flows)
		for i := range flows {
			// The group tells this entry's lasting connections from those of others.
			flows[i].ID, flows[i].Group, flows[i].Start = firstFlow+i, flows[i].Group+c.entries*len(c.copies[0].plan.Groups), flows[i].Start+at
		}
		sequels = traffic.Sequels(c.scripts, flows)
		c.scripts, c.postings = sequels, append(c.postings, posting{c.now, sequels})
	}
	faults := make([][]node.Fault, len(plan.Nodes))
	for id := range plan.Nodes {
		for _, f := range plan.Nodes[id].Faults {
			f.At, f.Until = f.At+at, later(f.Until, at)
			faults[id] = append(faults[id], f)
		}
	}
	if err := c.change(ctx, faults, sequels); err != nil {
		return 0, err
	}
	c.note(plan, at)
	if len(plan.Flows) > 0 && !c.episode.open() {
		if err := c.step(ctx, at); err != nil {
			return 0, err
		}
		c.episode, c.due = c.newEpisode(firstFlow), time.Now()
	}
	c.episode.add(plan, at, c.faults)
	return at, nil
}

// change also tells the nodes what to capture. Both lists may be nil.
func (c *clock) change(ctx context.Context, faults [][]node.Fault, sequels []traffic.Script) error {
	return c.everyCopy(func(scheme int, f *fabricCopy) error {
		changes := make([]node.Change, len(f.plan.Nodes))
		for id, ports := range c.capturedPorts(scheme) {
			changes[id].Capture = ports
		}
		for id := range faults {
			changes[id].Faults = faults[id]
		}
		return f.fabric.Change(ctx, engine.Change{Nodes: changes, Sequels: sequels})
	})
}

// restart gives every node a new device at time zero, and then these faults.
// The reason is told to those who wait for flows.
func (c *clock) restart(ctx context.Context, faults []*engine.Plan, reason string) error {
	if c.failure != nil {
		return c.failure
	}
	c.episode.abandon("the lab restarted: " + reason)
	c.playState = newPlayState(c.copies[0].plan)
	c.restarts++
	if err := c.start(ctx, false); err != nil {
		return c.fail(err)
	}
	err := c.step(ctx, units.Microsecond)
	for _, plan := range faults {
		if err == nil {
			_, err = c.give(ctx, plan)
		}
	}
	return c.fail(err)
}

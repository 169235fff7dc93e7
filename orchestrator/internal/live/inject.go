package live

import (
	"context"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// A lab keeps something of every entry. So one that has taken this much restarts before its next, if it is quiet.
const (
	restartEntries = 256
	// restartFlows is for a lab that keeps its devices, and they their flows.
	restartFlows = 100_000
	// mostEntries bounds a lab that is never quiet.
	mostEntries = 1024
)

// inject checks an entry as a lab file's would be, and gives it to every scheme.
func (c *clock) inject(ctx context.Context, entry *Entry) (Receipt, error) {
	list, seed, held := lab.TrafficList, c.nextSeed(), lab.Held{Extent: c.episodes.extent()}
	if entry.Fault {
		// Each random fault is drawn afresh.
		list, seed = lab.FaultList, c.Lab.Seed+uint64(c.faults.lastID)
	}
	if c.episodes.latest.open() {
		held.Groups = c.episodes.latest.plan().Groups
	}
	with, err := c.Lab.WithEntry(list, entry.Words, entry.Dir, seed, held)
	if err != nil {
		return Receipt{}, input.Bad(err)
	}
	plan, err := with.Plan(c.fabrics.first().Scheme)
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := c.add(ctx, posting{lab.Traffic{Lab: with}, plan}, with.Faults())
	receipt.Warnings = with.Warnings
	if err == nil && entry.Fault {
		c.episodes.noteFault()
	} else if receipt.Flows > 0 {
		c.episodes.noteTraffic()
	}
	return receipt, err
}

// nextSeed returns the seed of the episode that traffic would join or begin. Each has its own, and so its own luck.
func (c *clock) nextSeed() uint64 {
	if c.episodes.latest.open() || c.keepsDevices() {
		return c.episodes.latest.seed
	}
	return c.Lab.Seed + uint64(c.episodes.latest.number)
}

// replay plays the lab again. Its faults without an end are still in force, unless they have been ended.
func (c *clock) replay(ctx context.Context) error {
	ending := slices.DeleteFunc(c.Lab.Faults(), func(f lab.Fault) bool { return f.Until == units.Never })
	if len(c.own.plan.Flows)+len(ending) == 0 {
		return nil
	}
	_, err := c.add(ctx, c.nextRound(), ending)
	if input.IsBad(err) {
		return c.restartWithFaults(ctx, err.Error())
	}
	return err
}

// nextRound returns the lab's own traffic with the next seed. If that draws no flows, or one without a path, it has the lab's seed.
func (c *clock) nextRound() posting {
	with, err := c.own.Lab.WithSeed(c.nextSeed())
	if err != nil {
		return c.own
	}
	plan, err := with.Plan(c.own.plan.Scheme)
	if err != nil || len(plan.Flows) == 0 {
		return c.own
	}
	return posting{lab.Traffic{Lab: with}, plan}
}

// add gives traffic, which may have no flows, and faults to every scheme. Their times count from as soon as they can.
func (c *clock) add(ctx context.Context, p posting, faults []lab.Fault) (Receipt, error) {
	if err := c.catchUp(ctx); err != nil {
		return Receipt{}, err
	}
	if err := c.makeRoom(ctx, p.plan.Part(0).Traffic, faults); err != nil {
		return Receipt{}, err
	}
	c.entries++
	var r Receipt
	var err error
	begins := len(p.plan.Flows) > 0 && !c.episodes.latest.open()
	if begins && c.keepsDevices() {
		c.beginMidway()
	}
	if begins && !c.keepsDevices() {
		p.Delay, err = c.addAsEpisode(ctx, p, faults)
		r.Delay = p.Delay
	} else {
		p.Delay, err = c.addToDevices(ctx, p, faults)
	}
	r.At, r.Flows, r.Episode, r.Paused = c.fabrics.origin+p.Delay, messagesOf(p.plan), c.episodes.latest.number, c.pacer.paused
	for _, f := range c.faults.given[len(c.faults.given)-len(faults):] {
		r.Faults = append(r.Faults, f.inLabTime(c.fabrics.origin))
	}
	return r, c.fail(err)
}

// messagesOf counts a plan's flows as its results do, where one may stand for many.
func messagesOf(plan *engine.Plan) (messages int) {
	for i := range plan.Flows {
		messages += int(plan.Flows[i].Messages())
	}
	return messages
}

// makeRoom restarts a lab that holds much, or else refuses what it cannot take.
func (c *clock) makeRoom(ctx context.Context, more *traffic.Traffic, faults []lab.Fault) error {
	carried, ready := c.carriedFaults()
	isFull := c.entries-len(carried) >= restartEntries || c.keepsDevices() && c.episodes.played.Flows >= restartFlows
	isFull = isFull || c.keepsDevices() && c.episodes.played.Check(more) != nil
	if c.quiet() && (isFull || c.fabrics.labTime() >= c.longestRun()/2) {
		if err := c.restart(ctx, carried, ""); err != nil {
			return err
		}
	}
	flows, held, start := more.Flows, 0, c.soon()
	if c.episodes.latest.open() || c.keepsDevices() {
		held = c.episodes.played.Flows
		if err := c.episodes.played.Check(more); err != nil {
			return input.Errorf("with this entry %v; wait until the lab is quiet, or use `gselab fault --clear`", err)
		}
	} else if len(flows) > 0 {
		start = max(start, c.fabrics.now+ready)
	}
	switch {
	case c.entries >= mostEntries || held+len(flows) > traffic.MaxFlows:
		return input.Errorf("the lab holds %d entries and %d flows, and takes at most %d and %d; "+
			"wait until it is quiet, or use `gselab fault --clear`", c.entries, held, mostEntries, traffic.MaxFlows)
	case c.fabrics.origin+start+lastTime(flows, faults) >= c.longestRun():
		return input.Errorf("lab time is at %v, and the entry reaches past its limit of %v; make it earlier or shorter",
			c.fabrics.labTime(), c.longestRun())
	}
	return nil
}

// lastTime returns the latest time that flows and faults name.
func lastTime(flows []traffic.Flow, faults []lab.Fault) (last units.Time) {
	for i := range flows {
		last = max(last, flows[i].Start)
	}
	for _, f := range faults {
		if last = max(last, f.At); f.Met.Until < units.Never {
			last = max(last, f.Met.Until)
		}
	}
	return last
}

// soon returns the earliest time at which the present devices can be given a change.
// While new ones get ready, that is the start of their flows, as if there had been no wait.
func (c *clock) soon() units.Time {
	if c.inRealTime() {
		return c.soonInRealTime()
	}
	return max(c.timing.arrived(c.fabrics.now, c.faults.given, c.fabrics.first()), c.episodes.latest.wait())
}

// soonFor is soon for the beginning or the end of a fault. The receiver of a delayed frame has looked for outages up to its arrival.
func (c *clock) soonFor(f *fault) units.Time {
	soon := c.soon()
	if !f.isOutage() {
		return soon
	}
	return soon + addedDelay(f, soon, c.faults.given, c.fabrics.first())
}

// addToDevices returns the time from which the times of the traffic and the faults count.
func (c *clock) addToDevices(ctx context.Context, p posting, faults []lab.Fault) (units.Time, error) {
	p.Delay = c.soon()
	for _, f := range faults {
		p.Delay = max(p.Delay, c.soonFor(&fault{Fault: f}))
	}
	var change engine.Change
	for _, spec := range c.fabrics.first().Twin(planned(c.faults.add(faults, p.Delay, c.fabrics.origin))).Nodes {
		change.Nodes = append(change.Nodes, node.Change{Faults: spec.Faults})
	}
	if len(p.plan.Flows) > 0 {
		own := p
		own.Delay -= c.episodes.latest.from.at
		change.Sequels = c.episodes.post(own)
	}
	c.episodes.latest.setFaults(c.faults.given, p.Delay+c.fabrics.first().Stop)
	c.pacer.hurry() // an idle lab would show it only after its long step
	return p.Delay, c.change(ctx, change)
}

// endFault ends one fault as soon as it can, and leaves all else as it is.
func (c *clock) endFault(ctx context.Context, id int) (Fault, error) {
	if err := c.catchUp(ctx); err != nil {
		return Fault{}, err
	}
	index := slices.IndexFunc(c.faults.given, func(f fault) bool { return f.id == id && !f.withdrawn() && c.fabrics.now < f.Until })
	switch {
	case index < 0 && id <= c.faults.lastID:
		return Fault{}, input.Errorf("fault %d is over; `gselab fault --list` shows those in force or scheduled", id)
	case index < 0:
		return Fault{}, input.Errorf("there is no fault %d; `gselab fault --list` shows those in force or scheduled", id)
	}
	f := &c.faults.given[index]
	ended := f.inLabTime(c.fabrics.origin)
	f.end(c.soonFor(f))
	if ended.Until = ended.At; !f.withdrawn() {
		ended = f.inLabTime(c.fabrics.origin)
	}
	var change engine.Change
	for _, spec := range c.fabrics.first().Twin(planned(c.faults.given)).Nodes {
		var times []node.Outage
		for _, met := range spec.Faults {
			times = append(times, node.Outage{At: met.At, Until: met.Until})
		}
		change.Nodes = append(change.Nodes, node.Change{Times: times})
	}
	c.episodes.latest.setFaults(c.faults.given, 0)
	c.episodes.noteFault()
	c.pacer.hurry()
	return ended, c.fail(c.change(ctx, change))
}

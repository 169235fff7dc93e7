package live

import (
	"context"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/impact"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

const (
	// longestFrame is above any frame's length on the wire.
	longestFrame = 16 * units.KiB
	// A fabric is looked at this often while it starts, and for so long at most.
	bootStep, longestBoot = 5 * units.Microsecond, 20 * units.Millisecond
)

// timing has the times that the slowest of a lab's schemes needs.
type timing struct {
	// crossing is longer than any frame takes to cross a healthy link.
	crossing units.Time
	// boot is how long new switches wait for GSOS.
	boot     units.Time
	learning impact.Learning
}

func timingOf(ctx context.Context, plans []*engine.Plan) (t timing, err error) {
	for id := range plans[0].Nodes {
		for _, port := range plans[0].Nodes[id].Ports {
			t.crossing = max(t.crossing, port.Delay+port.Rate.TimeFor(longestFrame))
		}
	}
	for _, plan := range plans {
		boot, err := bootTime(ctx, plan)
		if err != nil {
			return t, err
		}
		own, most := impact.LearningOf(plan), &t.learning
		most.Outage, most.Silence, most.Storm = max(most.Outage, own.Outage), max(most.Silence, own.Silence), max(most.Storm, own.Storm)
		t.boot = max(t.boot, boot)
	}
	return t, nil
}

// lead returns for how long before the flows new devices must have a fault of this age, to know as much of it as the old ones.
func (t timing) lead(f *fault, age units.Time) (lead units.Time) {
	if f.isOutage() {
		lead = nextMicrosecond(t.learning.Outage)
	}
	if f.Met.Probed {
		// It has been found, however short a time that took.
		return max(min(lead, age), nextMicrosecond(t.learning.Silence))
	}
	if f.Met.Kind == node.PauseStorm {
		lead = nextMicrosecond(t.learning.Storm)
	}
	if f.Met.Kind == node.Flap && lead < age {
		lead += (age - lead) % f.Met.Period // it keeps its phase
	}
	return min(lead, age)
}

func nextMicrosecond(t units.Time) units.Time { return (t/units.Microsecond + 1) * units.Microsecond }

// bootTime starts a fabric in virtual time, without traffic or faults, and returns when its switches have their tables.
func bootTime(ctx context.Context, plan *engine.Plan) (units.Time, error) {
	if !plan.Nodes[0].Managed || plan.Incomparable() != "" {
		return 0, nil
	}
	idle := plan.Twin(nil)
	idle.Scripts = make([]traffic.Script, len(plan.Scripts))
	fabric, err := virtual.Engine{}.Start(ctx, idle)
	if err != nil {
		return 0, err
	}
	for now := bootStep; ; now += bootStep {
		state, err := fabric.Advance(ctx, now)
		if err != nil {
			return 0, err
		}
		if now >= longestBoot || !slices.ContainsFunc(state.Nodes, func(s node.Status) bool { return s.GSOS.Waiting > 0 }) {
			return now, fabric.Close()
		}
	}
}

// arrived returns the first whole microsecond by which the frames now on the links have crossed them.
// Nothing that happens from then on has been decided yet, so it is the earliest time for a change.
func (t timing) arrived(now units.Time, faults []fault, plan *engine.Plan) units.Time {
	crossing := t.crossing
	for i := range faults {
		if f := &faults[i]; f.Met.Kind == node.SlowLink {
			port := plan.Nodes[f.Places[0].Node].Ports[f.Places[0].Port]
			crossing = max(crossing, port.Delay+f.Met.Speed.TimeFor(longestFrame))
		}
	}
	return nextMicrosecond(now + crossing)
}

// addedDelay returns the most by which faults that begin before a time may have delayed the frames on the links that
// an outage cuts. One that has ended counts too, since the frames of a busy link stay late.
func addedDelay(outage *fault, before units.Time, faults []fault, plan *engine.Plan) (added units.Time) {
	for i := range faults {
		f := &faults[i]
		if f.Met.Kind != node.Delay || f.At >= before {
			continue
		}
		link := plan.Links[f.Links[0]]
		if slices.Equal(outage.Links, f.Links) || slices.Contains(outage.Nodes, link.A.Node) || slices.Contains(outage.Nodes, link.B.Node) {
			added += f.Met.Delay + f.Met.Jitter
		}
	}
	return added
}

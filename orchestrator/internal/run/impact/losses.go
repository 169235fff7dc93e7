package impact

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// losses puts each lost frame down to at most one fault.
type losses struct {
	plan *engine.Plan
	// suspects is indexed like the plan's faults.
	suspects []suspect
	// grace is how long after its end a fault still loses frames, until routes and queues have followed.
	grace units.Time
	// was is by node.
	was []dropCounts
}

type suspect struct {
	engine.Fault
	// ports are both ends of the links that it touches.
	ports []engine.End
	// frames is what it is blamed for, by reason.
	frames [device.DropReasons]int64
}

type dropCounts struct {
	drops     [device.DropReasons]int64
	portDrops []int64
}

func newLosses(plan *engine.Plan, grace units.Time) losses {
	l := losses{plan: plan, grace: grace, was: make([]dropCounts, len(plan.Nodes))}
	for id := range l.was {
		l.was[id].portDrops = make([]int64, len(plan.Nodes[id].Ports))
	}
	l.listSuspects()
	return l
}

// listSuspects reads the plan's faults. One that was known keeps the frames that it is blamed for.
func (l *losses) listSuspects() {
	known := l.suspects
	l.suspects = make([]suspect, len(l.plan.Faults))
	for i, f := range l.plan.Faults {
		l.suspects[i] = suspect{Fault: f, ports: touched(l.plan, &f)}
		if at := slices.IndexFunc(known, func(s suspect) bool { return s.At == f.At && s.Kind == f.Kind && s.Target == f.Target }); at >= 0 {
			l.suspects[i].frames, known = known[at].frames, known[at+1:]
		}
	}
}

func (l *losses) observe(step span, nodes []node.Status) {
	for id := range nodes {
		l.blame(step, id, &l.was[id], &nodes[id].Counters)
	}
}

// total returns all the frames that a fault is blamed for.
func (l *losses) total(fault int) (frames int64) {
	for _, lost := range l.suspects[fault].frames {
		frames += lost
	}
	return frames
}

// beyond is total, but for no reason more than the run dropped beyond its twin. Buffers overflow without faults too.
func (l *losses) beyond(fault int, run, twin *Course) (frames int64) {
	for reason, lost := range l.suspects[fault].frames {
		frames += max(0, min(lost, run.drops[reason]-twin.drops[reason]))
	}
	return frames
}

// blame shares out what a node lost in a step, and brings was up to date.
func (l *losses) blame(step span, id int, was *dropCounts, is *device.Counters) {
	if was.drops == is.Drops {
		return
	}
	atPort := make([]int64, len(is.Ports))
	for port := range atPort {
		atPort[port], was.portDrops[port] = is.Ports[port].Drops-was.portDrops[port], is.Ports[port].Drops
	}
	for reason := range device.DropReasons {
		lost := is.Drops[reason] - was.drops[reason]
		was.drops[reason] = is.Drops[reason]
		if lost == 0 {
			continue
		}
		ranked := l.rank(step, id, reason)
		for _, i := range ranked {
			for _, end := range l.suspects[i].ports {
				if end.Node == id {
					own := min(lost, atPort[end.Port])
					l.suspects[i].frames[reason] += own
					atPort[end.Port], lost = atPort[end.Port]-own, lost-own
				}
			}
		}
		if len(ranked) > 0 {
			l.suspects[ranked[0]].frames[reason] += lost
		}
	}
}

// rank returns the faults that can have caused a loss: first those that touch
// the node, of those first the ones in force, and then the earliest.
func (l *losses) rank(step span, id int, reason device.DropReason) (ranked []int) {
	for i := range l.suspects {
		if s := &l.suspects[i]; s.At < step.to && step.from-l.grace < s.Until && causes(s.Kind, reason) {
			ranked = append(ranked, i)
		}
	}
	distance := func(s *suspect) (d units.Time) {
		if !slices.ContainsFunc(s.ports, func(end engine.End) bool { return end.Node == id }) {
			d += 2 * step.to
		}
		if s.Until <= step.from {
			d += step.to
		}
		return d + s.At
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return int(distance(&l.suspects[a]) - distance(&l.suspects[b])) })
	return ranked
}

package impact

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// losses puts each lost frame down to at most one fault.
type losses struct {
	suspects []suspect
	// frames is by fault.
	frames []int64
	// grace is how long after its end a fault still loses frames, until routes and queues have followed.
	grace units.Time
}

type suspect struct {
	engine.Fault
	// ports are both ends of the links that it touches.
	ports []engine.End
}

func newLosses(plan *engine.Plan, grace units.Time) losses {
	l := losses{frames: make([]int64, len(plan.Faults)), grace: grace}
	for _, fault := range plan.Faults {
		l.suspects = append(l.suspects, suspect{fault, touched(plan, &fault)})
	}
	return l
}

// blame shares out what a node lost in a step, and brings the drops of was up to date.
func (l *losses) blame(step span, id int, was *earlier, is *device.Counters) {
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
					l.frames[i], atPort[end.Port], lost = l.frames[i]+own, atPort[end.Port]-own, lost-own
				}
			}
		}
		if len(ranked) > 0 {
			l.frames[ranked[0]] += lost
		}
	}
}

// rank returns the faults that can have caused a loss: first those that touch
// the node, of those first the ones in force, and then the earliest.
func (l *losses) rank(step span, id int, reason device.DropReason) (ranked []int) {
	for i, s := range l.suspects {
		if s.At < step.to && step.from-l.grace < s.Until && causes(s.Kind, reason) {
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

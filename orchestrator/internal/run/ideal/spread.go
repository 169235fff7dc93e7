package ideal

import (
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// A spread is the routes between hosts of which one has several switches: one
// from each switch of the source to each of the destination. The longer ones
// count too, as GSE picks the last switch first and the path second.
type spread struct {
	// capacity is the sum of the routes' narrowest hops.
	capacity units.Rate
	// The least over the routes: the largest packet's trip, the smallest one's
	// without its slowest hop, and the trip back.
	largest, rest, back units.Time
	// held is the least of route.heldByHosts.
	held units.Time
}

func (s spread) with(r *route, t transfer, held units.Time) spread {
	l, back := measure(t), r.back(t.operation)
	narrowest, slowest := r.hops[0].capacity, r.hops[0].fastest
	for _, h := range r.hops {
		narrowest, slowest = min(narrowest, h.capacity), min(slowest, h.fastest)
	}
	largest, rest := r.delay+r.crossing(l.largest), r.delay+r.crossing(l.smallest)-slowest.TimeFor(l.smallest)
	if s.capacity == 0 {
		return spread{narrowest, largest, rest, back, held}
	}
	return spread{s.capacity + narrowest, min(s.largest, largest), min(s.rest, rest), min(s.back, back), min(s.held, held)}
}

// time is a lower bound: however the packets are shared out, some link is busy
// for at least its share, and a packet has the rest of a route to cover.
func (s spread) time(l load, hosts units.Rate) units.Time {
	return max(s.largest, s.held, s.rest+l.busy(min(s.capacity, hosts))) + s.back
}

func hostRate(host *node.Spec) (sum units.Rate) {
	for _, port := range host.Ports {
		sum += port.Rate
	}
	return sum
}

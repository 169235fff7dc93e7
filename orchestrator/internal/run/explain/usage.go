package explain

import (
	"cmp"
	"slices"
	"sort"

	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/units"
)

// usage is what flows sent by a port during a span.
type usage struct {
	// load is the part of the span for which they kept it busy.
	load float64
	// flows has the heaviest of them, in that order.
	flows []int
	// pairs counts the pairs of hosts that they joined, and severalSenders says that those were not all from one.
	pairs          int
	severalSenders bool
}

// busyIn returns how long a use kept its port busy during a span, if it sent evenly.
func busyIn(use *trace.Use, during span) float64 {
	if overlap := during.overlap(use.From, use.Until); overlap > 0 {
		return float64(use.Busy) * float64(overlap) / float64(use.Until-use.From)
	}
	return 0
}

// usesIn returns a port's uses, less most of those outside a span.
func (l *links) usesIn(p trace.Port, during span) []trace.Use {
	uses := l.ports[p].Uses
	if l.earliest[p] == nil {
		l.earliest[p] = make([]units.Time, len(uses))
		earliest := units.Never
		for i, use := range slices.Backward(uses) {
			earliest = min(earliest, use.From)
			l.earliest[p][i] = earliest
		}
	}
	first, _ := slices.BinarySearchFunc(uses, during.from, func(u trace.Use, from units.Time) int { return cmp.Compare(u.Until, from) })
	end, _ := slices.BinarySearch(l.earliest[p], during.until)
	return uses[first:max(first, end)]
}

func (l *links) loadOf(p trace.Port, during span) (load float64) {
	uses := l.usesIn(p, during)
	for i := range uses {
		load += busyIn(&uses[i], during)
	}
	return load / float64(max(1, during.until-during.from))
}

func (l *links) usageOf(p trace.Port, during span) usage {
	var u usage
	var heaviest []float64
	pairs := map[trace.Hosts]bool{}
	var last, beforeLast trace.Hosts
	var previous *trace.Use
	uses := l.usesIn(p, during)
	for i := range uses {
		use := &uses[i]
		busy := busyIn(use, during)
		if busy == 0 {
			continue
		}
		u.load += busy
		if use.Hosts != last && use.Hosts != beforeLast {
			pairs[use.Hosts], last, beforeLast = true, use.Hosts, last
		}
		if previous != nil && use.Src != previous.Src {
			// A rank hears from several in turn, which is no incast.
			u.severalSenders = u.severalSenders || !l.plan.Flows[use.Flow].OfProgram || use.From < previous.Until
		}
		previous = use
		// One more than is named, as a flow does not name itself.
		if len(heaviest) <= mostCulprits || busy > heaviest[mostCulprits] {
			place := sort.Search(len(heaviest), func(i int) bool { return heaviest[i] < busy })
			heaviest, u.flows = slices.Insert(heaviest, place, busy), slices.Insert(u.flows, place, use.Flow)
			kept := min(len(heaviest), mostCulprits+1)
			heaviest, u.flows = heaviest[:kept], u.flows[:kept]
		}
	}
	u.load, u.pairs = u.load/float64(max(1, during.until-during.from)), len(pairs)
	return u
}

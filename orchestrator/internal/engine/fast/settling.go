package fast

import (
	"math"
	"slices"

	"gselab/switchd/units"
)

// The connections are steady if each had the same pace in two spans of time, the halves of the evidence.
// How much may be skipped follows from how well they agree, and from how long the evidence is.
const (
	// firstWindowTrips is the length of the first windows, in round trips. When there are mostWindows, they are joined in pairs.
	firstWindowTrips, mostWindows = 4, 8
	// leastPieces is what a connection must complete in each half.
	leastPieces = 2
	// What befalls a packet shows only after its wait in the queues, so the evidence is as long as leastWaits of those.
	leastWaits = 4

	// The halves differ by no more than mostScatter, as a root mean square over the connections, and by mostOutlier for any one.
	mostScatter, mostOutlier = 0.02, 0.08
	// mostDrift is how far the paces may have moved at the end of a skip, if their difference was a trend.
	// A controller with timers of its own moves them for long, and a skip puts that off.
	mostDrift, mostControlledDrift = 0.01, 0.0025
	// Where nothing holds a sender back there is no trend to follow, and a change of mostCalmChange is only that much error.
	mostCalmChange = 0.004
	// Scatter is mostly noise, and counts as a trend with this weight.
	scatterWeight = 0.125
	// A change stands out by what it has above noiseMedians of all changes.
	noiseMedians = 5

	// A skip is at most mostRatio times its evidence. Under congestion, rates may stand still between two turns of a
	// control loop. The ratio then starts at nothing, and grows by one for each turnsPerRatio that the evidence has seen.
	mostRatio, turnsPerRatio = 256, 8
	// A sender is full within fullTolerance of its rate, if a packet has headerBytes on the wire beside its payload.
	fullTolerance, headerBytes = 0.02, 128
)

// settling keeps the windows, on the fabric's clock.
type settling struct {
	connections []*connection
	// trip is the longest of theirs.
	trip units.Time
	// They began at from. There are so many closed windows, each of length, and the open one ends at closesAt.
	windows                int
	from, length, closesAt units.Time
	// skipped is the time skipped since the restart, and leastEvidence what the next skip must have.
	skipped, leastEvidence units.Time

	// congested and controlled are of the samples since the restart, and wasControlled of all.
	congested, controlled, wasControlled bool
	// controlTimer is the longest of the congestion control.
	controlTimer units.Time
}

// verdict says that the last so many windows were steady.
type verdict struct {
	windows int
	// skip is how long they can be trusted to last.
	skip units.Time
	// isCalm says that nothing held a sender back.
	isCalm bool
}

func (s *settling) watch(c *connection) {
	if c.watched || c.signals {
		return
	}
	c.watched = true
	c.windows = append(c.windows[:0], make([]tally, s.windows)...)
	s.connections, s.trip = append(s.connections, c), max(s.trip, c.trip)
}

// restart forgets all evidence.
func (s *settling) restart(now units.Time) {
	s.trip, s.from = 0, now
	s.connections = slices.DeleteFunc(s.connections, func(c *connection) bool {
		c.open, c.windows, c.watched = tally{}, c.windows[:0], c.busy && !c.withheld || c.outstanding > 0
		return !c.watched
	})
	for _, c := range s.connections {
		s.trip = max(s.trip, c.trip)
	}
	s.windows, s.skipped, s.leastEvidence, s.congested, s.controlled = 0, 0, 0, false, false
	s.length, s.closesAt = firstWindowTrips*s.trip, now+firstWindowTrips*s.trip
	if len(s.connections) == 0 {
		s.closesAt = units.Never
	}
}

// close ends the open window.
func (s *settling) close() {
	for _, c := range s.connections {
		c.windows, c.open = append(c.windows, c.open), tally{}
	}
	s.windows++
	if s.windows == mostWindows {
		s.windows, s.length = mostWindows/2, 2*s.length
		for _, c := range s.connections {
			for i := range s.windows {
				c.windows[i] = c.sum(2*i, 2*i+2)
			}
			c.windows = c.windows[:s.windows]
		}
	}
	s.closesAt += s.length
}

// judge returns the verdict that allows the longest skip. Its skip is zero if none is worth making.
func (s *settling) judge(now, waiting units.Time) (best verdict) {
	slowest, drift := s.slowestLoop(), mostDrift
	if slowest > s.trip {
		drift = mostControlledDrift
	}
	for half := 1; 2*half <= s.windows; half++ {
		evidence := units.Time(2*half) * s.length
		if evidence < max(s.leastEvidence, leastWaits*waiting) {
			continue
		}
		trend, steady := s.compare(now, half)
		ratio := min(mostRatio, drift/trend)
		if slowest == 0 && trend <= mostCalmChange {
			ratio = mostRatio
		} else if slowest > 0 {
			ratio = min(ratio, float64(evidence)/float64(turnsPerRatio*slowest))
		}
		// The fabric has stood still in earlier skips too, so a trend has had as long to grow.
		skip := units.Time(min(ratio*float64(evidence), float64(units.MaxTime))) - s.skipped
		if steady && skip >= evidence && skip >= best.skip {
			best = verdict{2 * half, skip, slowest == 0}
		}
	}
	return best
}

// compare returns how much the paces of the last two halves differ, as a share, beyond what noise explains.
func (s *settling) compare(now units.Time, half int) (trend float64, steady bool) {
	var sum, squares, count float64
	var changes []float64
	for _, c := range s.connections {
		first, second := c.sum(s.windows-2*half, s.windows-half), c.sum(s.windows-half, s.windows)
		if first.pieces+second.pieces == 0 && !c.isSimulated && c.outstanding == 0 {
			continue
		}
		if c.withheld || min(first.pieces, second.pieces) < leastPieces || c.hasEnded(now) {
			return 0, false
		}
		change := c.changeOfPace(&first, &second)
		if math.Abs(change) > mostOutlier {
			return 0, false
		}
		sum, squares, count = sum+change, squares+float64(change*change), count+1
		changes = append(changes, math.Abs(change))
	}
	if count == 0 {
		return 0, false
	}
	slices.Sort(changes)
	scatter := math.Sqrt(squares / count)
	// The slowest connection decides a collective, so one that stands out from the others' noise counts in full.
	outstanding := changes[len(changes)-1] - float64(noiseMedians*changes[len(changes)/2])
	return max(math.Abs(sum/count), scatterWeight*scatter, outstanding), scatter <= mostScatter
}

// untilEnd returns how long a skip would last before the first connection nears its known end.
func (s *settling) untilEnd(v verdict) units.Time {
	until := units.Never
	for _, c := range s.connections {
		if evidence := c.sum(s.windows-v.windows, s.windows); evidence.pieces > 0 {
			until = min(until, rounded(evidence.pace().timeFor(c.bytesToSkip(&evidence, v.isCalm))))
		}
	}
	return until
}

// longestDrain returns how long the NICs will take for the pieces that they have.
func (s *settling) longestDrain(v verdict) (longest units.Time) {
	for _, c := range s.connections {
		if evidence := c.sum(s.windows-v.windows, s.windows); evidence.pieces > 0 {
			longest = max(longest, rounded(evidence.pace().timeFor(c.outstanding)))
		}
	}
	return longest
}

// changeOfPace returns how much longer the pieces of both halves would take at the pace of the second than at that of the first.
func (c *connection) changeOfPace(first, second *tally) float64 {
	before, after := first.pace(), second.pace()
	if first.starts == 0 {
		before.perStart = after.perStart
	} else if second.starts == 0 {
		after.perStart = before.perStart
	}
	timeAt := func(p pace) float64 {
		return p.timeFor(first.bytes()+second.bytes()) + float64(float64(first.starts+second.starts)*(p.perStart+float64(c.trip)))
	}
	return (timeAt(after) - timeAt(before)) / max(1, timeAt(before))
}

// noteSkip takes in how a skip went, and reports whether the evidence is out of date.
// If a change cut it short, the traffic may be steady only over longer times, so the evidence grows on.
func (s *settling) noteSkip(v verdict, skipped units.Time, changed bool) (outdated bool) {
	evidence := units.Time(v.windows) * s.length
	s.skipped += skipped
	if changed && skipped < evidence {
		s.leastEvidence = 2 * evidence
	}
	return changed && skipped >= evidence
}

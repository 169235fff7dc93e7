package terminal

import "slices"

const (
	// trust is the share of the work whose measured pace counts as much as the estimate does.
	trust = 0.01
	// leastMeasured is the share from which the pace alone is worth showing.
	leastMeasured = 0.02
)

// A pace follows one piece of work, to tell the time that it has left. Times are seconds since the progress began.
type pace struct {
	// expected is the estimate of the whole, or zero.
	expected float64
	started  bool
	began    float64
	// The pace is measured from older to latest, which is the last half to three quarters of the time so far. So it
	// forgets a slow start, such as the packets before fast-forward's first skip.
	older, newer, latest reading
}

type reading struct{ at, done float64 }

func (p *pace) note(at, done float64) {
	p.latest = reading{at, min(done, 1)}
	if !p.started {
		p.started, p.began, p.older, p.newer = true, at, p.latest, p.latest
	}
	if at-p.began >= 2*(p.newer.at-p.began) {
		p.older, p.newer = p.newer, p.latest
	}
}

func (p *pace) isUnderWay() bool { return p.started && p.latest.done < 1 }

// left starts from the estimate, and goes over to the measured pace as the work goes on.
func (p *pace) left() (seconds float64, known bool) {
	took, done := p.latest.at-p.older.at, p.latest.done-p.older.done
	if p.expected > 0 {
		took, done = took+trust*p.expected, done+trust
	} else if done < leastMeasured {
		return 0, p.latest.done == 1
	}
	return (1 - p.latest.done) * took / done, true
}

// timeLeft is that of pieces of work which start in order, so many at once.
// Those that wait are taken to stray from their estimates as the others have, or without one to take as long.
func timeLeft(all []pace, atOnce int) (seconds float64, known bool) {
	ends := make([]float64, 0, atOnce)
	var whole, expected, measured float64
	for i := range all {
		if p := &all[i]; p.started {
			left, known := p.left()
			if !known {
				return 0, false
			}
			whole, expected, measured = whole+p.latest.at-p.began+left, expected+p.expected, measured+1
			if p.isUnderWay() {
				ends = append(ends, left)
			}
		}
	}
	if measured == 0 {
		return 0, false
	}
	for len(ends) < atOnce {
		ends = append(ends, 0)
	}
	for i := range all {
		if p := &all[i]; !p.started {
			takes := whole / measured
			if expected > 0 {
				takes = p.expected * whole / expected
			}
			ends[slices.Index(ends, slices.Min(ends))] += takes
		}
	}
	return slices.Max(ends), true
}

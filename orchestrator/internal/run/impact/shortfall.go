package impact

import (
	"math"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// A shortfall is the goodput that a run lacked against its twin, step by step.
//
// A fault puts off all that follows it, so the two are not compared at the same time. Each host has a lag, which is
// how much later it has its bytes than in the twin. It lacks goodput only while that lag grows.
type shortfall struct {
	scale
	run, twin *Course
	// These are by step of the run, over all hosts. expected is what they got in the twin, each its lag earlier.
	got, lacked, expected []units.Bytes
}

// scale has the times and teams of a lab by which goodput is judged.
type scale struct {
	// grain is so long that one packet more or less in it hardly counts.
	grain units.Time
	// steady is the longest gap within one spell of shortfall.
	steady units.Time
	// teams are hosts that pass their lag on to each other.
	teams [][]uint32
}

// newShortfall compares two runs that are the same until the first of the faults' starts, which are in order.
func newShortfall(run, twin *Course, starts []units.Time, by scale) *shortfall {
	s := emptyShortfall(run, twin, by)
	inherited := s.inheritedLags(starts)
	for host := range run.received {
		s.addHost(host, starts, inherited[uint32(host)])
	}
	return s
}

func emptyShortfall(run, twin *Course, by scale) *shortfall {
	s, steps := &shortfall{scale: by, run: run, twin: twin}, len(run.Ends)
	s.got, s.lacked, s.expected = make([]units.Bytes, steps), make([]units.Bytes, steps), make([]units.Bytes, steps)
	return s
}

// A spell is a run of steps in which one host's lag grew.
type spell struct {
	steps  []int
	lacked []units.Bytes
	// growth is that of the lag, and doubt how much of it the length of the twin's steps can account for.
	growth, doubt units.Time
}

// addHost returns the host's lag after each step. It lacks nothing for a lag that it inherits, which its team had before.
func (s *shortfall) addHost(host int, starts, inherited []units.Time) (lags []units.Time) {
	var (
		lag  units.Time
		open spell
		// struck is the start of the step of the latest fault.
		struck units.Time
	)
	lags = make([]units.Time, len(s.run.Ends))
	total := s.twin.receivedBy(host, units.Never)
	for i, has := range s.run.received[host] {
		step, had := s.run.step(i), s.run.before(host, i)
		s.got[i] += has - had
		// What a host has caught up since one fault must not hide the next.
		for ; len(starts) > 0 && starts[0] < step.to; starts = starts[1:] {
			struck = step.from
			if had > 0 {
				reached, _ := s.twin.passes(host, had-1)
				lag = max(0, min(lag, step.from-reached))
			}
		}
		apart := len(open.steps) == 0 || step.from-s.run.Ends[open.steps[len(open.steps)-1]] >= s.steady
		if earlier := s.run.stepAt(step.from-s.steady) - 1; inherited != nil && apart && earlier >= 0 && s.run.Ends[earlier] > struck {
			lag = max(lag, inherited[earlier])
		}
		lags[i] = lag
		due := s.twin.receivedBy(host, step.to-lag)
		s.expected[i] += min(due-s.twin.receivedBy(host, step.from-lag), max(0, total-had))
		if due <= has {
			continue
		}
		if apart {
			s.addSpell(open)
			open = spell{}
		}
		passed, within := s.twin.passes(host, has)
		open.steps, open.lacked = append(open.steps, i), append(open.lacked, due-has)
		open.growth, open.doubt = open.growth+step.to-passed-lag, max(open.doubt, within)
		lag = step.to - passed
		lags[i] = lag
	}
	s.addSpell(open)
	return lags
}

func (s *shortfall) addSpell(p spell) {
	if p.growth <= max(p.doubt, s.grain) {
		return
	}
	for i, step := range p.steps {
		s.lacked[step] += p.lacked[i]
	}
}

// lackedIn returns the share of the goodput that was lacking in the steps that cover a span.
func (s *shortfall) lackedIn(during span) float64 {
	var got, lacked, expected units.Bytes
	for i := s.run.stepAt(during.from); i < len(s.got) && s.run.step(i).from < during.to; i++ {
		got, lacked, expected = got+s.got[i], lacked+s.lacked[i], expected+s.expected[i]
	}
	// What some hosts lose to others is no loss of goodput.
	lacked = min(lacked, expected-got)
	if lacked <= 0 {
		return 0
	}
	return float64(lacked) / float64(got+lacked)
}

// depth returns the share that was lacking up to the end of a step, over long enough for single packets not to show.
func (s *shortfall) depth(step int) float64 {
	if s.lacked[step] == 0 {
		return 0
	}
	end := s.run.Ends[step]
	return s.lackedIn(span{end - 2*s.grain, end})
}

// measure fills in the dip and the recovery of the shortfalls that begin within a span, and returns when they were over.
func (s *shortfall) measure(begin span, impact *results.FaultImpact) (over units.Time) {
	first := s.run.stepAt(begin.from)
	var depths []float64
	for i, reach := first, begin.to; i < len(s.got) && s.run.step(i).from < reach; i++ {
		depths = append(depths, s.depth(i))
		if depths[i-first] > 1-results.Recovered {
			reach = max(reach, s.run.Ends[i]+s.steady)
		}
	}
	impact.Dip, impact.RecoveryNs = rounded(slices.Max(append(depths, 0))), new(0.0)
	if impact.Dip == 0 {
		return begin.from
	}
	// A few hosts among many make a shallow dip, which is over only once it has halved.
	short, last := min(1-results.Recovered, impact.Dip/2), len(depths)-1
	for depths[last] <= short {
		last--
	}
	step := s.run.step(first + last)
	impact.RecoveryNs, impact.ResolutionNs = new((step.to - begin.from).Nanoseconds()), step.length().Nanoseconds()
	// The last bytes take a step of their own, in which nothing more is due.
	after := s.run.stepAt(step.to + 2*max(s.grain, step.length()))
	impact.AtTheEnd = !slices.ContainsFunc(s.got[min(after+1, len(s.got)):], func(got units.Bytes) bool { return got > 0 })
	return step.to
}

func rounded(share float64) float64 { return math.Round(share*1e4) / 1e4 }

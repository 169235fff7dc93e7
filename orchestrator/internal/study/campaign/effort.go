package campaign

import (
	"sync"

	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/effort"
)

// Time estimates a run on one core, with its twin. It is zero if the point is too large for this machine to weigh.
func (c *Campaign) Time(r Run) effort.Span {
	runs := 1.0
	if (r.Point.hasFaults || c.File.Chaos != nil) && c.twins(r.Point) == run.OneTwin {
		runs++
	}
	return r.Point.costs[r.Scheme].Time(c.Fast, 1).Times(runs)
}

// Advance says how far a Runner has come.
type Advance struct {
	// Runs are those that it makes, and Seconds is their estimate, with its workers.
	Runs    int
	Seconds float64
	// Done is the share of that work, from 0 to 1, with the runs under way.
	Done float64
}

// A meter weighs the progress of runs by their estimates. A nil one does nothing.
type meter struct {
	campaign *Campaign
	tell     func(Advance)

	mutex   sync.Mutex
	advance Advance
	whole   float64
}

func newMeter(c *Campaign, runs []Run, workers int, tell func(Advance)) *meter {
	if tell == nil || len(runs) == 0 {
		return nil
	}
	m := &meter{campaign: c, tell: tell}
	for _, r := range runs {
		m.whole += c.Time(r).Likely()
	}
	m.advance = Advance{Runs: len(runs), Seconds: m.whole / float64(min(workers, len(runs)))}
	tell(m.advance)
	return m
}

// follow returns what is given the part done of one run.
func (m *meter) follow(r Run) func(done float64) {
	if m == nil {
		return func(float64) {}
	}
	weight, before := m.campaign.Time(r).Likely()/m.whole, 0.0
	return func(done float64) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.advance.Done += weight * (done - before)
		before = done
		m.tell(m.advance)
	}
}

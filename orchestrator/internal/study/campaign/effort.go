package campaign

import (
	"sync"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/effort"
)

// Time estimates a run with its twin, as one of so many at once on e. It is zero if the point is too large for this machine to weigh.
func (c *Campaign) Time(r Run, e virtual.Engine, atOnce int) effort.Span {
	runs := 1.0
	if (r.Point.hasFaults || c.File.Chaos != nil) && c.twins(r.Point) == run.OneTwin {
		runs++
	}
	return r.Point.costs[r.Scheme].Time(c.Fast, e.ThreadsAmong(atOnce, r.Point.links)).Times(runs)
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
	seconds func(Run) float64
	tell    func(Advance)

	mutex   sync.Mutex
	advance Advance
	whole   float64
}

func (x Runner) newMeter(c *Campaign, runs []Run, workers int) *meter {
	if x.Advanced == nil || len(runs) == 0 {
		return nil
	}
	workers = min(workers, len(runs))
	m := &meter{tell: x.Advanced, seconds: func(r Run) float64 { return c.Time(r, virtual.Like(x.Engine), workers).Likely() }}
	for _, r := range runs {
		m.whole += m.seconds(r)
	}
	m.advance = Advance{Runs: len(runs), Seconds: m.whole / float64(workers)}
	m.tell(m.advance)
	return m
}

// follow returns what is given the part done of one run.
func (m *meter) follow(r Run) func(done float64) {
	if m == nil {
		return func(float64) {}
	}
	weight, before := m.seconds(r)/m.whole, 0.0
	return func(done float64) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.advance.Done += weight * (done - before)
		before = done
		m.tell(m.advance)
	}
}

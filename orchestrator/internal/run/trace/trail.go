package trace

import (
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// Waits is a time for each state.
type Waits [results.StateCount]units.Time

// Sum returns the time of all the states.
func (w *Waits) Sum() (total units.Time) {
	for _, time := range w {
		total += time
	}
	return total
}

// Add adds the time of each state.
func (w *Waits) Add(more *Waits) {
	for state, time := range more {
		w[state] += time
	}
}

// Worst returns the state, other than the ideal, that has the most time.
func (w *Waits) Worst() results.State {
	worst := results.Queueing
	for state := results.Ideal + 1; state < results.StateCount; state++ {
		if w[state] > w[worst] {
			worst = state
		}
	}
	return worst
}

// trail is what a flow has waited, from its start until at, along one chain of events.
// The rest of that time went on sending and travelling, so waits has no ideal.
type trail struct {
	at    units.Time
	waits Waits
	// longestQueue is the port with the most of the queueing, and pauser the source of most of the pauses.
	longestQueue vote[Port]
	pauser       vote[Source]
	// silence is the longest that the sender was idle before it sent a packet again.
	silence units.Time
}

func (t *trail) queue(at *port, time units.Time) {
	if time > 0 {
		t.waits[results.Queueing] += time
		t.longestQueue.add(at.id, time)
	}
}

func (t *trail) pause(by Source, time units.Time) {
	if time > 0 {
		t.waits[results.Paused] += time
		t.pauser.add(by, time)
	}
}

// follow adds a trail that began where t ends.
func (t *trail) follow(next *trail) {
	t.waits.Add(&next.waits)
	t.longestQueue.add(next.longestQueue.leader, next.longestQueue.lead)
	t.pauser.add(next.pauser.leader, next.pauser.lead)
	t.at = next.at
}

// vote finds, in constant space, the candidate that has more than half of all the time, if one has (Boyer and Moore).
type vote[T comparable] struct {
	leader T
	lead   units.Time
}

func (v *vote[T]) add(candidate T, time units.Time) {
	switch {
	case candidate == v.leader:
		v.lead += time
	case time > v.lead:
		v.leader, v.lead = candidate, time-v.lead
	default:
		v.lead -= time
	}
}

package switchside

import (
	"slices"

	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// heldDGSQs have credit, and wait for backpressure to end.
type heldDGSQs struct {
	dgsqs []*dgsq
	// timer is due when the first may go on.
	timer *chassis.Timer
}

func (h *heldDGSQs) add(q *dgsq, until units.Time) {
	q.heldUntil = until
	h.dgsqs = append(h.dgsqs, q)
	h.timer.NoLaterThan(until)
}

// release resumes those whose time is up.
func (h *heldDGSQs) release(now units.Time, resume func(*dgsq)) {
	// A DGSQ that is held again is appended behind those looked at.
	count := len(h.dgsqs)
	for i := range count {
		switch q := h.dgsqs[i]; {
		case q.heldUntil > now:
			h.add(q, q.heldUntil)
		case q.heldUntil > 0: // otherwise it has been freed
			q.heldUntil = 0
			resume(q)
		}
	}
	h.dgsqs = slices.Delete(h.dgsqs, 0, count)
}

package impact

import (
	"iter"
	"slices"

	"gselab/orchestrator/internal/engine"
)

// A hold is a port that stays paused, or without credit, behind the frames of an exchange that has an obstacle.
type hold struct {
	cause      string
	priorities uint8
}

// spreadPauses follows flow control back from the obstacles. A port is held if it was seen to be paused, and
// lies on the paths of a flow that has an obstacle or crosses another such port.
func (p *period) spreadPauses() {
	p.held = map[engine.End]hold{}
	paused := map[engine.End]bool{}
	for port, spans := range p.pausedIn {
		if overlaps(spans, p.span, 1) {
			paused[port] = true
		}
	}
	if len(paused) == 0 {
		return
	}
	free := p.posted()
	for before := -1; len(free) != before; {
		before = len(free)
		free = slices.DeleteFunc(free, func(x exchange) bool { return p.holdBehind(x, paused) })
	}
}

// holdBehind reports whether an exchange is stuck, and if so holds the paused ports on its paths.
func (p *period) holdBehind(x exchange, paused map[engine.End]bool) bool {
	cause := p.ownObstacle(x)
	if cause == "" {
		cause = p.heldUp(x)
	}
	if cause == "" {
		return false
	}
	for port, priorities := range p.portsOf(x) {
		if paused[port] {
			p.held[port] = hold{cause, p.held[port].priorities | p.sharing(priorities)}
		}
	}
	return true
}

// posted returns the exchanges of the flows that had begun by the period's end. Even one that has ended may have left frames behind.
func (p *period) posted() (exchanges []exchange) {
	seen := map[exchange]bool{}
	for id := range p.endings {
		e, x := &p.endings[id], p.exchangeOf(&p.Flows[id])
		if p.onFabric(id) && e.Start < min(p.to, p.now) && !seen[x] {
			seen[x], exchanges = true, append(exchanges, x)
		}
	}
	return append(exchanges, p.clearings(min(p.to, p.now), false)...)
}

// heldUp returns the cause of a held port on an exchange's paths.
func (p *period) heldUp(x exchange) string {
	if len(p.held) == 0 {
		return ""
	}
	for port, priorities := range p.portsOf(x) {
		if h := p.held[port]; h.priorities&priorities != 0 {
			return h.cause
		}
	}
	return ""
}

// portsOf yields each port that may send a frame of an exchange, with the mask of its priorities there.
func (f *fabric) portsOf(x exchange) iter.Seq2[engine.End, uint8] {
	return func(yield func(engine.End, uint8) bool) {
		for _, l := range x.legs() {
			for _, b := range f.bundles(l) {
				for _, port := range b.ports {
					if !yield(port, l.priorities) {
						return
					}
				}
			}
		}
	}
}

package st

import (
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

const (
	// leastTimeout outlasts the queues of a loaded fabric with short, fast links.
	leastTimeout = 100 * units.Microsecond
	// loadedQueue is that queue on a slower link: 100 us at 100 Gb/s.
	loadedQueue = 1250 * units.KB
	// maxBackoff bounds the doubling of the wait between repeated requests.
	maxBackoff = 3
)

func (g *scheduledTransfer) timeout(peer uint32) units.Time {
	path := wiring.ToHost(g.nic.Config, peer)
	return max(leastTimeout, path.Rate.TimeFor(loadedQueue), 4*path.RoundTrip)
}

// retry times the repetitions of a request.
type retry struct {
	timeout units.Time
	// quietSince is the time of the last progress or repetition.
	quietSince units.Time
	// repeats counts the repetitions since the last progress. Each takes another
	// path, in case the first is silently broken.
	repeats uint16
	// unanswered counts those since the peer's last word, the first of which went at doubtedAt.
	unanswered int
	doubtedAt  units.Time
}

func (r *retry) progress(now units.Time) { r.quietSince, r.repeats, r.unanswered = now, 0, 0 }

// due reports whether to repeat the request now. The wait doubles, since the line may only be long.
func (r *retry) due(now units.Time) bool {
	if now < r.quietSince+r.timeout<<min(r.repeats, maxBackoff) {
		return false
	}
	if r.unanswered == 0 {
		r.doubtedAt = now
	}
	r.quietSince = now
	r.repeats++
	r.unanswered++
	return true
}

// hopeless gives a silent peer as long as the transport would, and at least a few tries.
func (r *retry) hopeless(now units.Time, n *nic.NIC, peer uint32) bool {
	return r.unanswered > maxBackoff && (now-r.doubtedAt)/nic.AckTimeout(n.Config, peer) > units.Time(n.Settings.NIC.RetryLimit)
}

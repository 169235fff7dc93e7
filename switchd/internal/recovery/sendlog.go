package recovery

import "gselab/switchd/units"

// queueMargin is how many times the recent queueing delay a packet may be held up on its own path.
const queueMargin = 2

// SendLog has the time at which each unacknowledged packet last left. With it a sender
// passes over a NAK for a packet that may only be queued, which the receiver cannot know.
type SendLog struct {
	ring Ring[departure]
	// queueing is what round trips take beyond the idle one.
	queueing Peak
	measured bool
}

type departure struct {
	at    units.Time
	again bool
}

// Restart forgets the round trips, as a new flow begins.
func (l *SendLog) Restart() { *l = SendLog{ring: l.ring} }

// Sent notes a packet's departure, before the window takes it in.
func (l *SendLog) Sent(now units.Time, w *Window, packet uint64) {
	l.ring.Add(w, packet)
	*l.ring.At(packet) = departure{now, packet < w.Highest}
}

// Acknowledged measures the round trip of the last to have left of the packets from first up to end.
// The others may have waited for it, or have lost their own ACKs.
func (l *SendLog) Acknowledged(now units.Time, first, end uint64, p *Parameters) {
	var left units.Time
	for packet := first; packet < end; packet++ {
		left = max(left, l.ring.At(packet).at)
	}
	l.queueing.Note(now, max(0, now-left-p.RoundTrip))
	l.measured = true
}

// Lost reports whether a packet that the receiver misses has had time to arrive.
// Drained says that nothing is queued for the receiver.
func (l *SendLog) Lost(now units.Time, packet uint64, drained bool, p *Parameters) bool {
	left := l.ring.At(packet)
	if !left.again && !p.Learns { // the fabric keeps order, or the user has said how late is lost
		return true
	}
	if drained {
		return now-left.at >= p.RoundTrip
	}
	if !l.measured { // the NAK is the first news of the path
		l.queueing.Note(now, max(0, now-left.at-p.RoundTrip-p.Tolerance))
		l.measured = true
	}
	return now-left.at >= p.RoundTrip+queueMargin*l.queueing.At(now)
}

package recovery

import "gselab/switchd/units"

// lossThreshold is how many packets later one must have left, for its arrival to show a loss.
const lossThreshold = 3

// Scoreboard is a Sender that knows the fate of each unacknowledged packet, as
// a TCP with SACK does. It resends the lost ones, lowest first.
type Scoreboard struct {
	packets Ring[record]
	// order has the transmissions from oldest on; departures is the number of its first.
	order      []uint64
	oldest     int
	departures uint64
	counts     [fates]int
	// firstLost is no later than the first lost packet.
	firstLost uint64
	// doubtedAt is the departure that a timeout caused. Its ACK may be for an earlier copy, and proves nothing.
	doubtedAt uint64
	shortest  units.Time
}

type fate uint8

const (
	delivered fate = iota
	inFlight
	lost
	// doubted was in flight at a timeout.
	doubted
	fates
)

type record struct {
	sentAt    units.Time
	departure uint64
	payload   uint16
	fate      fate
	resent    bool
}

// News is what one acknowledgement has shown.
type News struct {
	// Delivered counts packets, and Bytes their payload.
	Delivered int
	Bytes     units.Bytes
	// RoundTrip is 0 if it cannot be told.
	RoundTrip units.Time
	Loss      bool
	// Spurious says that the last timeout was for packets that were only late.
	Spurious bool
	// latest is the last to have left of the packets delivered.
	latest record
}

func (s *Scoreboard) set(r *record, f fate) {
	s.counts[r.fate]--
	s.counts[f]++
	r.fate = f
}

// InFlight counts the packets that are neither delivered nor lost.
func (s *Scoreboard) InFlight() int { return s.counts[inFlight] }

// Next implements Sender.
func (s *Scoreboard) Next(w *Window) uint64 {
	if s.counts[lost] > 0 {
		for s.firstLost = max(s.firstLost, w.Acked); s.firstLost < w.Highest; s.firstLost++ {
			if s.packets.At(s.firstLost).fate == lost {
				return s.firstLost
			}
		}
	}
	// The last doubted packet goes as a probe: either the others come before it, or they are lost.
	for p := w.Highest; s.counts[doubted] > 0 && p > w.Acked; p-- {
		if s.packets.At(p-1).fate == doubted {
			return p - 1
		}
	}
	if w.Highest-w.Acked >= LeastReach {
		return w.End
	}
	return w.Highest
}

// Sent implements Sender. Stamp must follow.
func (s *Scoreboard) Sent(w *Window, packet uint64) {
	s.packets.Add(w, packet)
	if s.oldest > len(s.order)/2 {
		s.departures += uint64(s.oldest)
		s.order, s.oldest = s.order[:copy(s.order, s.order[s.oldest:])], 0
	}
	s.order = append(s.order, packet)
	r := s.packets.At(packet)
	r.departure, r.resent = s.lastDeparture(), packet < w.Highest
	s.set(r, inFlight)
}

// Stamp notes when a packet left, and its message bytes.
func (s *Scoreboard) Stamp(now units.Time, packet uint64, payload uint16) {
	r := s.packets.At(packet)
	r.sentAt, r.payload = now, payload
}

// Missing implements Sender, for a receiver that keeps nothing after a gap.
func (s *Scoreboard) Missing(w *Window, _ uint64) { s.Rewind(w) }

// Rewind implements Sender: all is lost that the receiver is not known to hold.
func (s *Scoreboard) Rewind(w *Window) { s.giveUp(w, lost) }

// Frontier implements Sender.
func (s *Scoreboard) Frontier(w *Window) uint64 { return w.Highest }

// Doubt is Rewind for a timeout: the first packet is lost, and the others may be only late.
func (s *Scoreboard) Doubt(w *Window) {
	s.giveUp(w, doubted)
	s.set(s.packets.At(w.Acked), lost)
	s.doubtedAt = s.lastDeparture() + 1
}

func (s *Scoreboard) lastDeparture() uint64 { return s.departures + uint64(len(s.order)) }

func (s *Scoreboard) giveUp(w *Window, f fate) {
	s.firstLost = w.Acked
	// A receiver that misses a packet which it once held has restarted.
	forgot := w.Acked < w.Highest && s.packets.At(w.Acked).fate == delivered
	for p := w.Acked; p < w.Highest; p++ {
		if r := s.packets.At(p); r.fate == inFlight || r.fate == doubted || forgot {
			s.set(r, f)
		}
	}
}

// Acknowledge takes in that the receiver has all before expected, and those
// from first up to end. The caller then moves w.Acked. A packet is lost once
// one has arrived that left well after it, and at least tolerance after it.
func (s *Scoreboard) Acknowledge(now units.Time, w *Window, expected, first, end uint64, tolerance units.Time) (news News) {
	for p := w.Acked; p < expected; p++ {
		s.deliver(now, s.packets.At(p), &news)
	}
	for p := max(first, expected); p < min(end, w.Highest); p++ {
		s.deliver(now, s.packets.At(p), &news)
	}
	if news.Spurious {
		s.recall(expected, w.Highest)
	}
	threshold := uint64(lossThreshold)
	if news.latest.departure == s.lastDeparture() { // no more are coming to make up the three
		threshold = 1
	}
	for ; s.oldest < len(s.order); s.oldest++ {
		packet, departure := s.order[s.oldest], s.departures+uint64(s.oldest)+1
		r := s.packets.At(packet)
		if r.departure != departure || r.fate == delivered || r.fate == lost {
			continue
		}
		if departure+threshold > news.latest.departure || r.sentAt+tolerance > news.latest.sentAt ||
			r.fate == doubted && news.latest.departure <= s.doubtedAt {
			break
		}
		s.set(r, lost)
		s.firstLost, news.Loss = min(s.firstLost, packet), true
	}
	return news
}

func (s *Scoreboard) deliver(now units.Time, r *record, news *News) {
	if r.fate == delivered {
		return
	}
	news.Delivered++
	news.Bytes += units.Bytes(r.payload)
	news.Spurious = news.Spurious || r.fate == doubted
	s.set(r, delivered)
	took := now - r.sentAt
	if !r.resent {
		news.RoundTrip = took
		if s.shortest == 0 || took < s.shortest {
			s.shortest = took
		}
	}
	// An answer that comes sooner than any round trip is to an earlier copy.
	if took >= s.shortest && r.departure > news.latest.departure {
		news.latest = *r
	}
}

// recall counts the doubted packets as in flight again.
func (s *Scoreboard) recall(first, end uint64) {
	for p := first; p < end; p++ {
		if r := s.packets.At(p); r.fate == doubted {
			s.set(r, inFlight)
		}
	}
}

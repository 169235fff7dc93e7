package recovery

import (
	"cmp"
	"slices"

	"gselab/switchd/units"
)

const (
	// LeastReach is Terms.Reach on all but the longest and fastest paths.
	LeastReach = 1 << 16
	// maxAsks bounds the NAKs for one packet. The sender's timer then takes over.
	maxAsks = 8
	// manyHoles are more than it pays to copy down when the first is filled.
	manyHoles = 64
	// latenessMargin is how many times the recent lateness is added to a tolerance that learns.
	latenessMargin = 2
)

// SelectiveRepeat has the receiver place packets in any order, and ask for each
// missing one by name once it is later than reordering can explain.
var SelectiveRepeat = Mechanism{
	NewSender: func() Sender { return new(selectiveSender) },
	NewReceiver: func(t Terms, lateness *Peak) Receiver {
		return &selectiveReceiver{terms: t, lateness: lateness, reportAt: units.Never}
	},
	Selective: true,
}

type selectiveSender struct {
	goBackNSender
	resends []uint64
}

func (s *selectiveSender) Next(w *Window) uint64 {
	for len(s.resends) > 0 {
		if s.resends[0] >= w.Acked {
			return s.resends[0]
		}
		s.resends = s.resends[1:]
	}
	return s.goBackNSender.Next(w)
}

func (s *selectiveSender) Sent(w *Window, packet uint64) {
	if len(s.resends) > 0 {
		s.resends = s.resends[1:]
	} else {
		s.goBackNSender.Sent(w, packet)
	}
}

func (s *selectiveSender) Missing(_ *Window, packet uint64) {
	if packet < s.next && !slices.Contains(s.resends, packet) {
		s.resends = append(s.resends, packet)
	}
}

func (s *selectiveSender) Rewind(w *Window) {
	s.resends = nil
	s.goBackNSender.Rewind(w)
}

type selectiveReceiver struct {
	terms    Terms
	lateness *Peak
	// unseen is the first packet past all that have come; holes are the missing before it.
	unseen   uint64
	holes    []hole
	reportAt units.Time
}

type hole struct {
	packet         uint64
	foundAt, askAt units.Time
	asks           int
}

func (r *selectiveReceiver) Expected() uint64 {
	if len(r.holes) > 0 {
		return r.holes[0].packet
	}
	return r.unseen
}

func (r *selectiveReceiver) find(packet uint64) (i int, missing bool) {
	return slices.BinarySearchFunc(r.holes, packet, func(h hole, p uint64) int { return cmp.Compare(h.packet, p) })
}

// Run implements Holder.
func (r *selectiveReceiver) Run(packet uint64) uint64 {
	i, missing := r.find(packet)
	if missing || i == 0 || packet >= r.unseen {
		return 0
	}
	return packet - r.holes[i-1].packet
}

func (r *selectiveReceiver) Receive(now units.Time, packet uint64, again bool) bool {
	if packet < r.unseen {
		return r.fill(now, packet, again)
	}
	if !r.missUpTo(now, packet) {
		return false
	}
	r.unseen++
	return true
}

func (r *selectiveReceiver) fill(now units.Time, packet uint64, again bool) bool {
	i, missing := r.find(packet)
	if !missing {
		return false
	}
	if r.terms.Learns && !again {
		r.lateness.Note(now, now-r.holes[i].foundAt)
	}
	if i == 0 && len(r.holes) > manyHoles {
		r.holes = r.holes[1:]
	} else {
		r.holes = slices.Delete(r.holes, i, i+1)
	}
	return true
}

// missUpTo notes the holes before a packet, and reports whether that is within reach.
func (r *selectiveReceiver) missUpTo(now units.Time, packet uint64) bool {
	reached := packet < r.Expected()+uint64(r.terms.Reach)
	if !reached {
		packet = max(r.unseen, r.Expected()+1) // all that can be said is that the first is missing
	}
	for ; r.unseen < packet; r.unseen++ {
		h := hole{packet: r.unseen, foundAt: now, askAt: now + r.terms.Tolerance}
		r.holes = append(r.holes, h)
		r.reportAt = min(r.reportAt, h.askAt)
	}
	return reached
}

// Hurry implements Holder.
func (r *selectiveReceiver) Hurry(now units.Time) { r.nameAgain(now, r.unseen) }

func (r *selectiveReceiver) nameAgain(now units.Time, end uint64) {
	for i := range r.holes {
		if h := &r.holes[i]; h.asks > 0 && h.packet < end {
			h.asks, h.askAt, r.reportAt = min(h.asks, maxAsks-1), now, now
		}
	}
}

// Probed also has those holes named again that were named before.
func (r *selectiveReceiver) Probed(now units.Time, frontier uint64) {
	r.nameAgain(now, frontier)
	if frontier > r.unseen {
		r.missUpTo(now, min(frontier, r.Expected()+uint64(r.terms.Reach)-1))
	}
}

func (r *selectiveReceiver) ReportAt() units.Time { return r.reportAt }

func (r *selectiveReceiver) Report(now units.Time, missing func(uint64)) {
	tolerance := r.terms.Tolerance
	if r.terms.Learns {
		tolerance += latenessMargin * r.lateness.At(now)
	}
	r.reportAt = units.Never
	for i := range r.holes {
		switch h := &r.holes[i]; {
		case h.askAt > now:
		case h.foundAt+tolerance > now:
			h.askAt = h.foundAt + tolerance
		default:
			missing(h.packet)
			r.asked(now, h)
		}
		r.reportAt = min(r.reportAt, r.holes[i].askAt)
	}
}

func (r *selectiveReceiver) asked(now units.Time, h *hole) {
	h.askAt = now + min(r.terms.Repeat<<h.asks, max(r.terms.Repeat, r.terms.AckTimeout/maxAsks))
	h.asks++
	if h.asks == maxAsks {
		h.askAt = units.Never
	}
}

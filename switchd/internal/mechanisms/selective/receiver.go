package selective

import (
	"cmp"
	"slices"

	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

const (
	// maxAsks bounds the NAKs for one packet. The sender's timer then takes over.
	maxAsks = 8
	// manyHoles are more than it pays to copy down when the first is filled.
	manyHoles = 64
	// latenessMargin is how many times the recent lateness is added to a tolerance that learns.
	latenessMargin = 2
)

// receiver places packets in any order, and asks for each missing one by name once it is later than reordering can explain.
type receiver struct {
	parameters recovery.Parameters
	lateness   *recovery.Peak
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

func newReceiver(p recovery.Parameters, lateness *recovery.Peak) recovery.Receiver {
	return &receiver{parameters: p, lateness: lateness, reportAt: units.Never}
}

func (r *receiver) Expected() uint64 {
	if len(r.holes) > 0 {
		return r.holes[0].packet
	}
	return r.unseen
}

func (r *receiver) find(packet uint64) (i int, missing bool) {
	return slices.BinarySearchFunc(r.holes, packet, func(h hole, p uint64) int { return cmp.Compare(h.packet, p) })
}

// Run implements recovery.Holder.
func (r *receiver) Run(packet uint64) uint64 {
	i, missing := r.find(packet)
	if missing || i == 0 || packet >= r.unseen {
		return 0
	}
	return packet - r.holes[i-1].packet
}

func (r *receiver) Receive(now units.Time, packet uint64, again bool) bool {
	if packet < r.unseen {
		return r.fill(now, packet, again)
	}
	if !r.missUpTo(now, packet) {
		return false
	}
	r.unseen++
	return true
}

func (r *receiver) fill(now units.Time, packet uint64, again bool) bool {
	i, missing := r.find(packet)
	if !missing {
		return false
	}
	if r.parameters.Learns && !again {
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
func (r *receiver) missUpTo(now units.Time, packet uint64) bool {
	reached := packet < r.Expected()+uint64(r.parameters.Reach)
	if !reached {
		packet = max(r.unseen, r.Expected()+1) // all that can be said is that the first is missing
	}
	for ; r.unseen < packet; r.unseen++ {
		h := hole{packet: r.unseen, foundAt: now, askAt: now + r.parameters.Tolerance}
		r.holes = append(r.holes, h)
		r.reportAt = min(r.reportAt, h.askAt)
	}
	return reached
}

// Hurry implements recovery.Holder.
func (r *receiver) Hurry(now units.Time) { r.nameAgain(now, r.unseen) }

func (r *receiver) nameAgain(now units.Time, end uint64) {
	for i := range r.holes {
		if h := &r.holes[i]; h.asks > 0 && h.packet < end {
			h.asks, h.askAt, r.reportAt = min(h.asks, maxAsks-1), now, now
		}
	}
}

// Probed also has those holes named again that were named before.
func (r *receiver) Probed(now units.Time, frontier uint64) {
	r.nameAgain(now, frontier)
	if frontier > r.unseen {
		r.missUpTo(now, min(frontier, r.Expected()+uint64(r.parameters.Reach)-1))
	}
}

func (r *receiver) ReportAt() units.Time { return r.reportAt }

func (r *receiver) Report(now units.Time, missing func(uint64)) {
	tolerance := r.parameters.Tolerance
	if r.parameters.Learns {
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

func (r *receiver) asked(now units.Time, h *hole) {
	h.askAt = now + min(r.parameters.Repeat<<h.asks, max(r.parameters.Repeat, r.parameters.AckTimeout/maxAsks))
	h.asks++
	if h.asks == maxAsks {
		h.askAt = units.Never
	}
}

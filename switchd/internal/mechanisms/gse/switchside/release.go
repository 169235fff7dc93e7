package switchside

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// crowdedShare is the part of the shared memory, as a divisor, at which reordering counts as crowding it.
const crowdedShare = 16

// releaser lets the early packets of streams go: in order, past a gap that is given up on, or by overtaking.
//
// Overtaking keeps a small buffer from filling with packets that wait. Once full, it would pause the
// links that the missing packets must come by, and nothing would move. But NICs need only the
// order within each queue pair, which PSNs show. So from the time that reordering first crowds
// its memory, a GSP lets a packet go as soon as the one before it in its own queue pair has gone.
type releaser struct {
	delivery *delivery
	stats    *device.GSECounters
	// releasedAt is when an early packet of any stream last left.
	releasedAt units.Time
	crowdedAt  units.Bytes
	// unordered says that the NICs need no order at all, so that any packet may overtake.
	unordered bool
	// nextPSN is nil until the memory is first crowded.
	nextPSN map[queuePair]uint32
}

type queuePair struct{ src, dst, number uint32 }

func queuePairOf(f *frame.Frame) queuePair { return queuePair{f.Src, f.Dst, f.QP} }

func hasPSN(f *frame.Frame) bool { return f.Kind == frame.RoCE && !f.IsProbe() }

func (r *releaser) mayOvertake(f *frame.Frame) bool {
	return r.unordered || hasPSN(f) && f.PSN == r.nextPSN[queuePairOf(f)]
}

// deliver passes on a packet whose turn it is.
func (r *releaser) deliver(now units.Time, f *frame.Frame) {
	if r.nextPSN != nil && hasPSN(f) {
		r.nextPSN[queuePairOf(f)] = f.PSN + 1
	}
	r.delivery.deliver(now, f)
}

// release delivers the first forced early packets whatever is missing, and then those in order.
func (r *releaser) release(now units.Time, stream *inStream, forced int) {
	count := 0
	for _, p := range stream.early {
		if stream.ahead(p.seq) > 0 {
			if count >= forced {
				break
			}
			r.stats.ReorderTimeouts++
		}
		count++
		if count < len(stream.early) {
			chassis.WarmFrame(stream.early[count].frame)
		}
		stream.expected, stream.movedAt = p.seq+1, now
		if p.frame != nil {
			r.stats.ReorderBytes -= units.Bytes(p.frame.Size)
			r.deliver(now, p.frame)
		}
	}
	if count > 0 {
		stream.early = slices.Delete(stream.early, 0, count)
		r.releasedAt = now
	}
	if r.nextPSN != nil {
		r.overtake(now, stream, 0)
	}
}

// giveUpBefore delivers the packets that had come by a time, whatever is missing before them.
func (r *releaser) giveUpBefore(now units.Time, stream *inStream, arrived units.Time) {
	overdue := 0
	for i, p := range stream.early {
		if p.arrived <= arrived {
			overdue = i + 1
		}
	}
	r.release(now, stream, overdue)
}

// overtake delivers the early packets that wait only for those of other queue pairs, from an index on. Each leaves its number behind.
func (r *releaser) overtake(now units.Time, stream *inStream, from int) {
	if r.nextPSN == nil {
		if r.stats.ReorderBytes < r.crowdedAt {
			return
		}
		r.nextPSN = map[queuePair]uint32{}
		from = 0
	}
	for i := from; i < len(stream.early); i++ {
		if f := stream.early[i].frame; f != nil && r.mayOvertake(f) {
			stream.early[i].frame = nil
			r.stats.ReorderBytes -= units.Bytes(f.Size)
			r.deliver(now, f)
		}
	}
}

package gse

import (
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// crowdedShare is the part of the shared memory, as a divisor, at which reordering counts as crowding it.
const crowdedShare = 16

// overtaking keeps a small buffer from filling with packets that wait. Once full, it would pause the
// links that the missing packets must come by, and nothing would move. But NICs need only the
// order within each queue pair, which PSNs show. So from the time that reordering first crowds
// its memory, a GSP lets a packet go as soon as the one before it in its own queue pair has gone.
type overtaking struct {
	crowdedAt units.Bytes
	// nextPSN is nil until then.
	nextPSN map[queuePair]uint32
}

type queuePair struct {
	src, dst uint16
	number   uint32
}

func queuePairOf(f *frame.Frame) queuePair { return queuePair{uint16(f.Src), uint16(f.Dst), f.QP} }

func hasPSN(f *frame.Frame) bool { return f.Kind == frame.RoCE && !f.IsProbe() }

// deliverInOrder is deliver for a packet of a stream.
func (s *stage) deliverInOrder(now units.Time, f *frame.Frame) {
	if s.nextPSN != nil && hasPSN(f) {
		s.nextPSN[queuePairOf(f)] = f.PSN + 1
	}
	s.deliver(now, f)
}

// overtake delivers the early packets that wait only for those of other queue pairs, from an index on. Each leaves its number behind.
func (s *stage) overtake(now units.Time, stream *inStream, from int) {
	if s.nextPSN == nil {
		if s.stats.ReorderBytes < s.crowdedAt {
			return
		}
		s.nextPSN, from = map[queuePair]uint32{}, 0
	}
	for i := from; i < len(stream.early); i++ {
		if f := stream.early[i].frame; f != nil && hasPSN(f) && f.PSN == s.nextPSN[queuePairOf(f)] {
			stream.early[i].frame = nil
			s.stats.ReorderBytes -= units.Bytes(f.Size)
			s.deliverInOrder(now, f)
		}
	}
}

package gse

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/grant"
	"gselab/switchd/units"
)

// crowdedShare is the part of the shared memory, as a divisor, at which reordering counts as crowding it.
const crowdedShare = 16

// overtaking keeps a small buffer from filling with packets that wait. Once full, it would pause the
// links that the missing packets must come by, and nothing would move. But hosts need only the
// order within each DGSQ, which its running total shows. So from the time that reordering first
// crowds its memory, a GSP lets a packet go as soon as those before it in its own DGSQ have gone.
type overtaking struct {
	crowdedAt units.Bytes
	// delivered is nil until then.
	delivered map[dgsqKey]progress
}

// progress is how far a DGSQ's packets have been delivered.
type progress struct {
	offset     uint32
	generation uint8
}

func (s *stage) sourceOf(f *frame.Frame) dgsqKey {
	return dgsqKey{src: uint16(f.Src), dst: uint16(f.Dst), gsp: f.GSE.SrcGSP, class: uint16(grant.Class(s.settings, f.Priority))}
}

// deliverInOrder is deliver for a packet of a stream.
func (s *stage) deliverInOrder(now units.Time, f *frame.Frame) {
	if s.delivered != nil {
		s.delivered[s.sourceOf(f)] = progress{f.GSE.Offset, f.GSE.Generation}
	}
	s.deliver(now, f)
}

func (s *stage) isNextOfDGSQ(f *frame.Frame) bool {
	last, start := s.delivered[s.sourceOf(f)], grant.StartOf(f)
	if f.GSE.Generation != last.generation {
		return start == 0
	}
	return start == last.offset && f.GSE.Generation != grant.Ungranted
}

// overtake delivers the early packets that wait only for those of other DGSQs, from an index on. Each leaves its number behind.
func (s *stage) overtake(now units.Time, stream *inStream, from int) {
	if s.delivered == nil {
		if s.stats.ReorderBytes < s.crowdedAt {
			return
		}
		s.delivered, from = map[dgsqKey]progress{}, 0
	}
	for i := from; i < len(stream.early); i++ {
		if f := stream.early[i].frame; f != nil && s.isNextOfDGSQ(f) {
			stream.early[i].frame = nil
			s.stats.ReorderBytes -= units.Bytes(f.Size)
			s.deliverInOrder(now, f)
		}
	}
}

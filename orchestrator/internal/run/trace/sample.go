package trace

import (
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// A large fabric is too much for the cache, and following every packet would more than double the time of its run.
// So while it is calm, switches pass over most packets in the middle of long flows. Hosts still see them all.
// A flow's states come from its sender and its last packets, and hardly change. The figures of its hops are estimates.
const (
	// sampledFromLinks is the size of such a fabric.
	sampledFromLinks = 512
	// So many packets at each end of a flow are followed, and of the others one in sampleEvery.
	packetsAtEnds = 4
	sampleEvery   = 8
)

// sampler chooses the packets that switches pass over.
type sampler struct {
	// used says that any may have been. It is on until the first pause or drop, whose causes take every packet to find.
	used, on bool
	random   uint32
}

// passesOver decides for the next packet of a flow.
func (s *sampler) passesOver(f *flow, next *frame.Frame, again bool) bool {
	nearEnd := f.packets <= packetsAtEnds || f.Size-f.fresh < packetsAtEnds*units.Bytes(next.Payload)
	if !s.on || again || nearEnd || next.EndsMessage() {
		return false
	}
	// A fixed stride could fall in step with the turns of a flow's paths.
	s.random = s.random*1664525 + 1013904223
	return s.random>>16%sampleEvery != 0
}

package trace

import "slices"

// Hosts are the two ends of a flow's bytes.
type Hosts struct{ Src, Dst uint32 }

// pair is what is under way from one host to another. There may be a million flows, so nothing here walks them all for each.
type pair struct {
	// flows begins with the oldest, and has some that have ended, which ended counts.
	flows []*flow
	ended int
	// begun counts all that there have been, and unanswered those that await a reply.
	begun, unanswered int
	// sentOnce counts the first of flows that have sent all their bytes, for a transport that does not explain its frames.
	sentOnce int
	losses   [lossKinds]loss
}

func (p *pair) add(f *flow) {
	p.begun++
	f.pair, f.place = p, p.begun
	p.flows = append(p.flows, f)
	f.oldestPlace = p.flows[0].place
}

// remove takes out a flow that has ended.
func (p *pair) remove(f *flow) {
	if f.awaitsReply {
		p.unanswered--
	}
	p.ended++
	for len(p.flows) > 0 && p.flows[0].ended {
		p.flows[0] = nil
		p.flows, p.ended, p.sentOnce = p.flows[1:], p.ended-1, max(0, p.sentOnce-1)
	}
	if 2*p.ended > len(p.flows) {
		p.flows, p.ended, p.sentOnce = slices.DeleteFunc(p.flows, func(f *flow) bool { return f.ended }), 0, 0
	}
}

// next returns the oldest flow that has bytes left to send, or else the oldest of all.
func (p *pair) next() *flow {
	for ; p.sentOnce < len(p.flows); p.sentOnce++ {
		if f := p.flows[p.sentOnce]; !f.ended && f.fresh < f.Size {
			return f
		}
	}
	return p.flows[0]
}

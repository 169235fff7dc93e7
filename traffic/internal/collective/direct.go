package collective

import (
	"iter"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// direct sends each piece straight to its rank. A rank begins with its next neighbour, so that none is everyone's first.
func (p *Part) direct(s *Schedule) {
	n := p.ranks()
	for distance := 1; distance < n; distance++ {
		to, from := (p.Place+distance)%n, modulo(p.Place-distance, n)
		if size, sends := p.between(p.Place, to); sends {
			for channel, m := range p.sendChunks(size, to) {
				s.Outs = append(s.Outs, Out{In: p.connectDirectly(to, channel, m), Messages: m})
			}
		}
		if size, sends := p.between(from, p.Place); sends {
			for channel, m := range p.sendChunks(size, from) {
				s.Ins = append(s.Ins, p.connectDirectly(from, channel, m))
			}
		}
	}
}

// between returns what one place sends to another.
func (p *Part) between(from, to int) (size units.Bytes, sends bool) {
	switch op := p.Op; op.Verb {
	case program.AllToAll:
		if op.Returns {
			return p.share(from), true
		}
		return p.share(to), true
	case program.Gather:
		return p.share(from), to == int(op.Root)
	case program.Scatter:
		return p.share(to), from == int(op.Root)
	default:
		return op.Size, from == 0
	}
}

func (p *Part) share(place int) units.Bytes {
	if p.Shares != nil {
		return p.Shares[place]
	}
	return Piece(p.Op.Size, place, p.ranks())
}

func (p *Part) connectDirectly(peer, channel int, m chunks) In {
	if p.Op.Eager {
		return In{Peer: peer, Count: 1}
	}
	return p.connect(peer, channel, m.count(), int64(min(sendSlots, sharedSlots/min(sharingPeers, p.ranks()-1))))
}

// sendChunks yields the messages of each channel. Inside a server, where nothing waits for a part, there is one.
func (p *Part) sendChunks(size units.Bytes, peer int) iter.Seq2[int, chunks] {
	return func(yield func(int, chunks) bool) {
		if p.plain() || p.Op.Eager || p.together(p.Place, peer) {
			yield(0, whole(size))
			return
		}
		channels := min(sendChannels, p.channelsFor(size, sendChannels))
		for channel := range channels {
			if !yield(channel, cut(Piece(size, channel, channels), p.Buffer/sendChunksInBuffer)) {
				return
			}
		}
	}
}

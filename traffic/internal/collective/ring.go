package collective

import (
	"iter"

	"gselab/switchd/units"
)

// ring starts a piece of the buffer at each rank, and passes it on n-1 times in each pass.
func (p *Part) ring(s *Schedule, passes int) {
	if len(p.Servers) == 1 {
		p.ringInServer(s, passes)
		return
	}
	channels := p.channelsFor(p.Op.Size, min(MaxChannels, channelsPerNIC*p.Fewest))
	for channel := range channels {
		position, previous, next := p.neighbours(channel)
		m := newRingMessages(Piece(p.Op.Size, channel, channels), p.Buffer/slicesInBuffer, p.ranks(), passes, position)
		s.Ins = append(s.Ins, p.connect(previous, channel, m.count(), slicesInBuffer))
		s.Outs = append(s.Outs, Out{In: p.connect(next, channel, m.count(), slicesInBuffer), Messages: m, From: Span{channel, channel + 1}})
	}
}

// ringInServer sends all steps as one message. The links give it the same time, and a step of a large model has millions of these.
func (p *Part) ringInServer(s *Schedule, passes int) {
	n := p.ranks()
	total := units.Bytes(passes) * p.Op.Size
	for skipped := range passes {
		total -= Piece(p.Op.Size, (p.Place+1+skipped)%n, n)
	}
	s.Ins = []In{{Peer: modulo(p.Place-1, n), Count: 1}}
	s.Outs = []Out{{In: In{Peer: (p.Place + 1) % n, Count: 1}, Messages: whole(total), Rounds: passes * (n - 1)}}
}

// ringMessages are those of one rank on one channel. The channel's share goes round in loops of a chunk for each rank,
// and then in a last loop with the rest.
type ringMessages struct {
	ranks, passes, position int
	// slice is the size of the messages in the whole loops, and inLoops their number.
	slice   units.Bytes
	inLoops int64
	// rest is the bytes of the last loop, and restSlices the messages in each of its steps.
	rest       units.Bytes
	restSlices int
}

// newRingMessages makes only a last loop if slice is zero.
func newRingMessages(share, slice units.Bytes, ranks, passes, position int) *ringMessages {
	m := &ringMessages{ranks: ranks, passes: passes, position: position, slice: slice, rest: share, restSlices: 1}
	if slice == 0 {
		return m
	}
	loop := slice * slicesInChunk * units.Bytes(ranks)
	m.inLoops, m.rest = int64(share/loop)*m.steps()*slicesInChunk, share%loop
	if m.rest == 0 && m.inLoops > 0 {
		m.restSlices = 0
	} else if m.rest/units.Bytes(ranks) >= min(slice, slicesInChunk*leastShare) {
		m.restSlices = slicesInChunk
	}
	return m
}

func (m *ringMessages) steps() int64 { return int64(m.passes * (m.ranks - 1)) }

func (m *ringMessages) count() int64 { return m.inLoops + m.steps()*int64(m.restSlices) }

// held returns the piece that the rank sends in a step of the last loop.
func (m *ringMessages) held(step int) units.Bytes {
	return Piece(m.rest, modulo(m.position-step, m.ranks), m.ranks)
}

func (m *ringMessages) Size(i int64) units.Bytes {
	if i < m.inLoops {
		return m.slice
	}
	inRest := int(i - m.inLoops)
	return max(1, Piece(m.held(inRest/m.restSlices), inRest%m.restSlices, m.restSlices))
}

// Needs has a loop's first step wait for the end of the loop before, and each other step for the same slice of the step before.
func (m *ringMessages) Needs(i int64) int64 {
	loopStart, slices := m.inLoops, int64(m.restSlices)
	if i < m.inLoops {
		loopStart, slices = i-i%(m.steps()*slicesInChunk), slicesInChunk
	}
	return max(loopStart, i-slices+1)
}

func (m *ringMessages) Sizes() iter.Seq2[units.Bytes, int64] {
	// Each pass sends every piece but one, and some pieces are a byte larger.
	small := m.rest / units.Bytes(m.ranks)
	larger := int64(m.passes) * int64(m.rest%units.Bytes(m.ranks))
	for skipped := range m.passes {
		larger -= int64(m.held(-1-skipped) - small)
	}
	return func(yield func(units.Bytes, int64) bool) {
		more := yield(m.slice, m.inLoops)
		for k := range m.restSlices {
			more = more && yield(max(1, Piece(small, k, m.restSlices)), m.steps()-larger) && yield(max(1, Piece(small+1, k, m.restSlices)), larger)
		}
	}
}

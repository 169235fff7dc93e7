package collective

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// Data goes through a tree or a chain in chunks, so that its levels work at the same time.
const (
	TreeChunk     = 128 * units.KiB
	MaxTreeChunks = 256
)

const noParent = -1

func (p *Part) pipelined(share units.Bytes) chunks {
	each := max(TreeChunk, (share+MaxTreeChunks-1)/MaxTreeChunks)
	if !p.plain() {
		each = min(each, p.Buffer/sendSlots)
	}
	return cut(share, each)
}

// doubleTree reduces each channel's share to the root of one of two trees, and broadcasts it back.
func (p *Part) doubleTree(s *Schedule) {
	channels := max(2, p.channelsFor(p.Op.Size, min(MaxChannels, channelsPerNIC*p.Fewest)))
	for channel := range channels {
		m := p.pipelined(Piece(p.Op.Size, channel, channels))
		parent, children := p.treeNeighbours(channel)
		from := p.receive(s, channel, m, children...)
		if parent != noParent {
			p.pass(s, parent, channel, m, from)
			from = p.receive(s, channel, m, parent)
		}
		for _, child := range children {
			p.pass(s, child, channel, m, from)
		}
	}
}

// receive adds an In from each peer.
func (p *Part) receive(s *Schedule, channel int, m chunks, peers ...int) Span {
	for _, peer := range peers {
		s.Ins = append(s.Ins, p.connect(peer, channel, m.count(), sendSlots))
	}
	return Span{len(s.Ins) - len(peers), len(s.Ins)}
}

func (p *Part) pass(s *Schedule, peer, channel int, m chunks, from Span) {
	s.Outs = append(s.Outs, Out{In: p.connect(peer, channel, m.count(), sendSlots), Messages: m, From: from})
}

// treeNeighbours follows NCCL: the tree joins one rank of each server, from which the others hang in a chain.
func (p *Part) treeNeighbours(channel int) (parent int, children []int) {
	if p.plain() {
		return inDoubleTree(channel%2, p.Place, p.ranks())
	}
	inChain := func(server, along int) int { return p.Servers[server][(channel/2+along)%len(p.Servers[server])] }
	server := p.Server[p.Place]
	along := modulo(p.Index[p.Place]-channel/2, len(p.Servers[server]))
	if along+1 < len(p.Servers[server]) {
		children = append(children, inChain(server, along+1))
	}
	if along > 0 {
		return inChain(server, along-1), children
	}
	parent, below := inDoubleTree(channel%2, server, len(p.Servers))
	for _, child := range below {
		children = append(children, inChain(child, 0))
	}
	if parent != noParent {
		parent = inChain(parent, 0)
	}
	return parent, children
}

// inDoubleTree returns the neighbours of one of n members. The second tree is the first mirrored or, if n is odd, shifted by one.
func inDoubleTree(tree, member, n int) (parent int, children []int) {
	position, memberAt := member, func(position int) int { return position }
	if tree == 1 && n%2 == 0 {
		position, memberAt = n-1-member, func(position int) int { return n - 1 - position }
	} else if tree == 1 {
		position, memberAt = modulo(member-1, n), func(position int) int { return (position + 1) % n }
	}
	for level := 1; level < n; level *= 2 {
		for _, child := range [...]int{position - level, position + level} {
			if child > 0 && child < n && ParentOf(child, n) == position {
				children = append(children, memberAt(child))
			}
		}
	}
	if position == 0 {
		return noParent, children
	}
	return memberAt(ParentOf(position, n)), children
}

// ParentOf numbers a tree's positions in order, from a root at 0 that has one
// child. A position's level is its lowest set bit, so the odd ones are leaves.
func ParentOf(position, n int) int {
	level := position & -position
	if parent := position&^level | level<<1; parent < n {
		return parent
	}
	return position &^ level
}

// chain goes once along each ring: from the root for a broadcast, and up to it for a reduce.
func (p *Part) chain(s *Schedule) {
	channels := p.channelsFor(p.Op.Size, min(MaxChannels, channelsPerNIC*p.Fewest))
	for channel := range channels {
		m := p.pipelined(Piece(p.Op.Size, channel, channels))
		_, previous, next := p.neighbours(channel)
		root := int(p.Op.Root)
		isFirst, isLast := p.Place == root, next == root
		if p.Op.Verb == program.Reduce {
			isFirst, isLast = previous == root, p.Place == root
		}
		var from Span
		if !isFirst {
			from = p.receive(s, channel, m, previous)
		}
		if !isLast {
			p.pass(s, next, channel, m, from)
		}
	}
}

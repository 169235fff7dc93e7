// Package collective cuts an operation into the messages of one rank, plainly or as NCCL does.
// A schedule is a formula, so it takes the same memory whatever the operation's size.
//
//	schedule.go  what a schedule is, and which algorithm makes it
//	layout.go    how a group's ranks lie in servers, and the rings through them
//	ring.go      all-reduce, all-gather and reduce-scatter
//	tree.go      the all-reduce of a double binary tree, and the chains of broadcast and reduce
//	direct.go    send, all-to-all, gather and scatter
package collective

import (
	"iter"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// NCCL's constants, from its version 2.30.
const (
	// DefaultBuffer is what a connection can have under way.
	DefaultBuffer = 4 * units.MiB
	MaxChannels   = 64
	// A buffer holds four slices, and a step of a ring moves two.
	slicesInBuffer, slicesInChunk = 4, 2
	// Sends use eight slots, each of 128 KiB in the default buffer.
	sendSlots, sendChunksInBuffer = 8, 32
	// A peer has four channels, as at 400 Gb/s. Up to eight peers of one operation share a channel's sixteen slots.
	sendChannels, sharedSlots, sharingPeers = 4, 16, 8
	// channelsPerNIC is the usual result of NCCL's search.
	channelsPerNIC = 2
	// A channel or a slice is not used for less than this.
	leastShare = 32 * units.KiB
)

// Library is a way to cut operations.
type Library struct {
	// Buffer is zero for the plain library, which sends each piece as one message.
	Buffer units.Bytes
	// Channels is zero for two by each NIC that a group has in a server.
	Channels, QueuePairs int
	ClearToSend          bool
	// Tree chooses the double binary tree for an all-reduce.
	Tree bool
}

func (l *Library) plain() bool { return l.Buffer == 0 }

// channelsFor returns how many of at most so many channels an operation uses.
func (l *Library) channelsFor(size units.Bytes, most int) int {
	if l.plain() {
		return 1
	}
	if l.Channels > 0 {
		most = l.Channels
	}
	return int(max(1, min(units.Bytes(most), size/leastShare)))
}

// Schedule is one rank's part of an operation, which ends when all its messages have been sent and received.
type Schedule struct {
	Outs []Out
	Ins  []In
}

// In is the messages that come on one connection.
type In struct {
	// Peer is a place in the group.
	Peer, Channel int
	Count         int64
	// Slots, unless zero, is how many the receiver clears ahead of those that it has passed on.
	Slots int64
}

// Out is the messages that leave on one connection, in order. The peer has an equal In.
type Out struct {
	In
	Messages
	// From is the Ins whose data it passes on. The Outs that pass on one In are in a row.
	From Span
	// Rounds, unless zero, says that its one message stands for so many steps of a ring inside a server.
	// It starts together with those of the other ranks.
	Rounds int
}

// Span is the indexes from First up to End.
type Span struct{ First, End int }

// Messages describes those of an Out.
type Messages interface {
	Size(i int64) units.Bytes
	// Needs returns how many messages must have come on each In that it passes on. Past the last message it means nothing.
	Needs(i int64) int64
	// Sizes yields sizes with their counts, which may be zero.
	Sizes() iter.Seq2[units.Bytes, int64]
}

// Part says whose schedule to make.
type Part struct {
	*Library
	*Layout
	Op *program.Op
	// Shares is the operation's, or nil.
	Shares []units.Bytes
	Place  int
}

// Schedule cuts the operation. That of a single rank is empty.
func (p *Part) Schedule() (s Schedule) {
	if p.ranks() < 2 {
		return s
	}
	switch p.Op.Verb {
	case program.AllReduce:
		if p.Tree {
			p.doubleTree(&s)
		} else {
			p.ring(&s, 2)
		}
	case program.AllGather, program.ReduceScatter:
		p.ring(&s, 1)
	case program.Broadcast, program.Reduce:
		p.chain(&s)
	default:
		p.direct(&s)
	}
	return s
}

// connect returns the connection with a peer. Inside a server nothing needs clearing.
func (p *Part) connect(peer, channel int, count, slots int64) In {
	if !p.ClearToSend || p.together(peer, p.Place) {
		slots = 0
	}
	return In{Peer: peer, Channel: channel, Count: count, Slots: slots}
}

// Piece returns the i'th of n parts of size, which differ by a byte at most.
func Piece(size units.Bytes, i, n int) units.Bytes {
	part := size / units.Bytes(n)
	if units.Bytes(i) < size%units.Bytes(n) {
		part++
	}
	return part
}

// chunks is some bytes in messages of one size, and a last one with the rest. Each passes on the one that came before it.
type chunks struct{ total, each units.Bytes }

// whole is one message. None is empty.
func whole(size units.Bytes) chunks { return cut(size, max(size, 1)) }

func cut(size, each units.Bytes) chunks { return chunks{max(size, 1), each} }

func (c chunks) count() int64             { return int64((c.total + c.each - 1) / c.each) }
func (c chunks) Size(i int64) units.Bytes { return min(c.each, c.total-units.Bytes(i)*c.each) }
func (c chunks) Needs(i int64) int64      { return i + 1 }

func (c chunks) Sizes() iter.Seq2[units.Bytes, int64] {
	return func(yield func(units.Bytes, int64) bool) {
		last := c.count() - 1
		_ = yield(c.each, last) && yield(c.Size(last), 1)
	}
}

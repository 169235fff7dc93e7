package job

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/stream"
)

// TokenFlag is in the token of each operation of a Host.
const TokenFlag = 1 << 63

// Host runs the ranks that one host has in any jobs. Its methods are those of a stream.Stream.
type Host struct {
	now     units.Time
	mailbox mailbox
	// ready has, from given on, the operations that Next has yet to give.
	ready []stream.Op
	given int
	// pending is by token.
	pending map[uint64]pending
	tokens  uint64
	marks   []Mark
}

// pending is what waits for an operation's end: a connection, a rank that computes, or nothing.
type pending struct {
	out  *outgoing
	rank *rank
	op   int32
}

// NewHost returns a host on which no rank has begun.
func NewHost() *Host { return &Host{mailbox: newMailbox(), pending: map[uint64]pending{}} }

// Begin starts a rank. It calls done when its last step has ended.
func (h *Host) Begin(now units.Time, j *Job, rank int32, done func()) {
	h.now = now
	newRank(j, rank, h, done).begin()
}

// start returns an operation to fill in, which is valid until the next is started.
func (h *Host) start(kind stream.Kind, then pending) *stream.Op {
	h.tokens++
	token := TokenFlag | h.tokens
	if then != (pending{}) {
		h.pending[token] = then
	}
	h.ready = append(h.ready, stream.Op{Kind: kind, Token: token})
	return &h.ready[len(h.ready)-1]
}

// Next returns an operation that can start now, or nil.
func (h *Host) Next() *stream.Op {
	if h.given == len(h.ready) {
		h.ready, h.given = h.ready[:0], 0
		return nil
	}
	h.given++
	return &h.ready[h.given-1]
}

// Ended says that an operation is over. A collective with a message that failed never is.
func (h *Host) Ended(now units.Time, end stream.End) {
	h.now = now
	then := h.pending[end.Token]
	delete(h.pending, end.Token)
	switch {
	case then.rank != nil:
		then.rank.end(then.op)
	case then.out != nil && end.Failure == "":
		then.out.exchange.completed(then.out)
	}
}

// Arrived says that a message with TagFlag has come.
func (h *Host) Arrived(now units.Time, src, tag uint32) {
	h.now = now
	h.mailbox.deliver(address{src, tag})
}

// Crashed loses the ranks that have begun. A proxy may still return one of their tokens, so the next ones follow from the time:
// a host that is made anew in another process cannot know how many there were.
func (h *Host) Crashed(now units.Time) {
	const tokenBitsPerPicosecond = 15
	h.tokens = uint64(now+1) << tokenBitsPerPicosecond
	h.mailbox, h.ready, h.given = newMailbox(), nil, 0
	clear(h.pending)
}

// TakeMarks hands over those since the last call.
func (h *Host) TakeMarks() []Mark {
	marks := h.marks
	h.marks = nil
	return marks
}

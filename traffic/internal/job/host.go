package job

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/stream"
)

// TokenFlag is in the token of each operation of a Host.
const TokenFlag = 1 << 63

// noToken is that of an operation for whose end nothing waits.
const noToken = TokenFlag

// Host runs the ranks that one host has in any jobs. Its methods are those of a stream.Stream.
type Host struct {
	now units.Time
	// ready has, from given on, the operations that Next has yet to give.
	ready []stream.Op
	given int
	// pending is by token, from firstToken on. freeTokens has those that are not in use.
	pending    []pending
	firstToken uint64
	mailbox    mailbox
	freeTokens []uint64
	// Marks has those that nobody has taken.
	Marks []Mark
}

// pending is what waits for the operations with one token: a connection for its messages, or a rank that computes.
type pending struct {
	out  *outgoing
	rank *rank
	op   int32
}

// NewHost returns a host on which no rank has begun.
func NewHost() Host { return Host{mailbox: newMailbox(), firstToken: noToken + 1} }

// Begin starts a rank. It calls done when its last step has ended.
func (h *Host) Begin(now units.Time, j *Job, rank int32, done func()) {
	h.now = now
	newRank(j, rank, h, done).begin()
}

func (h *Host) newToken(then pending) uint64 {
	last := len(h.freeTokens) - 1
	if last < 0 {
		h.pending = append(h.pending, then)
		return h.firstToken + uint64(len(h.pending)-1)
	}
	token := h.freeTokens[last]
	h.freeTokens = h.freeTokens[:last]
	h.pending[token-h.firstToken] = then
	return token
}

// freeToken follows the end of all its operations.
func (h *Host) freeToken(token uint64) {
	h.pending[token-h.firstToken] = pending{}
	h.freeTokens = append(h.freeTokens, token)
}

// start returns an operation to fill in, which is valid until the next is started.
func (h *Host) start(kind stream.Kind, token uint64) *stream.Op {
	h.ready = append(h.ready, stream.Op{})
	op := &h.ready[len(h.ready)-1]
	op.Kind, op.Token, op.Unawaited = kind, token, token == noToken
	return op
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
	if end.Token < h.firstToken {
		return
	}
	switch then := h.pending[end.Token-h.firstToken]; {
	case then.rank != nil:
		h.freeToken(end.Token)
		then.rank.end(then.op)
	case end.Failure == "":
		then.out.complete()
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
	h.firstToken = TokenFlag | uint64(now+1)<<tokenBitsPerPicosecond
	h.mailbox, h.ready, h.given = newMailbox(), nil, 0
	h.pending, h.freeTokens = nil, nil
}

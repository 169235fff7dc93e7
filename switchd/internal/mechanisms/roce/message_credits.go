package roce

import (
	"cmp"
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// A NIC's queue pairs share its receive buffers, so it promises each buffer to
// one that has asked. Both ends count the SENDs of a connection from its start,
// which makes a lost or repeated message harmless:
//
//	request  an ACK packet to the responder, whose MSN is the SENDs posted
//	ACK      its MSN is the SENDs received, and its code the buffers promised beyond them

// leaseTimeouts is the silence, in ACK timeouts, after which a promise lapses. A live sender is heard in each.
const leaseTimeouts = 2

// creditCount returns InfiniBand's count for a code: 0, 1, 2, 3, 4, 6, 8, 12 and so on to 32,768.
func creditCount(code uint8) int64 {
	if code < 2 {
		return int64(code)
	}
	return int64(2+code%2) << (code/2 - 1)
}

// creditCode returns the code of the largest count that is no more.
func creditCode(credits int64) (code uint8) {
	for code+1 < frame.SyndromeAck && creditCount(code+1) <= credits {
		code++
	}
	return code
}

// sendCredits is the sender's side.
type sendCredits struct {
	// paid counts the SENDs that have had a credit; unpaid has the first packets of the others.
	paid   int64
	unpaid []uint64
	// counted is the first packet of the transfers not yet looked at.
	counted uint64
	askDue  bool
}

// holds reports whether a packet waits for a credit that has been asked for.
func (c *sendCredits) holds(packet uint64) bool {
	return len(c.unpaid) > 0 && packet >= c.unpaid[0] && !c.askDue
}

// needsCredits reports whether a queue pair has to ask before it sends more.
func (q *sender) needsCredits() bool {
	if !q.acknowledged() {
		return false
	}
	if q.credits == nil {
		q.credits = new(sendCredits)
	}
	c := q.credits
	if c.counted < q.window.End {
		for _, t := range q.transfers {
			if t.verb == send && t.first >= c.counted && t.first < q.window.End {
				c.unpaid, c.askDue = append(c.unpaid, t.first), true
			}
		}
		c.counted = q.window.End
	}
	return c.askDue
}

// take reads the credits in an ACK.
func (c *sendCredits) take(ack *frame.Frame) {
	limit := unwrap(ack.Arg&psnMask, uint64(c.paid)) + creditCount(ack.Syndrome())
	if more := min(limit-c.paid, int64(len(c.unpaid))); more > 0 {
		c.paid, c.unpaid = c.paid+more, slices.Delete(c.unpaid, 0, int(more))
	}
}

// account is the receiver's side, in SENDs.
type account struct {
	used, granted, posted int64
	// What is promised lapses after a lease without a word.
	seenAt, lease units.Time
	// queued says that it is among those waiting, and untold that it has credits which no ACK has carried.
	queued, untold bool
}

func (a *account) unused() int64 {
	if a == nil {
		return 0
	}
	return a.granted - a.used
}

func (a *account) lapsed(now units.Time) bool { return now-a.seenAt > a.lease }

func (b *receiveBuffers) takeCreditRequest(now units.Time, r *receiver, f *frame.Frame) {
	if r.numberOf(f) > r.recovery.Expected() { // the connection began before this NIC did
		b.replier.acknowledge(now, r, uint64(f.PSN), frame.SyndromeInvalidNAK, 0)
		return
	}
	if b.timer == nil {
		b.timer = b.chassis.NewTimer(b.promise)
		b.chassis.OnSnapshot(b.countPromised)
	}
	if r.account == nil {
		r.account = &account{lease: leaseTimeouts * nic.AckTimeout(b.chassis.Config, r.peer)}
		b.accounts = append(b.accounts, r.account)
	}
	a := r.account
	a.posted, a.seenAt = max(a.posted, unwrap(f.Arg&psnMask, uint64(a.used))), now
	if !a.queued {
		a.queued = true
		b.waiting.Push(r)
	}
	a.untold, b.untold = true, append(b.untold, r) // a request is answered even with nothing
	b.reclaim(now)
	b.promise(now)
}

// promise deals out the free buffers, one to each waiting connection in turn, and sends ACKs to say so.
func (b *receiveBuffers) promise(now units.Time) {
	for !b.waiting.Empty() && b.freeAt() <= now {
		r := b.waiting.Pop()
		a := r.account
		if a.granted < a.posted {
			a.granted++
			b.promised++
			if !a.untold {
				a.untold, b.untold = true, append(b.untold, r)
			}
		}
		a.queued = a.granted < a.posted
		if a.queued {
			b.waiting.Push(r)
		}
	}
	for _, r := range b.untold {
		r.account.untold = false
		b.replier.acknowledgeAll(now, r)
	}
	b.untold = b.untold[:0]
	if at := b.freeAt(); !b.waiting.Empty() && at != units.Never {
		b.timer.NoLaterThan(at)
	}
}

// charge notes a new packet. A SEND whose promise has lapsed has found its buffer in refuses.
func (b *receiveBuffers) charge(now units.Time, r *receiver, f *frame.Frame) {
	a := r.account
	a.seenAt = now
	if !opensSend(f) {
		return
	}
	if a.unused() > 0 {
		b.promised--
		b.take(now)
	}
	a.used++
	a.granted, r.refused = max(a.granted, a.used), false
	b.promise(now)
}

// reclaim takes back what was promised to senders that have gone silent.
func (b *receiveBuffers) reclaim(now units.Time) {
	if now < b.reclaimAt {
		return
	}
	b.reclaimAt = now + cmp.Or(b.settings.AckTimeout, nic.LeastAckTimeout)/2
	for _, a := range b.accounts {
		if a.lapsed(now) {
			b.promised -= int(a.unused())
			a.granted, a.posted = a.used, a.used
		}
	}
}

// countPromised leaves out what the next request will reclaim.
func (b *receiveBuffers) countPromised(now units.Time) {
	b.stats.PromisedBuffers = int64(b.promised)
	for _, a := range b.accounts {
		if a.lapsed(now) {
			b.stats.PromisedBuffers -= a.unused()
		}
	}
}

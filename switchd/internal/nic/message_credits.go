package nic

import (
	"cmp"
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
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
func (n *NIC) needsCredits(q *sender) bool {
	if n.settings.ReceiveBuffers == 0 || q.answers() || q.key.reads {
		return false
	}
	if q.credits == nil {
		q.credits = new(sendCredits)
	}
	c := q.credits
	if c.counted < q.window.End {
		for _, t := range q.transfers {
			if t.verb == send && t.first >= c.counted {
				c.unpaid, c.askDue = append(c.unpaid, t.first), true
			}
		}
		c.counted = q.window.End
	}
	return c.askDue
}

// askForCredits returns the request, which takes the turn of the next packet.
func (n *NIC) askForCredits(now units.Time, q *sender) *frame.Frame {
	c := q.credits
	if n.gate != nil { // that packet has not gone after all
		q.announced += n.wireOf(q, q.recovery.Next(&q.window))
	}
	if c.askDue = false; !q.awaited {
		n.await(now, q)
	}
	posted := uint32(c.paid) + uint32(len(c.unpaid))
	f := n.packet(shape{opcode: frame.OpAck, arg: frame.SyndromeAck<<24 | posted&psnMask}, q.peer, q.peerQP)
	f.PSN, f.SrcPort, f.Priority = uint32(q.window.Acked)&psnMask, q.sourcePort, q.priority
	return f
}

func (n *NIC) takeCredits(now units.Time, q *sender, ack *frame.Frame) {
	c := q.credits
	if c == nil {
		return
	}
	limit := unwrap(ack.Arg&psnMask, uint64(c.paid)) + creditCount(ack.Syndrome())
	if more := min(limit-c.paid, int64(len(c.unpaid))); more > 0 {
		c.paid, c.unpaid = c.paid+more, slices.Delete(c.unpaid, 0, int(more))
	}
	if q.window.Acked == q.window.Highest { // the peer is there, however long it has no buffer
		q.timeouts = 0
		n.await(now, q)
	}
}

// account is the receiver's side, in SENDs.
type account struct {
	used, granted, posted int64
	// What is promised lapses after a lease without a word.
	heardAt, lease units.Time
	// queued says that it is among the borrowers, and untold that it has credits which no ACK has carried.
	queued, untold bool
}

func (a *account) unused() int64 {
	if a == nil {
		return 0
	}
	return a.granted - a.used
}

// lender deals out the receive buffers.
type lender struct {
	promised  int
	accounts  []*account
	borrowers chassis.Turns[*receiver]
	lentTo    []*receiver
	lendTimer *chassis.Timer
	// reclaimAt is the earliest time to look for lapsed promises again.
	reclaimAt units.Time
}

func (n *NIC) takeCreditRequest(now units.Time, r *receiver, f *frame.Frame) {
	if r.numberOf(f) > r.recovery.Expected() { // the connection began before this NIC did
		n.acknowledge(now, r, uint64(f.PSN), frame.SyndromeInvalidNAK, 0)
		return
	}
	if n.lendTimer == nil {
		n.lendTimer = n.NewTimer(n.lend)
		n.OnSnapshot(n.countPromised)
	}
	if r.account == nil {
		r.account = &account{lease: leaseTimeouts * AckTimeout(n.Config, r.peer)}
		n.accounts = append(n.accounts, r.account)
	}
	a := r.account
	a.posted, a.heardAt = max(a.posted, unwrap(f.Arg&psnMask, uint64(a.used))), now
	if !a.queued {
		a.queued = true
		n.borrowers.Push(r)
	}
	a.untold, n.lentTo = true, append(n.lentTo, r) // a request is answered even with nothing
	n.reclaim(now)
	n.lend(now)
}

// lend promises the free buffers, one to each borrower in turn, and sends ACKs to say so.
func (n *NIC) lend(now units.Time) {
	for !n.borrowers.Empty() && n.bufferFreeAt() <= now {
		r := n.borrowers.Pop()
		a := r.account
		if a.granted < a.posted {
			a.granted++
			n.promised++
			if !a.untold {
				a.untold, n.lentTo = true, append(n.lentTo, r)
			}
		}
		if a.queued = a.granted < a.posted; a.queued {
			n.borrowers.Push(r)
		}
	}
	for _, r := range n.lentTo {
		r.account.untold = false
		n.acknowledgeAll(now, r)
	}
	n.lentTo = n.lentTo[:0]
	if at := n.bufferFreeAt(); !n.borrowers.Empty() && at != units.Never {
		n.lendTimer.NoLaterThan(at)
	}
}

// charge notes a new packet. A SEND whose promise has lapsed has found its buffer in lacksBuffer.
func (n *NIC) charge(now units.Time, r *receiver, f *frame.Frame) {
	a := r.account
	if a.heardAt = now; !opensSend(f) {
		return
	}
	if a.unused() > 0 {
		n.promised--
		n.takeBuffer(now)
	}
	a.used++
	a.granted, r.refused = max(a.granted, a.used), false
	n.lend(now)
}

// reclaim takes back what was promised to senders that have gone silent.
func (n *NIC) reclaim(now units.Time) {
	if now < n.reclaimAt {
		return
	}
	n.reclaimAt = now + cmp.Or(n.settings.AckTimeout, leastAckTimeout)/2
	for _, a := range n.accounts {
		if n.lapsed(now, a) {
			n.promised -= int(a.unused())
			a.granted, a.posted = a.used, a.used
		}
	}
}

func (n *NIC) lapsed(now units.Time, a *account) bool {
	return now-a.heardAt > a.lease
}

// countPromised leaves out what the next request will reclaim.
func (n *NIC) countPromised(now units.Time) {
	n.stats.PromisedBuffers = int64(n.promised)
	for _, a := range n.accounts {
		if n.lapsed(now, a) {
			n.stats.PromisedBuffers -= a.unused()
		}
	}
}

package nic

import (
	"fmt"

	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// rnrCodes is the number of waits that an RNR NAK can name.
const rnrCodes = 32

// rnrWait returns InfiniBand's wait for a code: 10, 20, 30, 40, 60, 80, 120 us
// and so on, with code 0 as the longest, 655.36 ms.
func rnrWait(code uint8) units.Time {
	switch code {
	case 0:
		code = rnrCodes
	case 1:
		return 10 * units.Microsecond
	}
	return units.Time(2+code%2) << (code/2 - 1) * 10 * units.Microsecond
}

// rnrCode returns the code of the shortest wait that is at least as long.
func rnrCode(wait units.Time) uint8 {
	code := uint8(1)
	for code < rnrCodes && rnrWait(code) < wait {
		code++
	}
	return code % rnrCodes
}

func opensSend(f *frame.Frame) bool {
	return f.Opcode == frame.OpSendFirst || f.Opcode == frame.OpSendOnly || f.Opcode == frame.OpSendOnlyImm
}

// bufferFreeAt returns when there is a receive buffer that is posted and promised to nobody.
func (n *NIC) bufferFreeAt() units.Time {
	spare := n.settings.ReceiveBuffers - n.promised - 1
	if spare < 0 {
		return units.Never
	}
	return n.repostedAt - units.Time(spare)*n.settings.RepostTime
}

func (n *NIC) takeBuffer(now units.Time) {
	n.repostedAt = max(now, n.repostedAt) + n.settings.RepostTime
}

// lacksBuffer reports whether f opens a SEND for which no receive buffer is
// posted, and tells the sender so. The NIC's queue pairs share its buffers, and
// the application reposts them one after another.
func (n *NIC) lacksBuffer(now units.Time, r *receiver, f *frame.Frame, number uint64) bool {
	s := n.settings
	if s.ReceiveBuffers == 0 || !opensSend(f) || number < r.recovery.Expected() || r.account.unused() > 0 {
		return false
	}
	// Buffers are taken in order, so a SEND that comes early has to come again.
	if number == r.recovery.Expected() {
		if r.refused = n.bufferFreeAt() > now; !r.refused {
			n.takeBuffer(now)
			return false
		}
		n.stats.OutOfBuffer++
		n.acknowledge(now, r, number, frame.SyndromeRNR|rnrCode(s.RNRWait), r.messages)
	}
	n.stats.DiscardedBytes += units.Bytes(f.Payload)
	return true
}

// takeRNR waits as long as the receiver asks and then resends, up to a limit.
func (n *NIC) takeRNR(now units.Time, q *sender, syndrome uint8) {
	n.stats.RNRNAKsReceived++
	if q.refusals++; q.refusals > n.settings.RNRRetryLimit {
		n.stats.RNRRetriesExceeded++
		n.fail(now, q, fmt.Sprintf("RNR retry limit exceeded: the receiver had no buffer %d times", q.refusals))
		return
	}
	n.unschedule(q)
	q.awaited, q.probe.due = false, false
	q.probe.out, q.probe.resent = false, true
	q.recovery.Rewind(&q.window)
	q.sendAt = max(q.sendAt, now+rnrWait(syndrome%rnrCodes))
}

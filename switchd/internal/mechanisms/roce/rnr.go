package roce

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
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

// receiveBuffers are what the SENDs to a NIC are placed in.
type receiveBuffers struct {
	chassis  *chassis.Chassis
	stats    *device.NICCounters
	settings *device.NICSettings
	replier  *replier
	// repostedAt is when the application has given every buffer back.
	repostedAt units.Time

	// The rest is for message credits.

	promised int
	accounts []*account
	// waiting have asked for more than they are promised, and untold have credits that no ACK has carried.
	waiting chassis.Turns[*receiver]
	untold  []*receiver
	timer   *chassis.Timer
	// reclaimAt is the earliest time to look for lapsed promises again.
	reclaimAt units.Time
}

// freeAt returns when there is a receive buffer that is posted and promised to nobody.
func (b *receiveBuffers) freeAt() units.Time {
	spare := b.settings.ReceiveBuffers - b.promised - 1
	if spare < 0 {
		return units.Never
	}
	return b.repostedAt - units.Time(spare)*b.settings.RepostTime
}

func (b *receiveBuffers) take(now units.Time) {
	b.repostedAt = max(now, b.repostedAt) + b.settings.RepostTime
}

// refuses reports whether the SEND that f opens finds no receive buffer
// posted, and tells the sender so. The NIC's queue pairs share its buffers, and
// the application reposts them one after another.
func (b *receiveBuffers) refuses(now units.Time, r *receiver, f *frame.Frame, number uint64) bool {
	s := b.settings
	if s.ReceiveBuffers == 0 || number < r.recovery.Expected() || r.account.unused() > 0 {
		return false
	}
	// Buffers are taken in order, so a SEND that comes early has to come again.
	if number == r.recovery.Expected() {
		r.refused = b.freeAt() > now
		if !r.refused {
			b.take(now)
			return false
		}
		b.stats.OutOfBuffer++
		b.replier.acknowledge(now, r, number, frame.SyndromeRNR|rnrCode(s.RNRWait), r.messages)
	}
	b.stats.DiscardedBytes += units.Bytes(f.Payload)
	return true
}

package fast

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// hostBooks keep a host's goodput and completions right, which pieces and skips would falsify.
type hostBooks struct {
	// served is the message bytes to the host that are acknowledged, and skipped those of them without packets.
	// stale is the bytes of stale pieces to it, which its NIC counts too. Of those, undrained may not have arrived.
	served, skipped, stale, undrained units.Bytes
	// serving is what the spans under way add to those or take off them, and goodput the last that it reported.
	serving, goodput units.Bytes
	completed        int64
}

// aheadSpan has been served, and is not yet wholly delivered.
type aheadSpan struct {
	connection *connection
	span
}

// countSpans brings the books and the counters of the spans under way up to now.
func (o *observer) countSpans(now units.Time) {
	deliveredOf := func(c *connection, s *span) units.Bytes { return s.bytesBy(2*now-c.firstNewsOf(now), 1) }
	for _, c := range o.modelled {
		bytes := deliveredOf(c, &c.span)
		c.receiver().books.serving += bytes
		c.countUpTo(bytes)
	}
	o.ahead = slices.DeleteFunc(o.ahead, func(a aheadSpan) bool {
		early := a.bytes - deliveredOf(a.connection, &a.span)
		a.connection.receiver().books.serving -= early
		return early == 0
	})
}

// correct starts from what the NIC counted, so that the check of delivery still finds a transport's mistakes.
func (b *hostBooks) correct(nic *device.NICCounters) {
	b.goodput = max(b.goodput, nic.GoodputBytes+b.skipped+b.serving-b.stale)
	if b.undrained > 0 {
		b.goodput = max(b.goodput, b.served+b.serving)
	}
	nic.GoodputBytes, nic.MessagesCompleted, b.serving = b.goodput, b.completed, 0
}

package fast

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// hostBooks keep a host's goodput and completions right, which pieces and skips would falsify.
type hostBooks struct {
	// Of the bytes to it, skipped are among those served. It has been sent stale ones too, of which undrained may still be on their way.
	served, skipped, stale, undrained units.Bytes
	// serving is of the spans under way, and goodput the last that it reported.
	serving, goodput units.Bytes
	completed        int64
}

// correct starts from what the NIC counted, so that the check of delivery still finds a transport's mistakes.
func (b *hostBooks) correct(nic *device.NICCounters) {
	b.goodput = max(b.goodput, nic.GoodputBytes+b.skipped+b.serving-b.stale)
	if b.undrained > 0 {
		b.goodput = max(b.goodput, b.served+b.serving)
	}
	nic.GoodputBytes, nic.MessagesCompleted, b.serving = b.goodput, b.completed, 0
}

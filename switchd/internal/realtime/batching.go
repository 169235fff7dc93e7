package realtime

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	// batch is eight full packets. Waking costs as much as several, so a busy node lets that many gather.
	batch = 32 * units.KiB
	// A node is busy if it has read and sent a batch within busySpan, which a ping never makes it.
	busySpan = 4 * units.Millisecond
)

// batcher decides whether a node sleeps through the next packets.
type batcher struct {
	// gather is how long a batch takes on the node's fastest link, within a limit.
	gather units.Time
	// moved counts the bytes since from, and movedBefore those of the span before.
	moved, movedBefore units.Bytes
	from               units.Time
}

func newBatcher(ports []device.Port, longest units.Time) batcher {
	b := batcher{gather: longest}
	for _, port := range ports {
		b.gather = min(b.gather, port.Rate.TimeFor(batch))
	}
	return b
}

func (b *batcher) isBusy(now units.Time) bool {
	if since := now - b.from; since >= 2*busySpan {
		b.moved, b.movedBefore, b.from = 0, 0, now
	} else if since >= busySpan {
		b.moved, b.movedBefore, b.from = 0, b.moved, now
	}
	return max(b.moved, b.movedBefore) >= batch
}

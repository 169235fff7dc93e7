package chassis

import (
	"math/bits"

	"gselab/switchd/frame"
	"gselab/switchd/internal/prefetch"
)

// warmPerPort bounds what is worth loading whole: a busy port handles some tens of frames at a turn.
const warmPerPort = 1024

// KeepTableWarm names a table that most frames need, which Warm then loads. It changes no result.
func KeepTableWarm[T any](c *Chassis, table []T) { c.keepWarm(prefetch.Slice(table)) }

// KeepWarm is KeepTableWarm for one record.
func KeepWarm[T any](c *Chassis, record *T) { c.keepWarm(prefetch.Value(record)) }

func (c *Chassis) keepWarm(s prefetch.Span) {
	if 0 < s.Size() && s.Size() <= warmPerPort*len(c.Ports) {
		c.warm = append(c.warm, s)
	}
}

// Warm starts to load the state of a node that is about to be busy.
func (d *Device) Warm() {
	prefetch.Slice(d.Ports).Load()
	for _, s := range d.warm {
		s.Load()
	}
}

// WarmQueues starts to load the frames at both ends of each queue. It is for a while after Warm.
func (d *Device) WarmQueues() {
	for i := range d.Ports {
		p := &d.Ports[i]
		for lanes := p.backlog; lanes != 0; lanes &= lanes - 1 {
			frames := &p.lanes[bits.TrailingZeros16(lanes)].frames
			prefetch.Of(frames.Head())
			prefetch.Of(frames.Tail())
		}
	}
}

// WarmFrame starts to load a frame that has waited long and is next to leave. It may be nil.
func WarmFrame(f *frame.Frame) { prefetch.Of(f) }

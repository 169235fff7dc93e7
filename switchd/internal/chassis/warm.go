package chassis

import (
	"math/bits"

	"gselab/switchd/internal/prefetch"
)

// Warm starts to load the ports of a node that is about to be busy.
func (d *Device) Warm() { prefetch.Slice(d.Ports) }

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

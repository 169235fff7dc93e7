package chassis

import (
	"math/bits"
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/prefetch"
)

// A busy port handles some tens of frames at a turn, which bounds what is worth loading for each port.
const (
	warmTablePerPort  = 1024
	warmPerPort       = 4096
	warmQueuesPerPort = 2
)

const (
	// ownSpans is how many startWarm names.
	ownSpans = 2
	// hostPorts is the most that hosts commonly have.
	hostPorts = 2
)

// startWarm names the ports, and the chassis as far as the counters of every packet.
func (c *Chassis) startWarm() {
	c.warm = []prefetch.Span{prefetch.Slice(c.Ports), prefetch.UpTo(c, &c.Counters.NIC.OutOfOrderPackets)}
}

// KeepTableWarm names a table that most frames need, which Warm then loads. It changes no result.
func KeepTableWarm[T any](c *Chassis, table []T) { c.keepWarm(prefetch.Slice(table)) }

// KeepWarm is KeepTableWarm for one record.
func KeepWarm[T any](c *Chassis, record *T) { c.keepWarm(prefetch.Value(record)) }

// KeepTimerWarm is KeepWarm for a timer that is often due.
func KeepTimerWarm(c *Chassis, t *Timer) {
	KeepWarm(c, t)
	c.keepWarm(prefetch.Closure(t.due))
}

// KeepQueueWarm names a mechanism's queue whose ends WarmQueues is to load. The queue itself should be kept warm.
func KeepQueueWarm(c *Chassis, q *frame.Queue) {
	if len(c.warmQueues) < warmQueuesPerPort*len(c.Ports) {
		c.warmQueues = GrowWarm(c, c.warmQueues, len(c.warmQueues)+1)
		c.warmQueues[len(c.warmQueues)-1] = q
	}
}

// GrowWarm returns a table with zeros added up to a length, and keeps that warm in its place. The table must never have shrunk.
func GrowWarm[T any](c *Chassis, table []T, length int) []T {
	if length <= len(table) {
		return table
	}
	if i := slices.Index(c.warm, prefetch.Slice(table)); i >= 0 {
		c.warmBytes -= c.warm[i].Size()
		c.warm = slices.Delete(c.warm, i, i+1)
	}
	if length > cap(table) {
		table = append(make([]T, 0, max(length, 2*len(table))), table...)
	}
	table = table[:length]
	KeepTableWarm(c, table)
	return table
}

func (c *Chassis) keepWarm(s prefetch.Span) {
	if 0 < s.Size() && s.Size() <= warmTablePerPort*len(c.Ports) && c.warmBytes+s.Size() <= warmPerPort*len(c.Ports) {
		c.warm = append(c.warm, s)
		c.warmBytes += s.Size()
	}
}

// Warm starts to load the state of a node that is about to be busy.
func (d *Device) Warm() { prefetch.All(d.warm) }

// WarmQueues starts to load the frames at both ends of each queue. It is for a while after Warm.
func (d *Device) WarmQueues() {
	// The turn of the switch before this one has pushed the tables out of the first cache again. A host's is too short for that.
	if len(d.Ports) > hostPorts {
		prefetch.All(d.warm[ownSpans:])
	}
	for i := range d.Ports {
		p := &d.Ports[i]
		for lanes := p.backlog; lanes != 0; lanes &= lanes - 1 {
			frames := &p.lanes[bits.TrailingZeros16(lanes)].frames
			prefetch.Of(frames.Head())
			prefetch.Of(frames.Tail())
		}
	}
	for _, q := range d.warmQueues {
		if q.Head() != nil {
			prefetch.Of(q.Head())
			prefetch.Of(q.Tail())
		}
	}
}

// WarmFrame starts to load a frame that has waited long and is next to leave. It may be nil.
func WarmFrame(f *frame.Frame) { prefetch.Of(f) }

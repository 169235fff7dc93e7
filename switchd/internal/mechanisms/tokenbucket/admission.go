package tokenbucket

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// buckets is ASI's injection control. It is an admission and not a controller, as all
// queue pairs to one destination at one priority draw on one token bucket.
type buckets struct {
	nic *mechanism.NIC
	// queues is keyed by queueKey. It holds nil where the NIC's links are no faster than the bucket.
	queues map[uint32]*connectionQueue
	empty  []*connectionQueue
	timer  *mechanism.Timer
}

type connectionQueue struct {
	bucket
	dst uint32
	// opensAt is zero while the bucket has tokens for a packet.
	opensAt units.Time
}

func newBuckets(n *mechanism.NIC) mechanism.Admission {
	b := &buckets{nic: n, queues: map[uint32]*connectionQueue{}}
	b.timer = n.NewTimer(b.refill)
	return b
}

func queueKey(dst uint32, priority uint8) uint32 { return dst*frame.Priorities + uint32(priority) }

func (b *buckets) Demand(units.Time, uint32, uint8, units.Bytes) {}
func (b *buckets) Receive(units.Time, *frame.Frame)              {}

func (b *buckets) Admits(dst uint32, priority uint8, _ units.Bytes) bool {
	if len(b.empty) == 0 {
		return true
	}
	q := b.queues[queueKey(dst, priority)]
	return q == nil || q.opensAt == 0
}

func (b *buckets) Sent(now units.Time, f *frame.Frame) {
	key := queueKey(f.Dst, f.Priority)
	q, known := b.queues[key]
	if !known {
		q = b.newQueue(f.Dst)
		b.queues[key] = q
	}
	if q == nil {
		return
	}
	if next := q.take(now, f.Wire()); next > now {
		q.opensAt, b.empty = next, append(b.empty, q)
		b.timer.NoLaterThan(next)
	}
}

func (b *buckets) refill(now units.Time) {
	b.empty = slices.DeleteFunc(b.empty, func(q *connectionQueue) bool {
		if q.opensAt > now {
			b.timer.NoLaterThan(q.opensAt)
			return false
		}
		q.opensAt = 0
		b.nic.ResumeFrom(now, q.dst, device.ForRate)
		return true
	})
}

func (b *buckets) newQueue(dst uint32) *connectionQueue {
	n := b.nic
	rate := rateTo(n.Config, dst)
	if rate >= wiring.Rate(n.Config.Ports) {
		return nil
	}
	return &connectionQueue{bucket: newBucket(rate, burstOf(n.Settings, n.Hardware), n.LargestFrame(n.Settings)), dst: dst}
}

// burstOf returns injection.burst, or two full frames.
func burstOf(s *device.Settings, h mechanism.Hardware) units.Bytes {
	return cmp.Or(s.Injection.Burst, 2*h.LargestFrame(s))
}

// rateTo returns injection.rate, or adds up the paths from each of the NIC's links, to at most what the destination can take in.
func rateTo(c *device.Config, dst uint32) (rate units.Rate) {
	if given := c.Settings.Injection.Rate; given > 0 {
		return given
	}
	for _, port := range c.Ports {
		rate += wiring.PathRate(c, port, dst)
	}
	if intake := wiring.Ports(c, dst); len(intake) > 0 {
		return min(rate, wiring.Rate(intake))
	}
	return rate
}

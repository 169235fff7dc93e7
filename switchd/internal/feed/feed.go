// Package feed hands a message that has a rate to its transport a packet at a time, as an application that made
// the bytes at that rate would. A packet is handed over when the last of its bytes is due.
//
// Until then the transport does not know of the packet. So it asks for no grant or credit for it and runs no timer for it,
// and neither its controller nor what it sends again is touched.
package feed

import (
	"container/heap"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/units"
)

// A sender that is held back may have this much waiting, and then makes up for no more. With less,
// one that must ask before it sends would not reach its rate.
const (
	backlogTrips   = 2
	backlogPackets = 2
)

// Budget is a rate that one or more feeds share.
type Budget struct {
	rate units.Rate
	// spentUntil is when the packets so far are due.
	spentUntil units.Time
}

// spend returns when so many more bytes are due.
func (b *Budget) spend(now units.Time, bytes units.Bytes) units.Time {
	b.spentUntil = max(b.spentUntil, now) + congestion.Gap(b.rate, bytes)
	return b.spentUntil
}

// Feeds are those of one NIC, which share a timer.
type Feeds struct {
	chassis *chassis.Chassis
	// timer and lasting are made for the first message that needs them.
	timer   *chassis.Timer
	lasting map[connection]*Budget
	due     dueHeap
}

type connection struct {
	name int
	peer uint32
	rate units.Rate
}

// NewFeeds returns those of a NIC.
func NewFeeds(c *chassis.Chassis) *Feeds { return &Feeds{chassis: c} }

// BudgetOf returns the budget of a message or of its lasting connection, or nil if it has no rate.
func (fs *Feeds) BudgetOf(m *device.Message) *Budget {
	if m.Rate <= 0 {
		return nil
	}
	if m.Connection == 0 {
		return &Budget{rate: m.Rate}
	}
	if fs.lasting == nil {
		fs.lasting = map[connection]*Budget{}
	}
	key := connection{m.Connection, m.Dst, m.Rate}
	if fs.lasting[key] == nil {
		fs.lasting[key] = &Budget{rate: m.Rate}
	}
	return fs.lasting[key]
}

// New returns a feed for a sender whose path has this round trip. It calls handOver with the message bytes of each packet.
func (fs *Feeds) New(roundTrip units.Time, handOver func(now units.Time, payload units.Bytes)) *Feed {
	if fs.timer == nil {
		fs.timer = fs.chassis.NewTimer(fs.wake)
	}
	return &Feed{feeds: fs, payload: fs.chassis.Settings.NIC.Payload, roundTrip: roundTrip, handOver: handOver, dueAt: units.Never}
}

func (fs *Feeds) wake(now units.Time) {
	for len(fs.due) > 0 && fs.due[0].dueAt <= now {
		f := heap.Pop(&fs.due).(*Feed)
		f.dueAt = units.Never
		if !f.transfers.Empty() { // or else it was stopped
			f.handOverNext(now)
			f.plan(now)
		}
	}
	if len(fs.due) > 0 {
		fs.timer.Set(fs.due[0].dueAt)
	}
}

// Feed holds the packets of one sender that are not yet due.
type Feed struct {
	feeds     *Feeds
	payload   units.Bytes
	roundTrip units.Time
	handOver  func(now units.Time, payload units.Bytes)

	transfers chassis.Turns[transfer]
	// handed is the part of the first transfer that is handed over, and backlog counts the packets that are and have not been sent.
	handed  units.Bytes
	backlog int
	// dueAt is Never unless the next packet has been paid for.
	dueAt units.Time
}

type transfer struct {
	budget *Budget
	size   units.Bytes
}

// Add appends a transfer, of at least one packet. Without a budget it only waits for those before it.
func (f *Feed) Add(now units.Time, budget *Budget, size units.Bytes) {
	f.transfers.Push(transfer{budget, size})
	f.plan(now)
}

// Sent is told of each packet that leaves for the first time.
func (f *Feed) Sent(now units.Time) {
	f.backlog = max(0, f.backlog-1) // it may have been posted before there was a feed
	f.plan(now)
}

// Stop ends a feed for good.
func (f *Feed) Stop() { f.transfers.Clear() }

// plan sets the time of the next packet, unless that is set or the backlog is full.
func (f *Feed) plan(now units.Time) {
	for f.dueAt == units.Never && !f.transfers.Empty() {
		switch budget := f.transfers.Front().budget; {
		case budget == nil:
			f.handOverNext(now)
		case f.backlog >= backlogPackets+int(budget.rate.BytesIn(backlogTrips*f.roundTrip)/f.payload):
			return
		default:
			f.dueAt = budget.spend(now, f.nextPayload())
			heap.Push(&f.feeds.due, f)
			f.feeds.timer.NoLaterThan(f.dueAt)
		}
	}
}

func (f *Feed) nextPayload() units.Bytes { return min(f.transfers.Front().size-f.handed, f.payload) }

func (f *Feed) handOverNext(now units.Time) {
	payload := f.nextPayload()
	f.handed += payload
	f.backlog++
	if f.handed == f.transfers.Front().size {
		f.transfers.Pop()
		f.handed = 0
	}
	f.handOver(now, payload)
}

// dueHeap implements heap.Interface.
type dueHeap []*Feed

func (h dueHeap) Len() int           { return len(h) }
func (h dueHeap) Less(i, j int) bool { return h[i].dueAt < h[j].dueAt }
func (h dueHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *dueHeap) Push(f any)        { *h = append(*h, f.(*Feed)) }

func (h *dueHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

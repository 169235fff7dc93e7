package fabrictest

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Flow is a message and its fate. A test may change it until the fabric runs.
type Flow struct {
	device.Message
	Src int
	// End is zero until the flow has ended.
	Start, End units.Time
	Failure    string
	// DeliveredAt is when the peer heard of a message with Notify.
	DeliveredAt units.Time
}

// Time returns how long the flow took.
func (f *Flow) Time() units.Time { return f.End - f.Start }

// Flow adds a flow that starts at time zero.
func (f *Fabric) Flow(src, dst int, size units.Bytes) *Flow {
	flow := &Flow{Src: src, Message: device.Message{ID: len(f.flows), Tag: uint32(len(f.flows)), Dst: uint32(dst), Size: size, Priority: frame.DataPriority}}
	f.flows = append(f.flows, flow)
	f.hosts[src].waiting = append(f.hosts[src].waiting, flow)
	return flow
}

// LineTime returns how long a link at Rate takes for a message of full
// packets: 4,096 bytes and 82 of framing each.
func LineTime(size units.Bytes) units.Time { return Rate.TimeFor(size * (4096 + 82) / 4096) }

type host struct {
	fabric  *Fabric
	nic     device.NIC
	waiting []*Flow
}

func (h *host) Start(nic device.NIC) {
	h.nic = nic
	slices.SortStableFunc(h.waiting, func(a, b *Flow) int { return cmp.Compare(a.Start, b.Start) })
	nic.WakeAt(0)
}

func (h *host) Wake(now units.Time) {
	for ; len(h.waiting) > 0; h.waiting = h.waiting[1:] {
		if h.waiting[0].Start > now {
			h.nic.WakeAt(h.waiting[0].Start)
			return
		}
		h.nic.Post(now, h.waiting[0].Message)
	}
}

func (h *host) Completed(now units.Time, c device.Completion) {
	flow := h.fabric.flows[c.ID]
	if flow.End != 0 {
		h.fabric.t.Fatalf("flow %d ended twice", c.ID)
	}
	flow.End, flow.Failure = now, c.Failure
}

func (h *host) Delivered(now units.Time, src, tag uint32) {
	flow := h.fabric.flows[tag]
	if flow.DeliveredAt != 0 || flow.Src != int(src) || h.fabric.hosts[flow.Dst] != h {
		h.fabric.t.Fatalf("flow %d was delivered twice, or wrongly", tag)
	}
	flow.DeliveredAt = now
}

// Incast returns one switch, at which so many hosts each send 50 packets to h0.
func Incast(t T, s *device.Settings, senders int) *Fabric {
	f := New(t, Star(senders+1), s, 1)
	for src := 1; src <= senders; src++ {
		f.Flow(src, 0, 50*4096)
	}
	return f
}

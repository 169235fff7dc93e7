package node

import (
	"maps"
	"math/bits"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// HostDown is the failure of a message whose sender went down.
const HostDown = "the host that posted it went down"

// host stands between the application and the NICs of a host that will go
// down. To the application it is one NIC, and to each NIC a new application.
type host struct {
	app     device.Application
	started bool
	// nic is nil while the host is down.
	nic      device.NIC
	underWay map[int]bool
	// due is the application's timer, which waits for readyAt: the carrier's return.
	due, readyAt units.Time
	failed       int64
}

func (h *host) Start(nic device.NIC) {
	h.nic = nic
	if h.started {
		h.WakeAt(h.due)
		return
	}
	h.started = true
	h.app.Start(h)
}

func (h *host) Wake(now units.Time) {
	h.due = units.Never
	h.app.Wake(now)
}

func (h *host) Completed(now units.Time, c device.Completion) {
	delete(h.underWay, c.ID)
	h.app.Completed(now, c)
}

func (h *host) Delivered(now units.Time, src, tag uint32) { h.app.Delivered(now, src, tag) }

func (h *host) Post(now units.Time, m device.Message) {
	if h.nic == nil {
		h.fail(now, m.ID)
		return
	}
	h.underWay[m.ID] = true
	h.nic.Post(now, m)
}

func (h *host) WakeAt(at units.Time) {
	h.due = at
	if h.nic != nil {
		h.nic.WakeAt(max(at, h.readyAt))
	}
}

// crash fails the messages under way, and returns their number.
func (h *host) crash(now units.Time) int64 {
	h.nic, h.failed = nil, 0
	for _, id := range slices.Sorted(maps.Keys(h.underWay)) {
		h.fail(now, id)
	}
	h.tellOfCrash(now)
	return h.failed
}

// tellOfReturn comes before the new NIC starts.
func (h *host) tellOfReturn(at units.Time) {
	if app, asks := h.app.(interface{ Returned(units.Time) }); asks {
		app.Returned(at)
	}
}

// tellOfCrash lets an application forget what it has heard from other hosts.
func (h *host) tellOfCrash(at units.Time) {
	if app, forgets := h.app.(interface{ Crashed(units.Time) }); forgets {
		app.Crashed(at)
	}
}

func (h *host) fail(now units.Time, id int) {
	h.failed++
	h.Completed(now, device.Completion{ID: id, Failure: HostDown})
}

// replay wakes a new application for as long as its forerunner was awake, and
// discards what it posts. What else the forerunner knew, the crash made it forget.
func (h *host) replay(awakeUntil, crashedAt units.Time) {
	h.Start(discard{})
	for h.due < awakeUntil {
		h.Wake(h.due)
	}
	h.nic = nil
	clear(h.underWay)
	h.tellOfCrash(crashedAt)
	if app, keepsNews := h.app.(interface{ Replayed() }); keepsNews {
		app.Replayed()
	}
}

type discard struct{}

func (discard) Post(units.Time, device.Message) {}
func (discard) WakeAt(units.Time)               {}

// renumbering gives the queue pairs that a restarted NIC sends on other numbers
// than its forerunners', so that no peer takes a new connection for an old one.
// Data goes to an odd number, and its replies to the even one below.
type renumbering struct {
	device.Device
	device.World
	flip uint32
}

// newRenumbering counts restarts from the top of the 24 bits, as a NIC counts
// queue pairs from the bottom.
func newRenumbering(outside device.World, restarts int) *renumbering {
	return &renumbering{World: outside, flip: bits.Reverse32(uint32(restarts)) >> 8 &^ 1}
}

func (r *renumbering) Send(port int, f *frame.Frame, doneAt units.Time) {
	if f.Kind == frame.RoCE && f.QP&1 != 0 {
		f.QP ^= r.flip
	}
	r.World.Send(port, f, doneAt)
}

func (r *renumbering) Receive(now units.Time, port int, f *frame.Frame) {
	if f.Kind == frame.RoCE && f.QP&1 == 0 {
		f.QP ^= r.flip
	}
	r.Device.Receive(now, port, f)
}

package tcp

import (
	"cmp"
	"math"

	"gselab/switchd/device"
	"gselab/switchd/mechanism"
)

const (
	// leastHalved is the smallest window that a halving leaves.
	leastHalved = 2
	// mostInitial is the most that tcp.initial_window may be set to.
	mostInitial = 1 << 16
)

// reno is Reno's window, in packets. It does not pace.
type reno struct {
	settings *device.TCPSettings
	counters *device.TCPCounters
	// off says that the flow gets no ACKs, and so has no window.
	off bool

	window
	timer timer
	// halved says that the episode began with a halving, and so the window stays until its end.
	halved bool
	// episodeEnd is the first packet sent after the window was last cut.
	episodeEnd uint64

	// These are what a spurious timeout returns to.
	beforeTimeout    window
	endBeforeTimeout uint64
}

type window struct {
	size, threshold int
	// delivered counts towards the next step of congestion avoidance.
	delivered int
}

func newControl(c *mechanism.Chassis) mechanism.Congestion {
	s, counted := settings.Of(c.Settings), counters.Of(&c.Counters)
	return mechanism.Congestion{
		New:         func() mechanism.Controller { return &reno{settings: &s, counters: counted} },
		NewReceiver: mechanism.NotificationPoint(c),
		Needs:       mechanism.Needs{Window: true},
	}
}

// initialWindow returns tcp.initial_window, or the packets that fill the path.
func initialWindow(s *device.TCPSettings, flow *mechanism.Flow) int {
	filling := int(flow.PathRate.BytesIn(flow.RoundTrip)/flow.Payload) + 2
	return cmp.Or(s.InitialWindow, min(filling, mostInitial))
}

func (r *reno) Start(flow *mechanism.Flow, limits *mechanism.Limits) {
	*r = reno{
		settings: r.settings, counters: r.counters, off: flow.Unacknowledged,
		window: window{size: initialWindow(r.settings, flow), threshold: math.MaxInt},
		timer:  timer{margin: minTimeout(r.settings, flow), longest: flow.AckTimeout},
	}
	limits.Window = r.size
}

func (*reno) Sent(mechanism.Packet, *mechanism.Limits) {}

func (r *reno) Feedback(f *mechanism.Feedback, limits *mechanism.Limits) {
	if r.off {
		return
	}
	switch f.Kind {
	case mechanism.Ack:
		r.acknowledged(f)
	case mechanism.CNP:
		r.halveOnce(f)
	case mechanism.Loss:
		if r.halveOnce(f) { // the first resend of an episode does not wait for room
			limits.OneMore = true
		}
	case mechanism.Timeout:
		r.collapse(f)
	}
	limits.Window, limits.Timeout = r.size, r.timer.timeout()
}

func (r *reno) acknowledged(f *mechanism.Feedback) {
	if f.RoundTrip > 0 {
		r.timer.measure(f.RoundTrip)
	}
	if f.Packets > 0 {
		r.timer.backOffs = 0
		if r.halved && f.Acked < r.episodeEnd {
			r.grow(0, f.InFlight)
		} else {
			r.grow(f.Packets, f.InFlight)
		}
	}
	if f.Spurious {
		r.counters.SpuriousTimeouts++
		r.window, r.episodeEnd = r.beforeTimeout, r.endBeforeTimeout
	}
}

// halveOnce cuts the window, unless packets from before the last cut are still out.
func (r *reno) halveOnce(f *mechanism.Feedback) bool {
	if f.Acked < r.episodeEnd {
		return false
	}
	r.counters.Halvings++
	r.halve()
	r.episodeEnd, r.halved = f.Sent, true
	return true
}

func (r *reno) collapse(f *mechanism.Feedback) {
	if r.timer.backOffs == 0 {
		r.beforeTimeout = r.window
		r.halve()
	}
	r.size = 1
	r.timer.backOffs++
	r.endBeforeTimeout, r.episodeEnd, r.halved = r.episodeEnd, f.Sent, false
}

// grow grows only a window that is in use, as nothing has tested the rest of it.
func (w *window) grow(packets, inFlight int) {
	switch {
	case w.size < w.threshold:
		w.size = max(w.size, min(w.size+packets, w.threshold, 2*inFlight))
	case inFlight >= w.size:
		w.delivered += packets
		if w.delivered >= w.size {
			w.delivered -= w.size
			w.size++
		}
	}
}

func (w *window) halve() {
	half := max(w.size/2, leastHalved)
	*w = window{size: min(w.size, half), threshold: half}
}

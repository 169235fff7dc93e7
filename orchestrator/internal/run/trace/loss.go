package trace

import "gselab/switchd/device"

// lost puts a frame that is dropped or destroyed down to a link.
func (t *Tracer) lost(n *node, e *device.Event) {
	if e.Frame.Kind.IsControl() {
		t.lostControl(n, e)
	}
	p := t.packetOf(e.Frame)
	if p == nil {
		return
	}
	at, step := p.last, p.step-1
	if e.Kind == device.Dropped && e.Port >= 0 && n.ports[e.Port] != p.last.reverse {
		at, step = n.ports[e.Port], p.step
	}
	if e.Kind == device.Lost || e.Reason == device.DropBitErrors {
		at.lossy = true
	}
	if p.flow != nil {
		h := p.flow.hopAt(at, p.at, step)
		h.lost++
		h.dropped = dropOf(e)
	} else if !e.Frame.IsData() {
		for _, f := range t.underWay[pair{e.Frame.Dst, e.Frame.Src}] {
			f.replyLostAt = at
		}
	}
}

// lostControl is for a message such as a request or a grant, which names the two hosts that it is about.
func (t *Tracer) lostControl(n *node, e *device.Event) {
	if e.Port < 0 {
		return
	}
	for _, hosts := range [...]pair{{e.Frame.Src, e.Frame.Dst}, {e.Frame.Dst, e.Frame.Src}} {
		for _, f := range t.underWay[hosts] {
			f.controlLostAt = n.ports[e.Port]
		}
	}
}

// Drop is why packets were lost.
type Drop uint8

// The kinds of drop.
const (
	// OnLink is any that a fault is behind.
	OnLink Drop = iota
	NoMemory
	ByWatchdog
)

func dropOf(e *device.Event) Drop {
	switch {
	case e.Kind == device.Lost:
		return OnLink
	case e.Reason == device.DropBufferFull || e.Reason == device.DropHeadroomFull:
		return NoMemory
	case e.Reason == device.DropWatchdog:
		return ByWatchdog
	}
	return OnLink
}

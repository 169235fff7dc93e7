package trace

import "gselab/switchd/device"

// lost puts a frame that is dropped or destroyed down to a link.
func (t *Tracer) lost(n *node, e *event) {
	f := &e.Frame
	if p := t.packets.of(e); p != nil && p.flow != nil {
		p.lose(n, e)
	}
	t.packets.forget(e)
	if e.Port < 0 || f.IsData() {
		return
	}
	at := &n.ports[e.Port]
	for _, flow := range t.underWay[pair{f.Dst, f.Src}] {
		if f.Kind.IsTransport() {
			flow.replyLostAt = at
		} else if f.Kind.IsControl() {
			flow.controlLostAt = at
		}
	}
	// A request goes with the data, and a grant against it.
	for _, flow := range t.underWay[pair{f.Src, f.Dst}] {
		if f.Kind.IsControl() {
			flow.controlLostAt = at
		}
	}
}

func (p *packet) lose(n *node, e *event) {
	at, step := p.in.reverse, p.step-1
	if e.Kind == device.Dropped && e.Port >= 0 && &n.ports[e.Port] != p.in {
		at, step = &n.ports[e.Port], p.step
	}
	if e.Kind == device.Lost || e.Reason == device.DropBitErrors {
		at.lossy = true
	}
	h := p.flow.hops.at(at, p.at, step)
	h.lost++
	h.dropped = dropOf(e)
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

func dropOf(e *event) Drop {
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

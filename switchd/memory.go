package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/gse"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// What a switch does with its memory, worked out without building one.

// pauseAccounts returns how many priorities of a port have headroom of their own.
func (f fabric) pauseAccounts() int {
	switch f.settings.FlowControl {
	case "pfc":
		return len(f.settings.PFC.Priorities)
	case "pause":
		return 1
	}
	return 0
}

// allotment returns a switch's lanes, under a scheme with credits.
func (f fabric) allotment(id uint32) (allotted flowcontrol.Allotment, ok bool) {
	lanes := flowControl[f.settings.FlowControl].lanes
	if lanes == nil {
		return allotted, false
	}
	return lanes(f.settings, f.hardware).Allot(device.Switch, f.nodes[id].Ports), true
}

// setAside returns the memory that flow control takes from a switch's shared pool.
func (f fabric) setAside(id uint32) (sum units.Bytes) {
	ports := f.nodes[id].Ports
	if allotted, ok := f.allotment(id); ok {
		return allotted.Memory(ports)
	}
	for _, port := range ports {
		sum += flowcontrol.Headroom(f.settings, f.hardware, port)
	}
	return sum * units.Bytes(f.pauseAccounts())
}

func (f fabric) idleBuffer(id uint32) *buffer.Buffer {
	b := buffer.New(f.settings.Switch.Buffer, 0, new(device.Counters))
	b.SetAside(f.setAside(id))
	if f.pauseAccounts() > 0 {
		b.Fix(f.settings.PFC.Threshold)
	}
	return b
}

// spanOf returns what a crossing's requests and grants travel, with DGSQs in the switch.
func (f fabric) spanOf(c crossing) wiring.Span { return grant.Between(f.node(c.in.Peer), c.to) }

// ingressBuffer returns the idle buffer of a crossing's first GSP, once that has a DGSQ for it.
func (f fabric) ingressBuffer(c crossing) *buffer.Buffer {
	b, port := f.idleBuffer(c.in.Peer), uint16(c.in.PeerPort)
	gseMode(f.settings).ShareWithHost(b, port)
	b.Cap(port, grant.IngressLimit(f.settings, f.hardware, c.in.Rate, f.spanOf(c)))
	return b
}

// extraPush returns what the only source of a link may send ahead of its grants.
func (f fabric) extraPush(rate units.Rate, span wiring.Span, memory units.Bytes) units.Bytes {
	quantum := grant.Quantum(f.settings, f.hardware)
	return quantum * units.Bytes(grant.ExtraPush(&f.settings.GSE, quantum, grant.InRoundTrip(rate, span, quantum), memory, 1))
}

func (f fabric) extraPushOf(c crossing) units.Bytes {
	shared := f.settings.Switch.Buffer - f.setAside(c.out.Peer)
	return f.extraPush(c.out.Rate, f.spanOf(c), gse.EgressMemory(f.nodes[c.out.Peer].Ports, shared, grant.Quantum(f.settings, f.hardware)))
}

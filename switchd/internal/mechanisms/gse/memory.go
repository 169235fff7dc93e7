package gse

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/advice"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/switchside"
	"gselab/switchd/internal/survey"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// What a switch does with its memory, worked out without building one.

// fabric is a lab under GSE.
type fabric struct{ mechanism.Fabric }

func (f fabric) withBuffer(size units.Bytes) fabric { return fabric{advice.WithBuffer(f.Fabric, size)} }

func (f fabric) linkControl() *mechanism.LinkControl {
	return f.On(mechanism.LinkFlowControl).FlowControl
}

// pauses reports whether a switch pauses any priority.
func (f fabric) pauses() bool {
	if !f.Has(mechanism.Pauses) {
		return false
	}
	covered := f.linkControl().Priorities
	return covered == nil || covered(f.Settings) != 0
}

func (f fabric) idleBuffer(id uint32) *buffer.Buffer {
	b := buffer.New(f.SchemeAt(id).Switch.Buffer, 0, new(device.Counters))
	b.SetAside(f.SetAside(id))
	if f.pauses() {
		buffer.Fix(b, f.PFC.Threshold)
	}
	return b
}

// spanOf returns what a crossing's requests and grants travel, with DGSQs in the switch.
func (f fabric) spanOf(c survey.Crossing) wiring.Span { return grant.Between(f.Node(c.In.Peer), c.To) }

// ingressBuffer returns the idle buffer of a crossing's first GSP, once that has a DGSQ for it.
func (f fabric) ingressBuffer(c survey.Crossing) *buffer.Buffer {
	b, port := f.idleBuffer(c.In.Peer), uint16(c.In.PeerPort)
	modeOf(f.Settings).ShareWithHost(b, port)
	buffer.Cap(b, port, grant.IngressLimit(f.Settings, f.Hardware, c.In.Rate, f.spanOf(c)))
	return b
}

// extraPush returns what the only source of a link may send ahead of its grants.
func (f fabric) extraPush(rate units.Rate, span wiring.Span, memory units.Bytes) units.Bytes {
	quantum := grant.Quantum(f.Settings, f.Hardware)
	return quantum * units.Bytes(grant.ExtraPush(&f.GSE, quantum, grant.InRoundTrip(rate, span, quantum), memory, 1))
}

func (f fabric) extraPushOf(c survey.Crossing) units.Bytes {
	shared := f.SchemeAt(c.Out.Peer).Switch.Buffer - f.SetAside(c.Out.Peer)
	memory := switchside.EgressMemory(f.Configs[c.Out.Peer].Ports, shared, grant.Quantum(f.Settings, f.Hardware))
	return f.extraPush(c.Out.Rate, f.spanOf(c), memory)
}

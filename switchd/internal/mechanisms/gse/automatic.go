package gse

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/nicside"
	"gselab/switchd/internal/mechanisms/gse/switchside"
	"gselab/switchd/internal/survey"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// reporter asks the functions that the devices use what the automatic settings come to.
type reporter struct {
	fabric
	report func(key string, value any)
}

func automatic(whole mechanism.Fabric, report func(string, any)) {
	f := reporter{fabric{whole}, report}
	if f.GSE.Backpressure != "off" && f.GSE.BackpressureThreshold == 0 {
		for c := range f.Nodes(device.Switch) {
			f.reportBackpressure(c)
		}
	}
	for _, t := range f.Transfers {
		f.reportPath(t)
	}
}

func (f reporter) reportBackpressure(c *device.Config) {
	idle := f.idleBuffer(c.ID)
	for _, port := range c.Ports {
		if port.PeerRole == device.Switch {
			f.report("gse.backpressure_threshold", switchside.BackpressureThreshold(f.Settings, f.Hardware, idle, port.Rate))
		}
	}
}

func (f reporter) reportPath(t mechanism.Transfer) {
	s, mode := f.Settings, modeOf(f.Settings)
	if mode.Scheduling == switchside.InNIC {
		dst := f.Node(t.Dst)
		span := wiring.ToHost(dst, t.Src)
		f.reportGrants(span, f.extraPush(wiring.Rate(dst.Ports), span, nicside.EgressMemory(dst)))
	}
	survey.EachCrossing(f.Configs, t, func(c survey.Crossing) {
		if mode.PKTCs && s.GSE.ReorderWait == 0 && c.In.Peer != c.Out.Peer {
			f.report("gse.reorder_wait", grant.ReorderWait(s, f.spanOf(c)))
		}
		if mode.HasDGSQs() {
			f.reportDGSQ(c)
		}
	})
}

func (f reporter) reportDGSQ(c survey.Crossing) {
	s, span, quantum := f.Settings, f.spanOf(c), grant.Quantum(f.Settings, f.Hardware)
	f.reportGrants(span, f.extraPushOf(c))
	if f.pauses() && s.GSE.IngressLimit == 0 {
		f.report("gse.ingress_limit", grant.IngressLimit(s, f.Hardware, c.In.Rate, span))
	}
	if modeOf(s).Scheduling != switchside.InGSPWithFeedback || s.GSE.Waterline != 0 {
		return
	}
	// It moves between that of a DGSQ without grants and that of one served at line rate.
	room := buffer.PortThreshold(f.ingressBuffer(c), uint16(c.In.PeerPort), s.PFC.Alpha)
	for _, recent := range []units.Bytes{0, c.In.Rate.BytesIn(switchside.Horizon(c.In, span, quantum))} {
		f.report("gse.waterline", switchside.Waterline(&s.GSE, quantum, recent, room))
	}
}

func (f reporter) reportGrants(span wiring.Span, extraPush units.Bytes) {
	f.report("gse.extra_push", extraPush)
	if f.GSE.GrantTimeout == 0 {
		f.report("gse.grant_timeout", grant.Timeout(f.Settings, span))
	}
}

package switchd

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/gate"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/gse"
	"gselab/switchd/internal/link"
	"gselab/switchd/internal/marking"
	"gselab/switchd/internal/mechanisms/fibrechannel"
	"gselab/switchd/internal/mechanisms/sourceroute"
	"gselab/switchd/internal/mechanisms/st"
	"gselab/switchd/internal/mechanisms/status"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// Automatic is what the devices of a fabric make of a setting that is left to them.
type Automatic struct {
	// Key is the setting's. Two values have no setting of their kind: nic.probe_wait, and gse.extra_push in bytes.
	Key string
	// Least and Most are both a units.Time, a units.Bytes, a units.Rate, or an int that counts packets.
	Least, Most any
}

// Automatic returns, sorted by key, the automatic values that a scheme uses, over
// all ports and the used paths. The settings must pass Check.
func (v *Survey) Automatic(s *device.Settings) []Automatic {
	r := resolver{v.under(s), map[string]Automatic{}}
	r.each(device.Host, r.resolveLinks)
	r.each(device.Switch, func(c *device.Config) {
		r.resolveLinks(c)
		r.resolveSwitch(c)
	})
	for _, t := range v.paths {
		r.resolveTransport(t)
		r.resolvePacing(t)
		r.resolveGSE(t)
	}
	var all []Automatic
	for _, key := range names(r.found) {
		all = append(all, r.found[key])
	}
	return all
}

// resolver asks the functions that the devices use, and keeps the range of their answers.
type resolver struct {
	fabric
	found map[string]Automatic
}

func note[T cmp.Ordered](r resolver, key string, value T) {
	known, ok := r.found[key]
	if !ok {
		r.found[key] = Automatic{key, value, value}
	} else if least, most := known.Least.(T), known.Most.(T); value < least || value > most {
		r.found[key] = Automatic{key, min(least, value), max(most, value)}
	}
}

// resolveLinks covers what both ends of a link have.
func (r resolver) resolveLinks(c *device.Config) {
	s := r.settings
	if lanes := flowControl[s.FlowControl].lanes; lanes != nil {
		allotted, inFrames := lanes(s, r.hardware).Allot(c.Role, c.Ports), s.FlowControl == "buffer-credits"
		for _, port := range c.Ports {
			if inFrames && s.Credits.Frames == 0 {
				note(r, "credits.frames", allotted.DataCredits(port))
			} else if !inFrames && s.Credits.Buffer == 0 {
				note(r, "credits.buffer", allotted.DataLane(port))
			}
		}
	}
	if !r.hardware.Retries {
		return
	}
	for i := range c.Ports {
		if s.Retry.Buffer == 0 {
			note(r, "retry.buffer", link.Buffer(s, &c.Ports[i]))
		}
		if s.Retry.Timeout == 0 {
			note(r, "retry.timeout", link.Timeout(s, &c.Ports[i]))
		}
	}
}

func (r resolver) resolveSwitch(c *device.Config) {
	s, idle := r.settings, r.idleBuffer(c.ID)
	for _, port := range c.Ports {
		if r.pauseAccounts() > 0 && s.PFC.Headroom == 0 {
			note(r, "pfc.headroom", flowcontrol.Headroom(s, r.hardware, port))
		}
		if s.Marking == "fecn" && s.FECN.Threshold > 0 && s.FECN.FullScale == 0 {
			note(r, "fecn.full_scale", marking.FullScale(c, port.Rate))
		}
		if gseMode(s) != (gse.Mode{}) && s.GSE.Backpressure != "off" && s.GSE.BackpressureThreshold == 0 && port.PeerRole == device.Switch {
			note(r, "gse.backpressure_threshold", gse.BackpressureThreshold(s, r.hardware, idle, port.Rate))
		}
	}
	if s.FlowControl == "status" && s.Status.Threshold == 0 {
		for _, thresholds := range status.ThresholdsOf(c, r.hardware) {
			note(r, "status.threshold", thresholds.XOFF)
		}
	}
}

func (r resolver) resolveTransport(t Transfer) {
	s, src, dst := r.settings, r.node(t.Src), r.node(t.Dst)
	reorders := loadBalancing[s.LoadBalancing].reorders
	requester, receiver := nic.TermsFor(src, t.Dst, reorders), nic.TermsFor(dst, t.Src, reorders)
	if t.Operation.Fetches() {
		requester = receiver
	}
	hasWindow := s.CongestionControl == "tcp"
	if s.NIC.AckTimeout == 0 {
		note(r, "nic.ack_timeout", requester.AckTimeout)
		note(r, "nic.probe_wait", nic.ProbeWait(&requester))
	}
	if lossRecovery[s.LossRecovery].Selective && s.NIC.ReorderTolerance == 0 {
		note(r, "nic.reorder_tolerance", receiver.Tolerance)
	}
	if hasWindow && s.TCP.InitialWindow == 0 {
		note(r, "tcp.initial_window", nic.InitialWindow(src, t.Dst))
	}
	if hasWindow && s.TCP.MinTimeout == 0 {
		note(r, "tcp.min_timeout", nic.MinTimeout(src, t.Dst))
	}
	if s.CongestionControl == "end-to-end-credit" || s.FabricScheduling == "circuits" && fibrechannel.Priorities(s, fibrechannel.Multicast) != 0 {
		if s.FibreChannel.EECredit == 0 {
			note(r, "fibre_channel.ee_credit", fibrechannel.CreditTo(src, r.hardware, t.Dst))
		}
	}
	if s.CongestionControl == "rts-cts" && s.ST.Memory == 0 {
		note(r, "st.memory", st.MemoryFor(dst, t.Src))
	}
}

// resolvePacing covers the rates that a source keeps to or reserves.
func (r resolver) resolvePacing(t Transfer) {
	s, src := r.settings, r.node(t.Src)
	hasBuckets, hasManager := s.CongestionControl == "token-bucket", s.LoadBalancing == "source-route"
	if hasBuckets && s.Injection.Rate == 0 {
		note(r, "injection.rate", nic.BucketRate(src, t.Dst))
	}
	if hasBuckets && s.Injection.Burst == 0 {
		note(r, "injection.burst", nic.BucketBurst(s, r.hardware))
	}
	if hasManager && s.Manager.Idle == 0 {
		note(r, "manager.idle", sourceroute.Idle(src))
	}
	r.eachCrossing(t, func(c crossing) {
		if s.Injection.StaticRate && s.Injection.Rate == 0 {
			note(r, "injection.rate", nic.StaticRate(src, c.in, t.Dst))
		}
		if hasManager && s.Manager.Admission && s.Manager.Rate == 0 {
			note(r, "manager.rate", sourceroute.Reservation(&s.Manager, c.in))
		}
	})
}

func (r resolver) resolveGSE(t Transfer) {
	s, mode := r.settings, gseMode(r.settings)
	if mode == (gse.Mode{}) {
		return
	}
	if mode.Scheduling == gse.InNIC {
		dst := r.node(t.Dst)
		span := wiring.ToHost(dst, t.Src)
		r.noteGrants(span, r.extraPush(wiring.Rate(dst.Ports), span, gate.EgressMemory(s)))
	}
	r.eachCrossing(t, func(c crossing) {
		if mode.PKTCs && s.GSE.ReorderWait == 0 && c.in.Peer != c.out.Peer {
			note(r, "gse.reorder_wait", grant.ReorderWait(s, r.spanOf(c)))
		}
		if mode.HasDGSQs() {
			r.resolveDGSQ(c)
		}
	})
}

func (r resolver) resolveDGSQ(c crossing) {
	s, span, quantum := r.settings, r.spanOf(c), grant.Quantum(r.settings, r.hardware)
	r.noteGrants(span, r.extraPushOf(c))
	if r.pauseAccounts() > 0 && s.GSE.IngressLimit == 0 {
		note(r, "gse.ingress_limit", grant.IngressLimit(s, r.hardware, c.in.Rate, span))
	}
	if gseMode(s).Scheduling != gse.InGSPWithFeedback || s.GSE.Waterline != 0 {
		return
	}
	// It moves between that of a DGSQ without grants and that of one served at line rate.
	room := r.ingressBuffer(c).PortThreshold(uint16(c.in.PeerPort), s.PFC.Alpha)
	for _, recent := range []units.Bytes{0, c.in.Rate.BytesIn(gse.Horizon(c.in, span, quantum))} {
		note(r, "gse.waterline", gse.Waterline(&s.GSE, quantum, recent, room))
	}
}

func (r resolver) noteGrants(span wiring.Span, extraPush units.Bytes) {
	note(r, "gse.extra_push", extraPush)
	if r.settings.GSE.GrantTimeout == 0 {
		note(r, "gse.grant_timeout", grant.Timeout(r.settings, span))
	}
}

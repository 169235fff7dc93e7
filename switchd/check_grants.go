package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/gse"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// A flow keeps its rate only if a round trip of its data can be asked for at once. All but
// the push then waits in the ingress's memory. The extra push does not count, as a long flow never earns it.

const (
	// adviceMargin is the round trips that advice provides for. The pauses just above one still cost a few percent.
	adviceMargin = 1.125
	// mostIngressLimit is the most that gse.ingress_limit may be set to.
	mostIngressLimit = units.GiB
)

// loneFlow is a transfer that has the fabric to itself, on one of its crossings.
type loneFlow struct {
	Transfer
	crossing
	rate units.Rate
}

// eachLoneFlow visits those that wait for grants in a switch.
func (f fabric) eachLoneFlow(visit func(loneFlow)) {
	if !gseMode(f.settings).HasDGSQs() || f.settings.GSE.DGSQs == "on-congestion" {
		return
	}
	for _, t := range f.paths {
		f.eachCrossing(t, func(c crossing) { visit(loneFlow{t, c, min(c.in.Rate, c.out.Rate)}) })
	}
}

// slows reports whether memory holds a flow below the rate of its path. Only then is that rate looked for.
func (f fabric) slows(flow *loneFlow, trips float64) bool {
	if f.sustains(flow, trips) {
		return false
	}
	flow.rate = min(flow.rate, f.capacity(flow))
	return !f.sustains(flow, trips)
}

// capacity returns the rate between a flow's GSPs: if it is sprayed, the least that all links of one hop carry together.
func (f fabric) capacity(flow *loneFlow) units.Rate {
	if !gseMode(f.settings).PKTCs {
		return wiring.PathRate(f.nodes[flow.Src], flow.in, flow.Dst)
	}
	least := flow.rate
	for hop := map[uint32]bool{flow.in.Peer: true}; !hop[flow.out.Peer] && len(hop) > 0; {
		var sum units.Rate
		next := map[uint32]bool{}
		for id := range hop {
			n := f.nodes[id]
			for _, port := range n.Routes.Groups[n.Routes.GroupOf[flow.to]] {
				sum += n.Ports[port].Rate
				next[n.Ports[port].Peer] = true
			}
		}
		least, hop = min(least, sum), next
	}
	return least
}

// sustains reports whether a flow can have so many round trips of data asked for.
func (f fabric) sustains(flow *loneFlow, trips float64) bool {
	s, span, port := f.settings, f.spanOf(flow.crossing), uint16(flow.in.PeerPort)
	quantum := grant.Quantum(s, f.hardware)
	waiting := units.Bytes(trips*float64(grant.InRoundTrip(flow.rate, span, quantum))) - s.GSE.Push
	hasFeedback := gseMode(s).Scheduling == gse.InGSPWithFeedback
	isWrite := flow.Operation == device.Write || flow.Operation == device.Put
	if span.Links == 0 || waiting <= 0 || hasFeedback && isWrite && waiting <= grant.Ahead(s, f.hardware, flow.in.Rate, span) {
		return true // with feedback, the rest of a WRITE is asked for before it comes
	}
	if allotted, ok := f.allotment(flow.in.Peer); ok {
		return waiting <= allotted.DataLane(f.nodes[flow.in.Peer].Ports[port])
	}
	b := f.ingressBuffer(flow.crossing)
	if !b.TakeShared(waiting) {
		return false
	}
	room := b.PortThreshold(port, s.PFC.Alpha)
	switch {
	case hasFeedback && s.GSE.Waterline == 0:
		return waiting <= gse.Waterline(&s.GSE, quantum, waiting, room)
	case f.pauseAccounts() == 0:
		return waiting <= b.Threshold(s.Switch.Alpha)
	}
	return waiting <= room
}

func (f fabric) withIngressLimit(limit units.Bytes) fabric {
	if limit == f.settings.GSE.IngressLimit {
		return f
	}
	return f.with(func(s *device.Settings) { s.GSE.IngressLimit = limit })
}

// slowest returns, of the flows that memory holds back, the one with most data in a round trip.
func (f fabric) slowest() (worst loneFlow, found bool) {
	var most units.Bytes
	f.eachLoneFlow(func(flow loneFlow) {
		if !f.slows(&flow, 1) {
			return
		}
		if underWay := flow.rate.BytesIn(f.spanOf(flow.crossing).RoundTrip); underWay > most {
			worst, found, most = flow, true, underWay
		}
	})
	return worst, found
}

// leastFor raises a size until no flow is held back that the size can help.
func (f fabric) leastFor(size, most units.Bytes, with func(units.Bytes) fabric) units.Bytes {
	f.eachLoneFlow(func(flow loneFlow) {
		if !with(size).slows(&flow, adviceMargin) {
			return
		}
		for _, trips := range []float64{adviceMargin, 1} { // another limit may leave no room for the margin
			willDo := func(size units.Bytes) bool { return with(size).sustains(&flow, trips) }
			if willDo(size) {
				return
			}
			if least, ok := leastSize(size, most, willDo); ok {
				size = least
				return
			}
		}
	})
	return size
}

// bufferForGrants returns the present switch.buffer, or a larger one if that holds a flow back.
func (f fabric) bufferForGrants() units.Bytes {
	f = f.withIngressLimit(0)
	if _, found := f.slowest(); !found {
		return f.settings.Switch.Buffer
	}
	return f.leastFor(f.settings.Switch.Buffer, mostBuffer, f.withBuffer)
}

func (f fabric) checkBufferForGrants(p *problems, enough units.Bytes) {
	f = f.withIngressLimit(0)
	flow, found := f.slowest()
	if !found {
		return
	}
	if hopeless, found := f.withBuffer(enough).slowest(); found {
		p.warn("flow_control", "with any switch.buffer a host may hold too little for a flow %s to keep %v while it waits for grants; %s",
			f.describe(hopeless.Transfer), hopeless.rate, "use pfc with a pfc.threshold of 0, or fabric_scheduling nic")
		return
	}
	p.warn("switch.buffer", "%v is too small for a flow %s to keep %v while it waits %v for each grant; raise it to %v",
		f.settings.Switch.Buffer, f.describe(flow.Transfer), flow.rate, units.Round(f.spanOf(flow.crossing).RoundTrip), enough)
}

// checkIngressLimit finds a limit of the user's that holds back a flow for which the buffer is enough.
func (f fabric) checkIngressLimit(p *problems) {
	given := f.settings.GSE.IngressLimit
	if given == 0 {
		return
	}
	flow, found := f.slowest()
	if !found || !f.withIngressLimit(0).sustains(&flow, 1) {
		return
	}
	remedy := "set it to auto"
	enough := f.leastFor(given, mostIngressLimit, f.withIngressLimit)
	if _, stillSlow := f.withIngressLimit(enough).slowest(); !stillSlow {
		remedy += ", or to at least " + enough.String()
	}
	p.warn("gse.ingress_limit", "%v is too small for a flow %s to keep %v while it waits %v for each grant; %s",
		given, f.describe(flow.Transfer), flow.rate, units.Round(f.spanOf(flow.crossing).RoundTrip), remedy)
}

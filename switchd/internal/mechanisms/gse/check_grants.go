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
	mechanism.Transfer
	survey.Crossing
	rate units.Rate
}

// eachLoneFlow visits those that wait for grants in a switch that has switch.buffer.
func (f fabric) eachLoneFlow(visit func(loneFlow)) {
	if !modeOf(f.Settings).HasDGSQs() || f.GSE.DGSQs == "on-congestion" {
		return
	}
	for _, t := range f.Transfers {
		survey.EachCrossing(f.Configs, t, func(c survey.Crossing) {
			if f.Configs[c.In.Peer].OwnBuffer == 0 {
				visit(loneFlow{t, c, min(c.In.Rate, c.Out.Rate)})
			}
		})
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
	if !modeOf(f.Settings).PKTCs {
		return wiring.PathRate(f.Configs[flow.Src], flow.In, flow.Dst)
	}
	least := flow.rate
	for hop := map[uint32]bool{flow.In.Peer: true}; !hop[flow.Out.Peer] && len(hop) > 0; {
		var sum units.Rate
		next := map[uint32]bool{}
		for id := range hop {
			n := f.Configs[id]
			for _, port := range n.Routes.Groups[n.Routes.GroupOf[flow.To]] {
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
	s, span, port := f.Settings, f.spanOf(flow.Crossing), uint16(flow.In.PeerPort)
	quantum := grant.Quantum(s, f.Hardware)
	waiting := units.Bytes(trips*float64(grant.InRoundTrip(flow.rate, span, quantum))) - s.GSE.Push
	hasFeedback := modeOf(s).Scheduling == switchside.InGSPWithFeedback
	isWrite := flow.Operation == device.Write || flow.Operation == device.Put
	if span.Links == 0 || waiting <= 0 || hasFeedback && isWrite && waiting <= grant.Ahead(s, f.Hardware, flow.In.Rate, span) {
		return true // with feedback, the rest of a WRITE is asked for before it comes
	}
	if control := f.linkControl(); control != nil && control.DataLane != nil {
		return waiting <= control.DataLane(f.Scheme, f.Configs[flow.In.Peer].Ports, int(port))
	}
	b := f.ingressBuffer(flow.Crossing)
	if !b.TakeShared(waiting) {
		return false
	}
	room := buffer.PortThreshold(b, port, s.PFC.Alpha)
	switch {
	case hasFeedback && s.GSE.Waterline == 0:
		return waiting <= switchside.Waterline(&s.GSE, quantum, waiting, room)
	case !f.pauses():
		return waiting <= b.Threshold(s.Switch.Alpha)
	}
	return waiting <= room
}

func (f fabric) withIngressLimit(limit units.Bytes) fabric {
	if limit == f.GSE.IngressLimit {
		return f
	}
	return fabric{f.With(func(s *device.Settings) { s.GSE.IngressLimit = limit })}
}

// slowest returns, of the flows that memory holds back, the one with most data in a round trip.
func (f fabric) slowest() (worst loneFlow, found bool) {
	var most units.Bytes
	f.eachLoneFlow(func(flow loneFlow) {
		if !f.slows(&flow, 1) {
			return
		}
		if underWay := flow.rate.BytesIn(f.spanOf(flow.Crossing).RoundTrip); underWay > most {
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
		return f.Switch.Buffer
	}
	return f.leastFor(f.Switch.Buffer, advice.MostBuffer, f.withBuffer)
}

func (f fabric) checkBufferForGrants(p *mechanism.Problems, enough units.Bytes) {
	f = f.withIngressLimit(0)
	flow, found := f.slowest()
	if !found {
		return
	}
	if hopeless, found := f.withBuffer(enough).slowest(); found {
		p.Warn("flow_control", "with any switch.buffer a host may hold too little for a flow %s to keep %v while it waits for grants; %s",
			f.Describe(hopeless.Transfer), hopeless.rate, "use pfc with a pfc.threshold of 0, or fabric_scheduling nic")
		return
	}
	p.Warn("switch.buffer", "%v is too small for a flow %s to keep %v while it waits %v for each grant; raise it to %v",
		f.Switch.Buffer, f.Describe(flow.Transfer), flow.rate, units.Round(f.spanOf(flow.Crossing).RoundTrip), enough)
}

// checkIngressLimit finds a limit of the user's that holds back a flow for which the buffer is enough.
func (f fabric) checkIngressLimit(p *mechanism.Problems) {
	given := f.GSE.IngressLimit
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
	p.Warn("gse.ingress_limit", "%v is too small for a flow %s to keep %v while it waits %v for each grant; %s",
		given, f.Describe(flow.Transfer), flow.rate, units.Round(f.spanOf(flow.Crossing).RoundTrip), remedy)
}

// leastSize returns the least whole number of KB above from that will do, or false if even most does not.
func leastSize(from, most units.Bytes, willDo func(units.Bytes) bool) (units.Bytes, bool) {
	low, high := from/units.KB, most/units.KB
	if !willDo(high * units.KB) {
		return 0, false
	}
	for low+1 < high {
		if middle := (low + high) / 2; willDo(middle * units.KB) {
			high = middle
		} else {
			low = middle
		}
	}
	return high * units.KB, true
}

// grantTrip returns the idle time for which a transfer's data waits for a grant.
func (f fabric) grantTrip(t mechanism.Transfer) (trip units.Time) {
	if modeOf(f.Settings).HasDGSQs() {
		survey.EachCrossing(f.Configs, t, func(c survey.Crossing) { trip = max(trip, f.spanOf(c).RoundTrip) })
	}
	if modeOf(f.Settings).Scheduling == switchside.InNIC {
		trip = f.RoundTrip(t)
	}
	return trip
}

func (f fabric) checkGrantTimeout(p *mechanism.Problems) {
	given := f.GSE.GrantTimeout
	if given == 0 {
		return
	}
	if t, trip := advice.Longest(f.Fabric, f.grantTrip); given < trip {
		p.Warn("gse.grant_timeout",
			"%v is below a grant's round trip %s, %v, so requests are repeated and grants reclaimed while under way; %s",
			given, f.Describe(t), units.Round(trip), advice.TimerRemedy(trip, units.Second))
	}
}

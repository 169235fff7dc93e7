package nicside

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// grants runs the request and grant protocol from NIC to NIC. A DGSQ is then
// only an account: its packets wait, unmade, in the host's memory.
type grants struct {
	*feedback
	stats  *device.GSECounters
	terms  grant.Terms
	issuer *grant.Issuer
	rate   units.Rate

	dgsqs map[destination]*dgsq
	// all has the DGSQs in an order that repeats from run to run.
	all     []*dgsq
	sweeper *chassis.Timer
}

type dgsq struct {
	destination
	grant.Account
}

// EgressMemory returns the memory that a NIC takes its switch to have for it.
func EgressMemory(host *device.Config) units.Bytes {
	if len(host.Ports) == 0 {
		return 0
	}
	least := host.BufferSizeOf(host.Ports[0].Peer)
	for _, port := range host.Ports[1:] {
		least = min(least, host.BufferSizeOf(port.Peer))
	}
	return least / 8
}

// NewGrants returns an admission that sends what is granted, and grants the NIC's own links.
func NewGrants(n *nic.NIC) nic.Admission {
	g := &grants{feedback: newFeedback(n), stats: &n.Counters.GSE, dgsqs: map[destination]*dgsq{}}
	if len(n.Ports) == 0 {
		return g
	}
	g.rate = wiring.Slower(wiring.Rate(n.Config.Ports), n.Settings.NIC.Rate)
	g.terms, g.sweeper = grant.NewTerms(n.Chassis), n.NewTimer(g.sweep)
	g.issuer = grant.NewIssuer(n.Chassis, grant.Link{
		Port: &n.Ports[0], Rate: g.rate, SpanOf: func(f *frame.Frame) wiring.Span { return wiring.ToHost(n.Config, f.Src) },
		Memory: EgressMemory(n.Config), Arbiter: n.NewArbiter(n.Chassis), Send: n.SendControl,
	})
	return g
}

func (g *grants) Demand(now units.Time, dst uint32, priority uint8, more units.Bytes) {
	to := g.destinationOf(dst, priority)
	q := g.dgsqs[to]
	if q == nil {
		q = &dgsq{to, g.terms.NewAccount(now, g.rate, wiring.ToHost(g.nic.Config, dst))}
		g.dgsqs[to] = q
		g.all = append(g.all, q)
		g.stats.DGSQs++
		g.stats.DGSQsCreated++
		g.stats.PeakDGSQs = max(g.stats.PeakDGSQs, g.stats.DGSQs)
		g.sweeper.NoLaterThan(now + q.Timeout)
	}
	q.Offered += more
	g.ask(now, q, true)
}

func (g *grants) ask(now units.Time, q *dgsq, urgent bool) {
	if q.ShouldRequest(urgent) {
		g.request(now, q)
	}
}

func (g *grants) request(now units.Time, q *dgsq) {
	f := message.NewRequest(g.nic.Chassis, message.Way{Src: g.nic.ID, Dst: q.dst}, q.class)
	q.Request(now, f)
	g.stats.Requests++
	g.nic.SendControl(now, f)
}

func (g *grants) Admits(dst uint32, priority uint8, wire units.Bytes) bool {
	return g.dgsqs[g.destinationOf(dst, priority)].Open(wire) && g.feedback.Admits(dst, priority, wire)
}

func (g *grants) Sent(now units.Time, f *frame.Frame) {
	g.feedback.Sent(now, f)
	q := g.dgsqs[g.destinationOf(f.Dst, f.Priority)]
	if pushed := q.Spend(now, f, f.Wire()); pushed {
		g.stats.PushedPackets++
	}
	f.Encapsulate(g.nic.Header)
}

func (g *grants) Receive(now units.Time, f *frame.Frame) {
	f.GSE.SrcGSP = 0 // a multi-homed source has several, and one DGSQ
	if f.IsData() {
		g.issuer.Debit(now, units.Bytes(f.GSE.Placement.Overhead()))
		g.issuer.Arrived(now, f, g.destinationOf(f.Src, f.Priority).class)
		return
	}
	g.issuer.Debit(now, f.Wire())
	switch f.Kind {
	case frame.Request:
		g.issuer.Request(now, f)
	case frame.Grant:
		if q := g.dgsqs[destination{f.Src, message.Class(f)}]; q != nil {
			q.Grant(now, message.GrantOf(f))
			g.ask(now, q, false)
			g.nic.Resume(now, f.Src)
		}
	default:
		g.feedback.Receive(now, f)
	}
}

// sweep repeats unanswered requests, and frees the DGSQs that stand idle.
func (g *grants) sweep(now units.Time) {
	g.all = slices.DeleteFunc(g.all, func(q *dgsq) bool {
		if q.Overdue(now) {
			q.Repeat(now)
			g.stats.RepeatedRequests++
			g.request(now, q)
		}
		g.ask(now, q, true)
		if !q.Idle(now) {
			g.sweeper.NoLaterThan(now + q.Timeout/2)
			return false
		}
		delete(g.dgsqs, q.destination)
		g.stats.DGSQs--
		return true
	})
}

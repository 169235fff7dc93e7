package impact

import (
	"slices"
	"sort"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// grainPackets is how many full packets a host receives in a scale's grain.
const grainPackets = 16

// Meter follows what a run shows of its faults by itself: the frames that they destroy, and the hosts that resend or stand still.
type Meter struct {
	scale
	plan      *engine.Plan
	roundTrip units.Time
	now       units.Time
	losses    losses
	// hosts is by node.
	hosts    []hostTrouble
	messages messages
}

// hostTrouble has when a host sent packets again, when it received nothing, and its counts at the last step.
type hostTrouble struct {
	resent, starved []span
	goodput         units.Bytes
	retransmitted   int64
}

// NewMeter returns a meter of a run of plan, and of the faults that it has so far.
func NewMeter(plan *engine.Plan) *Meter {
	f := newFabric(plan)
	m := &Meter{plan: plan, roundTrip: f.roundTrip(), hosts: make([]hostTrouble, countHosts(plan))}
	m.steady = steadyTrips * m.roundTrip
	for id := range m.hosts {
		for _, port := range plan.Nodes[id].Ports {
			m.grain = max(m.grain, grainPackets*f.packetTime(port.Rate))
		}
	}
	m.losses = newLosses(plan, m.steady+f.settings.Switch.DetectionDelay)
	return m
}

// ReadFaults takes in that the plan's faults have changed, as those of a live lab do. They keep their order.
func (m *Meter) ReadFaults() { m.losses.listSuspects() }

// Observe takes in the step that ended now.
func (m *Meter) Observe(now units.Time, nodes []node.Status) {
	step := span{m.now, now}
	m.now = now
	m.losses.observe(step, nodes)
	for id := range m.hosts {
		host, is := &m.hosts[id], &nodes[id].NIC
		if is.RetransmittedPackets > host.retransmitted {
			host.resent = extended(host.resent, step)
		}
		if is.GoodputBytes == host.goodput {
			host.starved = extended(host.starved, step)
		}
		host.goodput, host.retransmitted = is.GoodputBytes, is.RetransmittedPackets
	}
	m.countMessages()
}

// underWay returns from when to when a flow was under way, which is empty if it was never posted.
func (m *Meter) underWay(e *results.Ending) span {
	switch {
	case e.Ended:
		return span{e.Start, e.End}
	case e.Waiting:
		return span{}
	default:
		return span{e.Start, m.now + m.roundTrip}
	}
}

// met reports whether a flow was under way while a fault was in force.
func (m *Meter) met(e *results.Ending, fault *engine.Fault) bool {
	killed := e.Failed && e.End == fault.At
	return killed || m.underWay(e).within(span{fault.At, min(fault.Until, m.now)}).length() > 0
}

// hurt reports whether a flow failed, resent or stood still from a fault's start on. Inside a server, only its hosts' faults count.
func (m *Meter) hurt(flow int, e *results.Ending, fault *engine.Fault) bool {
	f := &m.plan.Flows[flow]
	if f.InServer {
		strikes := func(host uint32) bool { return slices.Contains(fault.Nodes, int(host)) }
		if among(fault.Kind, node.NodeDown) {
			return strikes(f.Src) || strikes(f.Dst)
		}
		return among(fault.Kind, node.NodeFreeze) && strikes(f.Poster())
	}
	if !completed(*e) {
		return true
	}
	during := m.underWay(e)
	during.from = max(during.from, fault.At)
	return overlaps(m.hosts[f.Src].resent, during, 1) || overlaps(m.hosts[f.Dst].starved, during, m.steady)
}

// overlaps reports whether one of some ordered spans has at least so long in common with another.
func overlaps(spans []span, with span, least units.Time) bool {
	for i := sort.Search(len(spans), func(i int) bool { return spans[i].to > with.from }); i < len(spans) && spans[i].from < with.to; i++ {
		if spans[i].within(with).length() >= least {
			return true
		}
	}
	return false
}

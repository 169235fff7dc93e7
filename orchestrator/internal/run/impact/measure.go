package impact

import (
	"math"
	"slices"
	"sort"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// A level is a sample with what the surviving links, and the healthy fabric, allowed in it.
type level struct {
	span
	goodput, allowed, healthy float64
}

type meter struct {
	*judge
	levels []level
	// slack is a packet, by which any sample may be short.
	slack float64
}

// Measure returns what each fault cost, once the run is over.
func (w *Watch) Measure(endings []results.Ending) []results.FaultImpact {
	if len(w.Faults) == 0 {
		return nil
	}
	m := &meter{judge: w.newJudge(endings), slack: float64(w.settings.NIC.Payload)}
	m.findLevels()
	described, _ := results.Describe(w.Plan)
	impacts, open := make([]results.FaultImpact, len(w.Faults)), make([]span, len(w.Faults))
	for i, fault := range w.Faults {
		impacts[i] = results.FaultImpact{Fault: described.Faults[i], FramesLost: w.losses.frames[i], ShareBefore: 1, RecoveryNs: new(0.0)}
		if fault.At < w.now {
			open[i] = m.measure(fault, &impacts[i])
		}
	}
	for i := range open {
		for j := range open {
			impacts[i].Overlaps = impacts[i].Overlaps || i != j && open[i].within(open[j]).length() > 0
		}
	}
	return impacts
}

// underWay returns from when to when a flow was under way, which is empty if it was never posted.
func (m *meter) underWay(flow int) span {
	switch e := &m.endings[flow]; {
	case e.Ended:
		return span{e.Start, e.End}
	case e.Waiting:
		return span{}
	default:
		return span{e.Start, m.now + m.roundTrip}
	}
}

func (m *meter) findLevels() {
	for _, s := range m.samples {
		if s.to = min(s.to, m.now); s.length() > 0 {
			m.levels = append(m.levels, level{span: s.span, goodput: float64(s.goodput)})
		}
	}
	claims := make([][]claim, len(m.levels))
	for flow := range m.endings {
		// The first byte takes half a round trip to arrive, and so does the last acknowledgement.
		due := m.underWay(flow)
		due = span{due.from + m.roundTrip/2, due.to - m.roundTrip/2}
		for i := m.levelAt(due.from); i < len(m.levels) && due.within(m.levels[i].span).length() > 0; i++ {
			claims[i] = append(claims[i], claim{flow, due.within(m.levels[i].span)})
		}
	}
	a := newAllowance(m.fabric)
	for i := m.levelAt(m.edges[0] - m.steady()); i < len(m.levels); i++ {
		l := &m.levels[i]
		l.allowed, l.healthy = a.bytes(claims[i], l.from), a.bytes(claims[i], healthy)
		// Capacity that returns takes a round trip to show in goodput.
		if earlier := max(healthy, l.from-m.roundTrip); m.passed(earlier) != m.passed(l.from) {
			l.allowed = min(l.allowed, a.bytes(claims[i], earlier))
		}
	}
}

func (m *meter) levelAt(t units.Time) int {
	return sort.Search(len(m.levels), func(i int) bool { return m.levels[i].to > t })
}

func (m *meter) short(l level) bool { return l.goodput+m.slack < results.Recovered*l.allowed }

// recovery finds the first shortfall that begins within a span. It returns the
// last short sample before goodput held, or -1 if there was no shortfall.
func (m *meter) recovery(begins span) (last int, held bool) {
	last = -1
	for i := m.levelAt(begins.from); i < len(m.levels); i++ {
		l := m.levels[i]
		switch {
		case last < 0 && l.from >= begins.to:
			return last, true
		case m.short(l):
			last = i
		case last >= 0 && l.to-m.levels[last].to >= m.steady():
			return last, true
		}
	}
	// With nothing left to send, nothing more is allowed either.
	return last, last < 0 || !slices.ContainsFunc(m.endings, func(e results.Ending) bool { return !e.Ended && !e.Waiting })
}

// measure fills in a fault's figures, and returns the time for which it was open.
func (m *meter) measure(fault engine.Fault, impact *results.FaultImpact) span {
	inForce := span{fault.At, min(fault.Until, m.now)}
	last, held := m.recovery(span{fault.At, inForce.to + m.steady()})
	// The fault's end may bring a shortfall of its own, as more is then allowed,
	// or once the backlog that it left has drained.
	if held && fault.Until < m.now {
		again, heldAgain := m.recovery(span{fault.Until, fault.Until + 2*inForce.length() + m.steady()})
		last, held = max(last, again), heldAgain
	}
	felt, open := span{fault.At, inForce.to + m.roundTrip}, inForce
	if last >= 0 {
		l := m.levels[last]
		impact.RecoveryNs, impact.ResolutionNs = new((l.to - fault.At).Nanoseconds()), l.length().Nanoseconds()
		felt.to, open.to = l.to+m.steady(), max(open.to, l.to)
		impact.AtTheEnd = !slices.ContainsFunc(m.levels[last+1:], func(later level) bool { return later.allowed > 0 && later.from >= l.to+m.steady()/2 })
	}
	for flow := range m.endings {
		e := &m.endings[flow]
		if killed := e.Failed && e.End == fault.At; !killed && m.underWay(flow).within(inForce).length() <= 0 {
			continue
		}
		if m.hurt(flow, fault.At) {
			impact.FlowsHurt++
		}
		// A flow that is lost lowers the allowance, which is no recovery.
		if e.Failed || !e.Ended && m.cutOff(flow) {
			held = false
		}
	}
	if !held {
		impact.RecoveryNs, impact.ResolutionNs, impact.AtTheEnd, felt.to, open.to = nil, 0, false, m.now, m.now
	}
	impact.ShareBefore, impact.Dip = m.dip(felt)
	return open
}

// cutOff reports whether a flow that has not ended is left with no way.
func (m *meter) cutOff(flow int) bool {
	f := &m.Flows[flow]
	return !m.joins(f.Src, f.Dst, m.now) || m.wentDown(f.Src, m.underWay(flow)) != "" || m.wentDown(f.Dst, m.underWay(flow)) != ""
}

// dip compares goodput with what the healthy fabric would allow, so that flows
// which end are no dip, and with its share of that before the fault.
func (m *meter) dip(felt span) (before, dip float64) {
	var goodput, allowed float64
	for _, l := range m.levels[m.levelAt(felt.from-m.steady()):m.levelAt(felt.from)] {
		goodput, allowed = goodput+l.goodput, allowed+l.healthy
	}
	if before = 1; allowed > 0 {
		before = min(1, goodput/allowed)
	}
	// A sample with room for only a few packets says nothing.
	const fewestPackets = 4
	for _, l := range m.levels[m.levelAt(felt.from):] {
		if expected := before * l.healthy; l.from < felt.to && expected >= fewestPackets*m.slack {
			dip = max(dip, 1-l.goodput/expected)
		}
	}
	return rounded(before), rounded(dip)
}

func rounded(share float64) float64 { return math.Round(share*1e4) / 1e4 }

func (m *meter) hurt(flow int, since units.Time) bool {
	if e := &m.endings[flow]; !e.Ended || e.Failed {
		return true
	}
	during, f := m.underWay(flow), &m.Flows[flow]
	during.from = max(during.from, since)
	return overlaps(m.resent[f.Src], during, 1) || overlaps(m.starved[f.Dst], during, m.steady())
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

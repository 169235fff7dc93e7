package impact

import (
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
	"gselab/traffic"
)

// messages counts what faults did to those of sketched flows, as they end. Nothing else is kept of them.
type messages struct {
	// ended has those of the step under way.
	ended []traffic.Outcome
	hurt  map[faultAndFlow]int64
	// spared counts those that completed before a fault began, for the first faults, which begin at starts.
	spared [results.MostFaultsApart]map[int]int64
	starts []units.Time
}

type faultAndFlow struct{ fault, flow int }

// NoteEnd takes in a flow or message that has ended, before its step is observed.
func (m *Meter) NoteEnd(o traffic.Outcome) {
	if m.plan.Flows[o.Flow].Repeats > 0 {
		m.messages.ended = append(m.messages.ended, o)
	}
}

// Reorder takes in, between steps, that a live lab's flows have new IDs, which moved has by their old. It can no longer Measure.
func (m *Meter) Reorder(moved []int) {
	old := m.messages
	if old.hurt == nil {
		return
	}
	m.messages = messages{hurt: map[faultAndFlow]int64{}}
	for key, count := range old.hurt {
		m.messages.hurt[faultAndFlow{key.fault, moved[key.flow]}] = count
	}
}

func (m *Meter) countMessages() {
	counts := &m.messages
	if len(counts.ended) > 0 && counts.hurt == nil {
		counts.hurt = map[faultAndFlow]int64{}
		struck := Struck(m.plan.Faults, units.Never)
		for place, i := range struck[:min(len(struck), len(counts.spared))] {
			counts.starts, counts.spared[place] = append(counts.starts, m.plan.Faults[i].At), map[int]int64{}
		}
	}
	for _, o := range counts.ended {
		e := results.Ending{Start: o.Start, End: o.End, Ended: true, Failed: o.Failure != ""}
		for i := range m.plan.Faults {
			if f := &m.plan.Faults[i]; m.met(&e, f) && m.hurt(o.Flow, &e, f) {
				counts.hurt[faultAndFlow{i, o.Flow}]++
			}
		}
		for place, start := range counts.starts {
			if o.End <= start && !e.Failed {
				counts.spared[place][o.Flow]++
			}
		}
	}
	counts.ended = counts.ended[:0]
}

// hurtMessages counts those of a sketched flow that a fault hurt, with those that never ended.
func (m *Meter) hurtMessages(r *results.Record, fault, flow int) int64 {
	hurt := m.messages.hurt[faultAndFlow{fault, flow}]
	if f := &m.plan.Faults[fault]; !m.plan.Flows[flow].InServer && f.At < m.now && f.Until >= m.now {
		posted, completed, failed := r.MessagesOf(flow)
		hurt += posted - completed - failed
	}
	return hurt
}

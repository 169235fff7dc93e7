package trace

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// Negligible is the part of its time below which what a flow loses has no cause. Its bottleneck is then its narrowest link.
const Negligible = 0.02

// Outcome is where one flow's time went.
type Outcome struct {
	// Waits add up to its time, and UntilDelivered to the time until its last byte arrived. Both are zero unless it completed.
	Waits, UntilDelivered Waits
	// Bottleneck is that of the worst state, or of a flow that did not complete where it lost packets or last sent one.
	Bottleneck Bottleneck
	// Fault is nil unless one on its way can account for what it lost.
	Fault *Hit
	// Fitted is what had to be added to the waits that were seen, or taken from them, for them to add up.
	Fitted units.Time
	// Silence is the longest that it was idle before it sent a packet again.
	Silence units.Time
	// Traced is false for a flow that was never posted.
	Traced       bool
	CrossedSpine bool
}

// Result is what a tracer has found.
type Result struct {
	// Outcomes is indexed by flow.
	Outcomes []Outcome
	// Details has some flows, in order of ID.
	Details []*Detail
	// Signals has those that arrived, by where and when.
	Signals map[Arrival]Signal
	Pauses  map[Source]*PauseTotal
	// Repeated is by flow. Bursts has those of each stream in order of Until.
	Repeated map[int]*Repeated
	Bursts   map[Stream][]Burst
	// Ports is indexed by Port.
	Ports []PortResult
}

// PortResult is what a port did for flows.
type PortResult struct {
	// Uses is in order of Until.
	Uses                []Use
	Slowness            Slowness
	SlowReceiver, Lossy bool
	// Sprayed says that most of its load was of flows that sent a good part of their packets another way.
	Sprayed bool
}

// Finish ends the trace of a run that ended at this time.
func (t *Tracer) Finish(end units.Time) *Result {
	t.flush()
	var left []*flow
	for _, p := range t.underWay {
		left = append(left, p.flows...)
	}
	left = slices.DeleteFunc(left, func(f *flow) bool { return f.ended })
	slices.SortFunc(left, func(a, b *flow) int { return cmp.Or(a.ID-b.ID, a.place-b.place) })
	for _, f := range left {
		if f.ID != NoFlow {
			t.abandon(f, end)
		}
	}
	r := &Result{Outcomes: t.outcomes, Details: t.details.all(), Signals: t.signals, Pauses: t.sources}
	r.Repeated, r.Bursts = t.repeated, map[Stream][]Burst{}
	for stream, h := range t.histories {
		r.Bursts[stream] = h.bursts
	}
	for _, p := range t.ports {
		if p.blocked != 0 {
			t.blocked(p, end, 0)
		}
		slices.SortStableFunc(p.uses, func(a, b Use) int { return cmp.Compare(a.Until, b.Until) })
		r.Ports = append(r.Ports, PortResult{p.uses, p.slowness, p.slowReceiver, p.lossy, p.sprayed > 0})
	}
	return r
}

func (t *Tracer) complete(f *flow, now units.Time, reply *packet) {
	atNIC := now - t.nic.Latency
	whole, tail := f.lastByte(atNIC), f.acknowledgement(atNIC, reply)
	deliveredAt := min(whole.at, atNIC) + t.nic.Latency
	whole.follow(&tail)

	o := new(Outcome)
	o.Waits = fit(whole.waits, now-f.start, f.ideal)
	o.Fitted = now - f.start - f.ideal - whole.waits.Sum()
	o.UntilDelivered = without(o.Waits, &tail.waits, now-deliveredAt)
	o.Silence = min(max(whole.silence, tail.silence), o.Waits[results.Recovery])
	if lost := now - f.start - f.ideal; float64(lost) < Negligible*float64(now-f.start) {
		o.Bottleneck = t.describeHop(f, o.Waits.Worst(), f.narrowest(), now)
	} else {
		o.Bottleneck = t.bottleneckOf(f, o.Waits.Worst(), &whole, now)
		o.Fault = t.faultOn(f, lost, now)
	}
	if f.OfProgram {
		t.addToHistory(f, o, &whole, now)
	}
	t.end(f, o, now-f.start-o.Waits[results.Ideal], now)
}

// abandon ends a flow that has failed, or was under way when the run ended.
func (t *Tracer) abandon(f *flow, now units.Time) {
	t.end(f, &Outcome{Bottleneck: t.obstacleOf(f, now), Fault: t.faultOn(f, now-f.start, now)}, units.Never, now)
}

// usedShare is the part of a flow's packets that must take a port, for the flow to count among its users.
const usedShare = 4

// uses says that a flow counts among a port's users. Of a host's several links, each need have only its share of that part.
func (t *Tracer) uses(f *flow, h *hop) bool {
	ways := 1
	if h.port.fromHost || h.port.toHost {
		ways = max(1, len(f.senders))
	}
	return h.packets > 0 && int64(h.packets+h.trimmed)*usedShare*int64(ways) >= f.packets
}

func (t *Tracer) end(f *flow, o *Outcome, lost, now units.Time) {
	o.Traced = true
	for h := range f.hops.all {
		o.CrossedSpine = o.CrossedSpine || !h.port.fromHost && !h.port.toHost
		if int64(h.packets+h.trimmed)*usedShare > f.packets*(usedShare-1) {
			h.port.sprayed -= brief(h.busy)
		} else {
			h.port.sprayed += brief(h.busy)
		}
		if t.uses(f, h) {
			h.port.uses = append(h.port.uses, Use{Flow: f.ID, Hosts: Hosts{f.Src, f.Dst}, From: f.start, Until: h.until, Busy: h.busy})
			if f.Repeats > 0 {
				t.joinUses(h.port, now)
			}
		}
	}
	if f.Repeats > 0 {
		t.repeat(f, o, lost, now)
	} else {
		t.outcomes[f.ID] = *o
		t.details.offer(f, lost)
	}
	t.forget(f)
}

// fit makes waits add up to a flow's time, with the ideal that is worked out apart from them.
//
// What they lack is the time of headers, and of a way that is longer or slower than the best: it counts as queueing.
// They come to more where one packet waited while others went on. That is chiefly a packet that was lost or overtaken.
func fit(waits Waits, time, ideal units.Time) Waits {
	ideal = min(ideal, time)
	surplus := waits.Sum() - (time - ideal)
	for _, state := range [...]results.State{results.Recovery, results.Reordering} {
		part := min(max(0, surplus), waits[state])
		waits[state] -= part
		surplus -= part
	}
	if surplus > 0 {
		share := float64(time-ideal) / float64(waits.Sum())
		for state := range waits {
			waits[state] = units.Time(share * float64(waits[state]))
		}
		waits[waits.Worst()] += time - ideal - waits.Sum()
	}
	waits[results.Queueing] += time - ideal - waits.Sum()
	waits[results.Ideal] = ideal
	return waits
}

// without takes the last part of a flow's time off its waits. What that part did not wait was ideal.
func without(whole Waits, part *Waits, length units.Time) Waits {
	for state := range whole {
		taken := min(length, whole[state], part[state])
		whole[state] -= taken
		length -= taken
	}
	for state := range whole {
		taken := min(length, whole[state])
		whole[state] -= taken
		length -= taken
	}
	return whole
}

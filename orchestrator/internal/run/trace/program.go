package trace

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// A program may send any number of messages, so they are kept as sums over spans of time, which grow with the run.
// All pairs of hosts share a budget of spans.
const (
	spanBudget             = 1 << 17
	fewestSpans, mostSpans = 8, 1024
)

// Message is one of a program, with when it was under way. The Flow of a clear-to-send is NoFlow.
type Message struct {
	Outcome
	Flow        int
	From, Until units.Time
}

// Repeated is what the messages of a flow that stands for many came to. The flow's Outcome is that of one of them:
// the first that did not complete, which makes it Stuck, or else the one that lost the most.
type Repeated struct {
	// Sum is over those that Completed.
	Sum       Waits
	Completed int64
	// From and Until are of that one message.
	From, Until units.Time
	Stuck       bool
}

// Stream names the messages of a program from one host to another. The Group of all clear-to-send is NoFlow.
type Stream struct {
	Group int
	Hosts
}

// Burst is messages of a Stream that ended at about the same time.
type Burst struct {
	From, Until units.Time
	Sum         Waits
	// Worst is the one that the network held up the longest, with the bottleneck of that. It is nil if none was held up.
	Worst *Message
}

// history is the bursts of a stream, in order of Until. Each has the messages that ended within one span.
type history struct {
	bursts []Burst
	span   units.Time
}

// InNetwork returns the waits less the ideal and the sharing, which a host's own messages cause.
func (w *Waits) InNetwork() *Waits {
	network := *w
	network[results.Ideal], network[results.Sharing] = 0, 0
	return &network
}

func (m *Message) heldUp() units.Time {
	if m == nil {
		return 0
	}
	return m.Waits.InNetwork().Sum()
}

func (t *Tracer) spansEach() int {
	return min(max(spanBudget/max(1, len(t.histories)), fewestSpans), mostSpans)
}

// addToHistory takes in a message of a program that has completed, or a clear-to-send that has arrived.
func (t *Tracer) addToHistory(f *flow, o *Outcome, whole *trail, now units.Time) {
	key := Stream{f.Group, Hosts{f.Src, f.Dst}}
	h := t.histories[key]
	if h == nil {
		h = &history{span: 1}
		t.histories[key] = h
	}
	if n := len(h.bursts); n == 0 || h.bursts[n-1].Until/h.span != now/h.span {
		h.shorten(t.spansEach() - 1)
		h.bursts = append(h.bursts, Burst{From: f.start})
	}
	b := &h.bursts[len(h.bursts)-1]
	b.From, b.Until = min(b.From, f.start), now
	b.Sum.Add(&o.Waits)
	m := f.sinceFirstPacket(o, now)
	if m.heldUp() > b.Worst.heldUp() {
		own := *whole
		own.waits = m.Waits
		m.Bottleneck = t.bottleneckOf(f, m.Waits.InNetwork().Worst(), &own, now)
		b.Worst = new(m)
	}
}

// sinceFirstPacket leaves out a message's time behind earlier ones. Its links were not watched then, so they could not account for it.
func (f *flow) sinceFirstPacket(o *Outcome, now units.Time) Message {
	m := Message{Outcome: *o, Flow: f.ID, From: f.start, Until: now}
	if up := f.uplink(); up != nil {
		m.From = up.from
	}
	lost := o.Waits.Sum() - o.Waits[results.Ideal]
	if own := max(1, now-m.From-o.Waits[results.Ideal]); own < lost {
		m.Waits = o.Waits.Scaled(float64(own) / float64(lost))
		m.Waits[results.Ideal] = o.Waits[results.Ideal]
	}
	return m
}

// Scaled returns a part of each wait.
func (w *Waits) Scaled(factor float64) (part Waits) {
	for state, time := range w {
		part[state] = units.Time(factor * float64(time))
	}
	return part
}

// shorten doubles the span until there are at most so many bursts.
func (h *history) shorten(most int) {
	for len(h.bursts) > most {
		h.span *= 2
		kept := h.bursts[:1]
		for _, b := range h.bursts[1:] {
			if last := &kept[len(kept)-1]; last.Until/h.span == b.Until/h.span {
				last.join(&b)
			} else {
				kept = append(kept, b)
			}
		}
		clear(h.bursts[len(kept):])
		h.bursts = kept
	}
}

func (b *Burst) join(later *Burst) {
	b.From, b.Until = min(b.From, later.From), later.Until
	b.Sum.Add(&later.Sum)
	if later.Worst.heldUp() > b.Worst.heldUp() {
		b.Worst = later.Worst
	}
}

// repeat takes in the outcome of one message of a flow that stands for many.
func (t *Tracer) repeat(f *flow, o *Outcome, lost, now units.Time) {
	r, kept := t.repeated[f.ID], &t.outcomes[f.ID]
	if r == nil {
		r = new(Repeated)
		t.repeated[f.ID] = r
	}
	if lost != units.Never {
		r.Sum.Add(&o.Waits)
		r.Completed++
	}
	crossed := kept.CrossedSpine || o.CrossedSpine
	if !r.Stuck && lost >= kept.Waits.Sum()-kept.Waits[results.Ideal] {
		*kept, r.From, r.Until, r.Stuck = *o, f.start, now, lost == units.Never
	}
	kept.CrossedSpine = crossed
}

// joinUses makes one of the uses that a flow made of a port within one span, each time that their number has doubled.
func (t *Tracer) joinUses(p *port, now units.Time) {
	const fewest = 256
	if len(p.uses) < max(fewest, 2*t.joinedUses[p.id]) {
		return
	}
	span := max(1, now/units.Time(t.spansEach()))
	slices.SortStableFunc(p.uses, func(a, b Use) int { return cmp.Or(a.Flow-b.Flow, cmp.Compare(a.Until, b.Until)) })
	kept := p.uses[:1]
	for _, use := range p.uses[1:] {
		if last := &kept[len(kept)-1]; last.Flow == use.Flow && last.Until/span == use.Until/span {
			last.From, last.Until, last.Busy = min(last.From, use.From), use.Until, last.Busy+use.Busy
		} else {
			kept = append(kept, use)
		}
	}
	p.uses, t.joinedUses[p.id] = kept, len(kept)
}

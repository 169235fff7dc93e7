package trace

import (
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// NoFlow is the ID of a signal.
const NoFlow = -1

// Signal is a message by which one host told another that a flow had ended.
type Signal struct {
	From  uint32
	Start units.Time
	// Outcome is nil if it did not wait. Its Waits are until it arrived, and have no ideal.
	Outcome *Outcome
}

// Arrival is where and when a signal arrived.
type Arrival struct {
	Host uint32
	At   units.Time
}

func (t *Tracer) signalled(f *flow, now units.Time) {
	signal, whole := Signal{From: f.Src, Start: f.start}, f.lastByte(now)
	now += t.nic.Latency // when the application hears of it
	if lost := min(whole.waits.Sum(), now-f.start); lost > 0 {
		f.ideal = now - f.start - lost
		o := &Outcome{Waits: fit(whole.waits, now-f.start, f.ideal), Silence: whole.silence, Traced: true}
		o.Waits[results.Ideal] = 0
		o.Bottleneck, o.Fault = t.bottleneckOf(f, o.Waits.Worst(), &whole, now), t.faultOn(f, lost, now)
		signal.Outcome = o
	}
	if !f.OfProgram {
		t.signals[Arrival{f.Dst, now}] = signal
	} else if signal.Outcome != nil {
		t.addToHistory(f, signal.Outcome, &whole, now)
	}
	t.forget(f)
}

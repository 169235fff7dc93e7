package run

import (
	"errors"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

func TestHistoryHasTheCountersOfItsTimesAndThePeaksBetween(t *testing.T) {
	const hosts, burst = 2, 700 * units.Microsecond
	// The engine fails in mid-reading, and leaves its state alone only if it says that it does.
	for _, lasts := range []bool{false, true} {
		e := &scripted{step: func(from, to units.Time, state *engine.State) error {
			port := &state.Nodes[hosts].Ports[1]
			if state.Lasts = lasts; to > 3030*units.Microsecond {
				if !lasts {
					port.PausedTime = 0
				}
				return errors.New("the engine broke")
			}
			port.TxDataPackets++
			port.PausedTime, port.RecentPeakQueueBytes = to, 10
			if from <= burst && burst < to {
				port.RecentPeakQueueBytes = 777
			}
			return nil
		}}
		dir, plan := t.TempDir(), starPlan(hosts, units.Second)
		summary, err := Plan(t.Context(), e, plan, Options{Dir: dir})
		_, fabric := results.Describe(plan)
		history, readErr := results.ReadHistory(dir, &fabric)
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		var from units.Time
		for i, end := range history.Ends {
			peak := units.Bytes(10)
			if from <= burst && burst < end {
				peak = 777
			}
			if port := history.Readings[i][hosts].Ports[1]; port.PausedTime != end || port.RecentPeakQueueBytes != peak {
				t.Errorf("at %v: paused for %v with a peak of %v, want %v", end, port.PausedTime, port.RecentPeakQueueBytes, peak)
			}
			from = end
		}
		if from != 3030*units.Microsecond || summary.Counters["port.paused_ns"] != from.Nanoseconds() {
			t.Errorf("the history ends at %v, and the summary at %v ns", from, summary.Counters["port.paused_ns"])
		}
	}
}

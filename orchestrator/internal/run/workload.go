package run

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// workload tells what share of its work a run has done.
//
// Most work follows the bytes on the fabric. But a training step's operations and its messages inside servers
// follow the lab time, and most of its bytes come late.
type workload struct {
	offered units.Bytes
	stop    units.Time
	// byTime is the share of the work that is spread over length.
	byTime float64
	length units.Time
}

func workloadOf(record *results.Record) workload {
	plan := record.Plan
	w := workload{stop: plan.Stop, offered: offeredBy(plan)}
	if len(plan.Programs) > 0 {
		w.byTime = effort.Of(plan, plan.Nodes[0].Settings).OffFabric(plan.Fast)
		w.length = slices.Max(record.IdealProgramEnds)
	}
	return w
}

func offeredBy(plan *engine.Plan) (offered units.Bytes) {
	for id := range plan.Flows {
		if f := &plan.Flows[id]; !f.InServer {
			offered += f.Bytes()
		}
	}
	return offered
}

func (w *workload) done(now units.Time, received units.Bytes) float64 {
	share := func(part, whole int64) float64 { return min(1, float64(part)/float64(max(1, whole))) }
	done := (1-w.byTime)*share(int64(received), int64(w.offered)) + w.byTime*share(int64(now), int64(w.length))
	return max(done, share(int64(now), int64(w.stop)))
}

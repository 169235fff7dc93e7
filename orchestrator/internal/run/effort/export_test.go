package effort

import (
	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
)

// Counts is for the tests that make runs, which are outside the package because package run imports it.
func Counts(plan *engine.Plan, payload units.Bytes) (hops, flows int64) {
	w := workOf(plan, payload)
	return int64(w.hops), int64(w.messages + w.transfers)
}

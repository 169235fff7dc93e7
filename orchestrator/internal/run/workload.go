package run

import (
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/effort"
	"gselab/switchd/units"
)

// changesShare is about the part of a fast-forwarded program's time that goes to the packets round its changes.
// Those come with its operations, however few bytes they move.
const changesShare = 2.0 / 3

// workload tells what share of its work a run has done.
//
// Packets follow the bytes on the fabric, of which a training step sends most at its end. The rest follows the ranks' operations.
type workload struct {
	offered    units.Bytes
	operations int64
	stop       units.Time
	// exact and skipping are the parts of the work that follow the operations, if nothing is skipped and if much is.
	exact, skipping float64

	ended int64
	// bytesLeft, operationsLeft and left are shares, as of the last step.
	bytesLeft, operationsLeft, left float64
}

func workloadOf(plan *engine.Plan) workload {
	w := workload{stop: plan.Stop, bytesLeft: 1, operationsLeft: 1, left: 1}
	var ofPrograms units.Bytes
	for id := range plan.Flows {
		if f := &plan.Flows[id]; !f.InServer {
			w.offered += f.Bytes()
			if f.OfProgram {
				ofPrograms += f.Bytes()
			}
		}
	}
	for _, p := range plan.Programs {
		ranks := len(p.Hosts) * len(p.Hosts[0]) // each marks the end of a step as it does an operation's
		w.operations += (p.Demand().Operations + int64(ranks)) * int64(p.Steps)
	}
	if w.operations > 0 {
		w.exact = effort.Of(plan, plan.Nodes[0].Settings).OffFabric()
		w.skipping = max(w.exact, changesShare*shareOf(ofPrograms, w.offered))
	}
	return w
}

// done takes in each step.
func (w *workload) done(now units.Time, received units.Bytes, state *engine.State) float64 {
	for i := range state.Marks {
		if state.Marks[i].Ended {
			w.ended++
		}
	}
	weight := w.exact
	if skips := state.Skips; skips != nil {
		// A run that skips half of its bytes has the whole weight.
		weight += (w.skipping - w.exact) * shareOf(2*skips.Bytes, skips.AllBytes)
	}
	// Both ends of the step are weighed alike, so that a new weight changes the pace and never the share so far.
	before := weight*w.operationsLeft + (1-weight)*w.bytesLeft
	w.bytesLeft = min(w.bytesLeft, 1-shareOf(received, w.offered))
	// A long collective is under way before any of its operations ends.
	w.operationsLeft = min(w.bytesLeft, 1-shareOf(w.ended, w.operations))
	if before > 0 {
		w.left *= (weight*w.operationsLeft + (1-weight)*w.bytesLeft) / before
	}
	return max(1-w.left, shareOf(now, w.stop))
}

func shareOf[T ~int64](part, whole T) float64 { return min(1, float64(part)/float64(max(1, whole))) }

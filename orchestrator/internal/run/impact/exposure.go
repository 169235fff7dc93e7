package impact

import (
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
)

// exposure says which faults can stop a plan's traffic, where that depends on
// its flow control.
type exposure struct {
	settings *device.Settings
	// priorities is the mask of those that the flows and their acknowledgements use.
	priorities uint8
}

// exposureOf returns that of a plan.
func exposureOf(plan *engine.Plan) exposure {
	e := exposure{settings: plan.Nodes[0].Settings}
	if !e.settings.NIC.AcksWithData {
		e.priorities = 1 << frame.CNPPriority
	}
	for i := range plan.Flows {
		e.priorities |= 1 << plan.Flows[i].Priority
	}
	return e
}

// toStorm reports whether a host that refuses the priorities in held stops any of the traffic for as long as it does.
func (e exposure) toStorm(held uint8) bool {
	return switchd.Stopped(e.settings, held)&e.priorities != 0
}

// toEmptyBuffer reports whether any of the traffic needs a switch's shared memory. What travels on link credits has its own.
func (e exposure) toEmptyBuffer() bool {
	s := e.settings
	if slices.Contains([]string{"none", "pfc", "pause"}, s.FlowControl) || waitsForControlFrames(s) {
		return true
	}
	onCredits := switchd.Stopped(s, math.MaxUint8)
	return e.priorities&^onCredits != 0
}

// waitsForControlFrames reports whether data may need a request, a grant or a route to cross the switches first.
// Such frames travel outside the lanes, in shared memory.
func waitsForControlFrames(s *device.Settings) bool {
	return s.FabricScheduling != "none" || s.LoadBalancing == "source-route" ||
		s.CongestionControl == "rts-cts" || s.CongestionControl == "end-to-end-credit"
}

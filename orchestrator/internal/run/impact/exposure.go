package impact

import (
	"math"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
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
	// Requests, grants and routes travel outside the lanes, in shared memory.
	if scheme := mechanism.Resolve(s); !scheme.Has(mechanism.Credits) || scheme.Has(mechanism.WaitsForControl) {
		return true
	}
	onCredits := switchd.Stopped(s, math.MaxUint8)
	return e.priorities&^onCredits != 0
}

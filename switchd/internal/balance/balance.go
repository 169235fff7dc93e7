// Package balance has what load balancers share: their interface, the hash of a flow, and measures of a port's load.
package balance

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// Balancer picks the port for a frame.
type Balancer interface {
	// Pick returns one of live, the next hops to prefix, of which there are several.
	Pick(now units.Time, f *frame.Frame, prefix uint16, live []uint16) uint16
}

// Constructor builds a balancer.
type Constructor func(c *chassis.Chassis, routes *routing.Table) Balancer

package balance

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// ECMP hashes the 5-tuple, with a salt per switch so that tiers do not
// polarise. The hash is resilient: a failure moves only the flows that it hit.
type ECMP struct {
	routes *routing.Table
	salt   uint64
}

// NewECMP returns per-flow hashing.
func NewECMP(c *chassis.Chassis, routes *routing.Table) *ECMP {
	e := &ECMP{routes: routes, salt: c.Random("ecmp").Uint64()}
	chassis.KeepWarm(c, e)
	return e
}

// Pick implements Balancer.
func (e *ECMP) Pick(_ units.Time, f *frame.Frame, prefix uint16, live []uint16) uint16 {
	hash := e.Hash(f)
	configured := e.routes.Configured(prefix)
	port := choose(configured, uint32(hash))
	if len(live) == len(configured) || slices.Contains(live, port) {
		return port
	}
	return choose(live, uint32(hash>>32))
}

// Hash hashes f's 5-tuple. Protocol and destination port are the same in every frame.
func (e *ECMP) Hash(f *frame.Frame) uint64 {
	return chassis.Mix(e.salt ^ uint64(f.Src)<<40 ^ uint64(f.Dst)<<16 ^ uint64(f.SrcPort))
}

func choose(ports []uint16, hash uint32) uint16 {
	return ports[uint64(hash)*uint64(len(ports))>>32]
}

package st

import (
	"slices"

	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// region is persistent memory at a peer. It has no size, so the peer keeps no record of it.
type region struct {
	retry
	peer  uint32
	state regionState
}

type regionState uint8

const (
	unasked regionState = iota
	requested
	available
)

type regions struct {
	regionAt map[uint32]*region
	// acquiring has those that are requested, in an order that repeats from run to run.
	acquiring []*region
}

// Acquire implements nic.ScheduledAdmission.
func (g *scheduledTransfer) Acquire(now units.Time, peer uint32) bool {
	r := g.regionAt[peer]
	if r == nil {
		r = &region{peer: peer, retry: retry{timeout: g.timeout(peer)}}
		g.regionAt[peer] = r
	}
	if r.state == unasked {
		r.state, g.acquiring = requested, append(g.acquiring, r)
		r.progress(now)
		g.sweepSoon(now)
		g.askForRegion(now, r)
	}
	return r.state == available
}

// Forget implements nic.ScheduledAdmission.
func (g *scheduledTransfer) Forget(peer uint32) {
	if r := g.regionAt[peer]; r != nil && r.state == available {
		r.state = unasked
	}
}

func (g *scheduledTransfer) askForRegion(now units.Time, r *region) {
	g.nic.SendControl(now, g.message(opRequestMemoryRegion, lane{dst: r.peer}, r.repeats))
}

func (g *scheduledTransfer) takeRegion(now units.Time, peer uint32) {
	if r := g.regionAt[peer]; r != nil && r.state == requested {
		g.settle(r, available)
		g.stats.Regions++
		g.nic.Resume(now, peer)
	}
}

func (g *scheduledTransfer) settle(r *region, state regionState) {
	i := slices.Index(g.acquiring, r)
	r.state, g.acquiring = state, slices.Delete(g.acquiring, i, i+1)
}

func (g *scheduledTransfer) sweepRegions(now units.Time) {
	for _, r := range slices.Backward(g.acquiring) { // as settle removes from it
		switch {
		case !r.due(now):
		case r.hopeless(now, g.nic, r.peer):
			g.settle(r, unasked)
			nic.ConnectionsOf(g.nic).FailPersistent(now, r.peer, "retry limit exceeded: no answer to Request_Memory_Region")
		default:
			g.askForRegion(now, r)
		}
	}
}

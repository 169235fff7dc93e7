package grant

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/units"
)

// claim is an Issuer's record of one DGSQ.
type claim struct {
	key                    uint64
	path                   *path
	want, granted, arrived units.Bytes
	// activeAt is when the claim's silence starts to count.
	activeAt   units.Time
	way        message.Way
	priority   uint8
	generation uint8
	queued     bool
	// unreachable says that the source keeps asking and receives no grant.
	unreachable bool
}

// pending is what was granted and has not arrived. Pushed bytes arrive before their grant.
func (c *claim) pending() units.Bytes { return max(0, c.granted-c.arrived) }

func (c *claim) busy() bool { return c.want > min(c.granted, c.arrived) }

type claims struct {
	byKey  map[uint64]*claim
	recent *claim
	// all has the claims in an order that repeats from run to run.
	all   []*claim
	spare chassis.Spares[claim]
	// busy counts the claims that await a grant or its data.
	busy    int
	sweeper *chassis.Timer
}

func keyOf(f *frame.Frame, priority uint8) uint64 {
	return uint64(f.Src)<<32 | uint64(f.GSE.SrcGSP)<<8 | uint64(priority)
}

func (t *claims) find(key uint64) *claim {
	if t.recent == nil || t.recent.key != key {
		t.recent = t.byKey[key]
	}
	return t.recent
}

// claimFor returns the claim of f's DGSQ. A new one is of this generation, and starts its totals at from.
func (i *Issuer) claimFor(now units.Time, f *frame.Frame, priority, generation uint8, from uint32) *claim {
	key := keyOf(f, priority)
	if c := i.find(key); c != nil {
		return c
	}
	first := len(i.all) == 0 && i.spare.Empty()
	c := i.spare.Take()
	if first { // most links have one source at a time
		chassis.KeepWarm(i.chassis, c)
	}
	has := units.Bytes(from)
	*c = claim{
		key: key, way: message.WayOf(f), priority: priority, generation: generation,
		path: i.pathOf(f), want: has, granted: has, arrived: has, activeAt: now,
	}
	i.byKey[key] = c
	i.all = append(i.all, c)
	i.sweeper.NoLaterThan(now + c.path.timeout)
	return c
}

// sweep writes off grants that nothing came of, and forgets finished claims.
// It waits two timeouts, so that a source that still wants them can say so.
func (i *Issuer) sweep(now units.Time) {
	i.recent = nil
	i.all = slices.DeleteFunc(i.all, func(c *claim) bool {
		i.sweeper.NoLaterThan(now + c.path.timeout/2)
		if now < c.activeAt+2*c.path.timeout {
			return false
		}
		i.stats.ReclaimedBytes += c.pending()
		i.update(c, func() { c.arrived = max(c.arrived, c.granted) })
		if c.queued {
			return false
		}
		delete(i.byKey, c.key)
		i.spare.Keep(c)
		return true
	})
	i.issue(now)
}

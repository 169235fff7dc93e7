package switchside

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// dgsq is a dynamic global scheduling queue (3.3): one host's packets for one
// destination port and priority, waiting for grants.
type dgsq struct {
	key     dgsqKey
	frames  frame.Queue
	bytes   units.Bytes
	account grant.Account
	// host is the port of its source, whose memory it needs up to limit.
	host  *chassis.Port
	limit units.Bytes
	// heldUntil is the end of the backpressure that the DGSQ waits out.
	heldUntil units.Time
	throttle
}

type dgsqKey struct {
	src, dst   uint32
	gsp, class uint16
}

// dgsqTable makes DGSQs as they are needed, up to a limit, and frees idle ones.
// It keeps each host's share of the memory in step with its DGSQs.
type dgsqTable struct {
	settings *device.GSESettings
	byKey    map[dgsqKey]*dgsq
	// recent is indexed by port, and spares most packets the map.
	recent []*dgsq
	// all has the DGSQs in an order that repeats from run to run.
	all   []*dgsq
	spare chassis.Spares[dgsq]

	router  *router
	stats   *device.GSECounters
	terms   grant.Terms
	sweeper *chassis.Timer
	// review is called for each DGSQ at least twice in a grant timeout.
	review func(now units.Time, q *dgsq)
	// swept is called after idle DGSQs have been freed.
	swept func(now units.Time)
}

func newDGSQTable(r *router, review func(units.Time, *dgsq), swept func(units.Time)) *dgsqTable {
	sw := r.sw
	t := &dgsqTable{
		settings: &sw.Settings.GSE, byKey: map[dgsqKey]*dgsq{}, recent: make([]*dgsq, len(sw.Ports)),
		router: r, stats: &sw.Counters.GSE, terms: grant.NewTerms(sw.Chassis), review: review, swept: swept,
	}
	t.sweeper = sw.NewTimer(t.sweep)
	sw.Holds(t.countFrames)
	chassis.KeepWarm(sw.Chassis, t)
	chassis.KeepTableWarm(sw.Chassis, t.recent)
	t.limitHosts()
	return t
}

func (t *dgsqTable) keyOf(f *frame.Frame) dgsqKey {
	return dgsqKey{src: f.Src, dst: f.Dst, gsp: f.GSE.DstGSP, class: uint16(grant.Class(t.settings, f.Priority))}
}

// find returns a DGSQ of the host at a port, or nil.
func (t *dgsqTable) find(host *chassis.Port, key dgsqKey) *dgsq {
	recent := &t.recent[host.Index]
	if *recent == nil || (*recent).key != key {
		*recent = t.byKey[key]
	}
	return *recent
}

// create returns a new DGSQ, or nil if all that there may be are busy.
func (t *dgsqTable) create(now units.Time, key dgsqKey) *dgsq {
	if t.full() {
		t.free(func(q *dgsq) bool { return q.account.Settled() })
	}
	if t.full() {
		return nil
	}
	sw := t.router.sw
	host, span := t.router.portOfHost(key.src), grant.Between(sw.Config, key.gsp)
	q := t.blank()
	*q = dgsq{
		key: key, account: t.terms.NewAccount(now, host.Rate, span),
		host: host, limit: grant.IngressLimit(sw.Settings, sw.Hardware, host.Rate, span),
		throttle: throttle{horizon: Horizon(host.Port, span, t.terms.Quantum)},
	}
	buffer.RaiseCap(sw.Buffer, host.Index, q.limit)
	t.byKey[key] = q
	t.all = append(t.all, q)
	t.stats.DGSQs++
	t.stats.DGSQsCreated++
	t.stats.PeakDGSQs = max(t.stats.PeakDGSQs, t.stats.DGSQs)
	t.sweeper.NoLaterThan(now + q.account.Timeout)
	return q
}

// blank returns a spare DGSQ as it was left, or a new one.
func (t *dgsqTable) blank() *dgsq {
	if !t.spare.Empty() {
		return t.spare.Take()
	}
	q := new(dgsq)
	chassis.KeepWarm(t.router.sw.Chassis, q)
	chassis.KeepQueueWarm(t.router.sw.Chassis, &q.frames)
	return q
}

func (t *dgsqTable) full() bool { return len(t.all) >= t.settings.MaxDGSQs }

func (t *dgsqTable) sweep(now units.Time) {
	for _, q := range t.all {
		t.review(now, q)
	}
	t.free(func(q *dgsq) bool { return q.account.Idle(now) })
	for _, q := range t.all {
		t.sweeper.NoLaterThan(now + q.account.Timeout/2)
	}
	t.swept(now)
}

// free removes the DGSQs that are done with, which must be empty.
func (t *dgsqTable) free(done func(*dgsq) bool) {
	clear(t.recent)
	before := len(t.all)
	t.all = slices.DeleteFunc(t.all, func(q *dgsq) bool {
		if !done(q) {
			return false
		}
		delete(t.byKey, q.key)
		q.heldUntil = 0
		t.spare.Keep(q)
		t.stats.DGSQs--
		return true
	})
	if len(t.all) < before {
		t.limitHosts()
	}
}

// limitHosts gives each host the memory that its longest path in use needs. A host at its limit is paused, and nobody else is.
func (t *dgsqTable) limitHosts() {
	sw := t.router.sw
	for i := range sw.Ports {
		if port := &sw.Ports[i]; port.PeerRole == device.Host {
			buffer.Cap(sw.Buffer, port.Index, grant.IngressLimit(sw.Settings, sw.Hardware, port.Rate, wiring.Span{}))
		}
	}
	for _, q := range t.all {
		buffer.RaiseCap(sw.Buffer, q.host.Index, q.limit)
	}
}

func (t *dgsqTable) countFrames() (count int) {
	for _, q := range t.all {
		count += q.frames.Count()
	}
	return count
}

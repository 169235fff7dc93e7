package gse

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/grant"
	"gselab/switchd/units"
)

// onCongestion is the value of gse.dgsqs that makes a DGSQ only on feedback (2.2.1).
const onCongestion = "on-congestion"

// dgsqTable makes DGSQs as they are needed, up to a limit, and frees idle ones.
type dgsqTable struct {
	dgsqs map[dgsqKey]*dgsq
	// recentDGSQ is indexed by port, and spares most packets the map.
	recentDGSQ []*dgsq
	// allDGSQs has them in an order that repeats from run to run.
	allDGSQs   []*dgsq
	spareDGSQs chassis.Spares[dgsq]
	// overflow holds all arrivals while its first finds no DGSQ to be had. That
	// keeps their order, and lets the DGSQs in use drain so that one comes free.
	overflow      frame.Queue
	overflowBytes units.Bytes
	sweeper       *chassis.Timer
}

func (s *stage) startDGSQTable() {
	s.dgsqTable = dgsqTable{dgsqs: map[dgsqKey]*dgsq{}, recentDGSQ: make([]*dgsq, len(s.Ports)), sweeper: s.NewTimer(s.sweepDGSQs)}
	s.Table.OnChange(s.dropUnreachable)
	s.Holds(func() int {
		held := s.overflow.Count()
		for _, q := range s.allDGSQs {
			held += q.frames.Count()
		}
		return held
	})
}

func (s *stage) find(in *chassis.Port, key dgsqKey) *dgsq {
	recent := &s.recentDGSQ[in.Index]
	if *recent == nil || (*recent).key != key {
		*recent = s.dgsqs[key]
	}
	return *recent
}

// create returns a new DGSQ, or nil if all that there may be are busy.
func (s *stage) create(now units.Time, key dgsqKey) *dgsq {
	if len(s.allDGSQs) >= s.settings.MaxDGSQs {
		s.freeDGSQs(func(q *dgsq) bool { return q.account.Settled() })
		if len(s.allDGSQs) >= s.settings.MaxDGSQs {
			return nil
		}
	}
	q := s.spareDGSQs.Take()
	host, span := s.portOfHost(uint32(key.src)), grant.Between(s.Config, key.gsp)
	*q = dgsq{
		key: key, account: s.terms.NewAccount(now, host.Rate, span),
		host: host, limit: grant.IngressLimit(s.Settings, s.Hardware, host.Rate, span),
		throttle: throttle{horizon: Horizon(host.Port, span, s.terms.Quantum)},
	}
	s.Buffer.RaiseCap(host.Index, q.limit)
	s.dgsqs[key] = q
	s.allDGSQs = append(s.allDGSQs, q)
	s.stats.DGSQs++
	s.stats.DGSQsCreated++
	s.stats.PeakDGSQs = max(s.stats.PeakDGSQs, s.stats.DGSQs)
	s.sweeper.NoLaterThan(now + q.account.Timeout)
	return q
}

// portOfHost returns a host's first link to this GSP.
func (s *stage) portOfHost(host uint32) *chassis.Port {
	if entry := s.Directory.Hosts[host]; entry.Links == 0 && s.isLocal(entry.Prefix) {
		return &s.Ports[entry.Port]
	}
	for i := range s.Ports {
		if s.Ports[i].Peer == host {
			return &s.Ports[i]
		}
	}
	return &s.Ports[0] // a Linux host has sent from another's address
}

// awaitDGSQ takes an admitted packet that needs a new DGSQ, or is behind one that does.
func (s *stage) awaitDGSQ(now units.Time, f *frame.Frame) {
	first := s.overflow.Head() == nil
	s.overflow.Push(f)
	s.overflowBytes += units.Bytes(f.Size)
	if first {
		s.placeOverflow(now)
	}
	if s.overflow.Head() != nil {
		s.stats.OverflowPackets++
	}
}

// placeOverflow makes DGSQs for the waiting packets, oldest first, while there
// is room. Each then takes all the packets that waited for it, so that its turn
// is worth the round trip.
func (s *stage) placeOverflow(now units.Time) {
	first := s.overflow.Head()
	if first == nil || !s.placeable(now, s.keyOf(first)) {
		return
	}
	waiting, full := s.overflow, false
	s.overflow = frame.Queue{}
	for waiting.Head() != nil {
		f := waiting.Pop()
		key := s.keyOf(f)
		if full = full || !s.placeable(now, key); full && s.dgsqs[key] == nil {
			s.overflow.Push(f)
			continue
		}
		s.overflowBytes -= units.Bytes(f.Size)
		if q := s.dgsqs[key]; q != nil {
			s.push(now, q, f)
		} else {
			s.Discard(now, f, nil, device.DropNoRoute)
		}
	}
}

// placeable makes the DGSQ if it is missing, and reports whether its packets need wait no more.
func (s *stage) placeable(now units.Time, key dgsqKey) bool {
	return s.dgsqs[key] != nil || !s.reaches(key.gsp) || s.create(now, key) != nil
}

// sweepDGSQs repeats unanswered requests, and frees the DGSQs that stand idle.
func (s *stage) sweepDGSQs(now units.Time) {
	for _, q := range s.allDGSQs {
		if q.account.Overdue(now) {
			s.stats.RepeatedRequests++
			s.request(now, q)
		}
		s.renewThrottle(now, q)
	}
	s.freeDGSQs(func(q *dgsq) bool { return q.account.Idle(now) })
	for _, q := range s.allDGSQs {
		s.sweeper.NoLaterThan(now + q.account.Timeout/2)
	}
}

// dropUnreachable empties the DGSQs that no grant can reach, as they would
// otherwise keep their hosts paused for good.
func (s *stage) dropUnreachable(now units.Time) {
	s.freeDGSQs(func(q *dgsq) bool {
		if s.reaches(q.key.gsp) {
			return false
		}
		s.resize(q, -q.bytes)
		for q.frames.Head() != nil {
			s.Discard(now, q.frames.Pop(), nil, device.DropNoRoute)
		}
		return true
	})
	s.placeOverflow(now)
}

func (s *stage) freeDGSQs(done func(*dgsq) bool) {
	clear(s.recentDGSQ)
	before := len(s.allDGSQs)
	s.allDGSQs = slices.DeleteFunc(s.allDGSQs, func(q *dgsq) bool {
		if !done(q) {
			return false
		}
		delete(s.dgsqs, q.key)
		q.heldUntil = 0
		s.spareDGSQs.Keep(q)
		s.stats.DGSQs--
		return true
	})
	if len(s.allDGSQs) < before {
		s.limitHosts()
	}
}

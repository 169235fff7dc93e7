package gse

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/prefetch"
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

type dgsqKey struct{ src, dst, gsp, class uint16 }

type ingress struct {
	dgsqTable
	terms grant.Terms
	// heldDGSQs wait for holdTimer.
	heldDGSQs []*dgsq
	holdTimer *chassis.Timer
	// localGrants hands grants to this GSP's own DGSQs, once the issuer has returned.
	localGrants frame.Queue
	localTimer  *chassis.Timer
}

// ShareWithHost gives a host's port its claim on an idle GSP's memory.
func (m Mode) ShareWithHost(b *buffer.Buffer, port uint16) {
	b.Lend(port)
	if m.Scheduling == InGSPWithFeedback {
		b.Favour(port, feedbackShare)
	}
}

func (s *stage) startIngress() {
	for i := range s.Ports {
		if port := &s.Ports[i]; port.PeerRole == device.Host {
			s.ShareWithHost(s.Buffer, port.Index)
		}
	}
	s.terms = grant.NewTerms(s.Chassis)
	s.holdTimer = s.NewTimer(s.releaseHeld)
	s.localTimer = s.NewTimer(func(now units.Time) {
		for s.localGrants.Head() != nil {
			s.takeGrant(now, s.localGrants.Pop())
		}
	})
	s.Holds(s.localGrants.Count)
	s.startDGSQTable()
	s.limitHosts()
}

// limitHosts gives each host the memory that its longest path in use needs. A host at its limit is paused, and nobody else is.
func (s *stage) limitHosts() {
	for i := range s.Ports {
		if port := &s.Ports[i]; port.PeerRole == device.Host {
			s.Buffer.Cap(port.Index, grant.IngressLimit(s.Settings, s.Hardware, port.Rate, wiring.Span{}))
		}
	}
	for _, q := range s.allDGSQs {
		s.Buffer.RaiseCap(q.host.Index, q.limit)
	}
}

func (s *stage) keyOf(f *frame.Frame) dgsqKey {
	return dgsqKey{src: uint16(f.Src), dst: uint16(f.Dst), gsp: f.GSE.DstGSP, class: uint16(grant.Class(s.settings, f.Priority))}
}

// enqueue takes a packet from a host.
func (s *stage) enqueue(now units.Time, in *chassis.Port, f *frame.Frame) {
	q, queued := s.find(in, s.keyOf(f)), s.overflowBytes
	if q != nil {
		queued += q.bytes
	}
	switch {
	case !s.Admit(now, f, in, queued):
	case q != nil && s.overflow.Head() == nil:
		s.push(now, q, f)
	case s.settings.DGSQs == onCongestion && s.overflow.Head() == nil && !s.congested(now, f.GSE.DstGSP):
		s.stats.UngrantedPackets++
		s.launch(now, f)
	default:
		s.awaitDGSQ(now, f)
	}
}

// congested reports whether some way to a GSP is, here or by a GSF's word.
func (s *stage) congested(now units.Time, gsp uint16) bool {
	return slices.ContainsFunc(s.Table.Live(gsp), func(port uint16) bool { return s.clearAt(now, gsp, port) > now })
}

func (s *stage) push(now units.Time, q *dgsq, f *frame.Frame) {
	urgent := f.EndsMessage()
	if q.host.Index != f.In { // a host with several links to this GSP
		q.host = &s.Ports[f.In]
		s.Buffer.RaiseCap(f.In, q.limit)
	}
	if s.Scheduling == InGSPWithFeedback {
		s.foresee(q, f)
	}
	q.frames.Push(f)
	q.account.Offered += f.Wire()
	s.resize(q, units.Bytes(f.Size))
	s.serve(now, q, urgent)
	if s.Scheduling == InGSPWithFeedback {
		s.watchDepth(now, q)
	}
}

func (s *stage) resize(q *dgsq, by units.Bytes) {
	q.bytes += by
	s.stats.DGSQBytes += by
	s.stats.RecentPeakDGSQBytes = max(s.stats.RecentPeakDGSQBytes, s.stats.DGSQBytes)
}

// serve asks for more credit if it is time, and sends what the DGSQ may.
func (s *stage) serve(now units.Time, q *dgsq, urgent bool) {
	if q.account.ShouldRequest(urgent) {
		s.request(now, q)
	}
	for f := q.frames.Head(); f != nil && q.heldUntil == 0 && q.account.Open(f.Wire()); f = q.frames.Head() {
		if until := s.heldUntil(now, f); until > now {
			s.stats.HeldDGSQs++
			q.heldUntil = until
			s.heldDGSQs = append(s.heldDGSQs, q)
			s.holdTimer.NoLaterThan(until)
			return
		}
		if q.frames.Pop(); q.frames.Head() != nil {
			prefetch.Of(q.frames.Second())
		}
		s.resize(q, -units.Bytes(f.Size))
		if q.account.Spend(now, f, f.Wire()) {
			s.stats.PushedPackets++
		}
		s.launch(now, f)
	}
}

func (s *stage) releaseHeld(now units.Time) {
	// Serving may hold a DGSQ again, which appends it behind those looked at.
	count := len(s.heldDGSQs)
	for i := range count {
		switch q := s.heldDGSQs[i]; {
		case q.heldUntil > now:
			s.heldDGSQs = append(s.heldDGSQs, q)
			s.holdTimer.NoLaterThan(q.heldUntil)
		case q.heldUntil > 0:
			q.heldUntil = 0
			s.serve(now, q, false)
			s.drained(now, q, 0)
		}
	}
	s.heldDGSQs = slices.Delete(s.heldDGSQs, 0, count)
	s.placeOverflow(now)
}

func (s *stage) request(now units.Time, q *dgsq) {
	f := s.Control(frame.Request, uint32(q.key.dst), nil)
	f.Src, f.Opcode = uint32(q.key.src), uint8(q.key.class)
	f.GSE.SrcGSP, f.GSE.DstGSP = uint16(s.Prefix), q.key.gsp
	q.account.Request(now, f)
	s.stats.Requests++
	s.routeRequest(now, f)
}

// takeGrant ends a grant's way. One with BECN is no credit, but the egress's
// call for a DGSQ to be made.
func (s *stage) takeGrant(now units.Time, f *frame.Frame) {
	key := dgsqKey{src: uint16(f.Dst), dst: uint16(f.Src), gsp: f.GSE.SrcGSP, class: uint16(f.Opcode)}
	if q := s.find(s.portOfHost(f.Dst), key); q != nil {
		more := q.account.Grant(now, f)
		s.serve(now, q, false)
		s.drained(now, q, more)
	} else if f.Flags&frame.BECN != 0 && s.reaches(key.gsp) {
		s.create(now, key)
	}
	s.Consume(f)
	s.placeOverflow(now)
}

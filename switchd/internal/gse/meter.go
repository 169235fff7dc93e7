package gse

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/units"
)

// meterBurst is how many full grants a link that was idle passes at once.
const meterBurst = 2

// meter lets grants onto a link no faster than the link can bring their data
// back (3.3.2). Where the fabric is too narrow it is grants that queue, not
// data, and the issuers' windows then hold further grants back.
//
// The grant that has waited longest on its whole way goes first, so that a flow
// through two full links fares no worse than a flow through one.
type meter struct {
	grants frame.Queue
	// freeAt is when the link has carried all that was granted and sent on.
	freeAt units.Time
	// waiting is the link time of the queued grants.
	waiting units.Time
	burst   units.Time
	timer   *chassis.Timer
}

func (m *meter) charge(now, cost units.Time) { m.freeAt = max(m.freeAt, now-m.burst) + cost }

type meters struct {
	// meterOf is indexed by port, and nil if the switch does not meter.
	meterOf []meter
	// headerShare is the GSE header's part of a full frame, which grants do not count.
	headerShare float64
	grantPaths
}

func (s *stage) startMeters() {
	s.meters = meters{
		meterOf:     make([]meter, len(s.Ports)),
		headerShare: float64(s.Header.Overhead()) / float64(s.FullFrame(s.Settings)),
		grantPaths:  newGrantPaths(s.Chassis, s.Random("grant paths")),
	}
	for i := range s.Ports {
		s.meterOf[i].burst = s.Ports[i].TimeFor(meterBurst * grant.Quantum(s.Settings, s.Hardware))
	}
	s.KeepsWarm(prefetch.Slice(s.meterOf))
	s.KeepsWarm(prefetch.Slice(s.turns))
	s.OnCarrier(s.reclaimGrants)
	s.Holds(func() (held int) {
		for i := range s.meterOf {
			held += s.meterOf[i].grants.Count()
		}
		return held
	})
}

// routeGrant queues a grant at the meter of its next link, or ends its way.
func (s *stage) routeGrant(now units.Time, f *frame.Frame) {
	gsp := f.GSE.DstGSP
	var out *chassis.Port
	switch live := s.Table.Live(gsp); {
	case s.isLocal(gsp) && s.Scheduling != InNIC:
		s.takeGrant(now, f)
		return
	case s.meterOf == nil:
		s.Pass(now, s.towards(now, f), f)
		return
	case s.isLocal(gsp):
		out = s.towards(now, f)
	case len(live) > 0:
		var wait units.Time
		out, wait = s.chooseGrantPath(now, gsp, live)
		s.reportWait(now, f, wait)
	}
	if out == nil {
		s.Drop(f, nil, device.DropNoRoute)
		return
	}
	m := &s.meterOf[out.Index]
	f.At = now - duration(f.GSE.Seq)
	m.grants.PushInOrder(f)
	m.waiting += s.linkTime(out, f)
	s.passGrants(now, out)
}

func (s *stage) linkTime(port *chassis.Port, grant *frame.Frame) units.Time {
	return port.TimeFor(units.Bytes(float64(grant.Arg) * (1 + s.headerShare)))
}

func (s *stage) passGrants(now units.Time, out *chassis.Port) {
	m := &s.meterOf[out.Index]
	for m.grants.Head() != nil && m.freeAt <= now {
		f := m.grants.Pop()
		cost := s.linkTime(out, f)
		m.waiting -= cost
		m.charge(now, cost)
		f.GSE.Seq = nanoseconds(now - f.At)
		if now-f.At > reportedWait*s.grantTime { // the way is full, so its source gets no extra push
			f.GSE.PKTC = 0
		}
		s.Pass(now, out, f)
	}
	if m.grants.Head() == nil {
		return
	}
	if m.timer == nil {
		m.timer = s.NewTimer(func(now units.Time) { s.passGrants(now, out) })
		s.KeepsWarm(prefetch.Value(m.timer))
	}
	m.timer.NoLaterThan(m.freeAt)
}

// meterUngranted charges a link for a frame that used it without a grant.
func (s *stage) meterUngranted(now units.Time, in *chassis.Port, f *frame.Frame) {
	if s.meterOf != nil {
		s.meterOf[in.Index].charge(now, in.TimeFor(f.Wire()))
	}
}

// reclaimGrants gives the grants that waited for a failed link to the others (3.5).
func (s *stage) reclaimGrants(now units.Time, port *chassis.Port) {
	m := &s.meterOf[port.Index]
	stranded := m.grants
	m.grants, m.waiting = frame.Queue{}, 0
	for stranded.Head() != nil {
		s.stats.ReroutedGrants++
		s.routeGrant(now, stranded.Pop())
	}
}

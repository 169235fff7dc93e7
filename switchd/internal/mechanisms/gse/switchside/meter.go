package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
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
	// timer is made on demand.
	timer *chassis.Timer
	// inbound is the rate at which the link brings data, if a fault has made that differ from the port's own.
	inbound units.Rate
}

// timeFor returns how long the port's link takes to bring this many wire bytes.
func (m *meter) timeFor(port *chassis.Port, wire units.Bytes) units.Time {
	if m.inbound != 0 {
		return m.inbound.TimeFor(wire)
	}
	return port.TimeFor(wire)
}

func (m *meter) charge(now, cost units.Time) { m.freeAt = max(m.freeAt, now-m.burst) + cost }

// nextTurn returns when a grant that came now would go.
func (m *meter) nextTurn(now units.Time) units.Time { return max(m.freeAt, now) + m.waiting }

// meters passes grants on through the meters of a switch's links.
type meters struct {
	byPort []meter
	router *router
	// headerShare is the GSE header's part of a full frame, which grants do not count.
	headerShare float64
	paths       grantPaths
}

func newMeters(r *router, b *backpressure) *meters {
	sw := r.sw
	s := &meters{
		byPort: make([]meter, len(sw.Ports)), router: r,
		headerShare: float64(sw.Header.Overhead()) / float64(sw.FullFrame(sw.Settings)),
	}
	s.paths = newGrantPaths(sw.Chassis, s.byPort, b)
	for i := range sw.Ports {
		s.byPort[i].burst = sw.Ports[i].TimeFor(meterBurst * grant.Quantum(sw.Settings, sw.Hardware))
	}
	chassis.KeepWarm(sw.Chassis, s)
	chassis.KeepTableWarm(sw.Chassis, s.byPort)
	chassis.KeepTableWarm(sw.Chassis, s.paths.turns)
	sw.OnCarrier(s.reroute)
	sw.OnImpair(s.followRates)
	sw.Holds(s.countGrants)
	return s
}

func (s *meters) followRates(units.Time) {
	for i := range s.byPort {
		port := &s.router.sw.Ports[i]
		s.byPort[i].inbound = 0
		if rate := port.PeerRate(); rate != port.Rate {
			s.byPort[i].inbound = rate
		}
	}
}

// take queues a grant at the meter of its next link.
func (s *meters) take(now units.Time, f *frame.Frame) {
	sw, gsp := s.router.sw, f.GSE.DstGSP
	var out *chassis.Port
	if s.router.isLocal(gsp) {
		out = s.router.towards(now, f)
	} else if live := sw.Table.Live(gsp); len(live) > 0 {
		port, wait := s.paths.choose(now, gsp, live)
		s.paths.report(now, f, wait)
		out = &sw.Ports[port]
	}
	if out == nil {
		sw.Drop(f, nil, device.DropNoRoute)
		return
	}
	m := &s.byPort[out.Index]
	f.At = now - message.GrantOf(f).Waited.Time()
	if m.grants.Head() == nil && m.freeAt <= now {
		s.send(now, out, f, s.linkTime(out, f))
		return
	}
	m.grants.PushInOrder(f)
	m.waiting += s.linkTime(out, f)
	s.pass(now, out)
}

func (s *meters) linkTime(port *chassis.Port, grant *frame.Frame) units.Time {
	return s.byPort[port.Index].timeFor(port, units.Bytes(float64(message.Amount(grant))*(1+s.headerShare)))
}

// pass sends the grants whose turn has come.
func (s *meters) pass(now units.Time, out *chassis.Port) {
	m := &s.byPort[out.Index]
	for m.grants.Head() != nil && m.freeAt <= now {
		f := m.grants.Pop()
		cost := s.linkTime(out, f)
		m.waiting -= cost
		s.send(now, out, f, cost)
	}
	if m.grants.Head() == nil {
		return
	}
	if m.timer == nil {
		m.timer = s.router.sw.NewTimer(func(now units.Time) { s.pass(now, out) })
		chassis.KeepTimerWarm(s.router.sw.Chassis, m.timer)
		chassis.KeepQueueWarm(s.router.sw.Chassis, &m.grants)
	}
	m.timer.NoLaterThan(m.freeAt)
}

// send passes a grant on, and charges its link the time that its data will take.
func (s *meters) send(now units.Time, out *chassis.Port, f *frame.Frame, cost units.Time) {
	s.byPort[out.Index].charge(now, cost)
	waited := now - f.At
	message.GrantOf(f).Waited = message.InNanoseconds(waited)
	if waited > s.paths.longWait { // the way is full, so its source gets no extra push
		message.GrantOf(f).ExtraPush = 0
	}
	s.router.sw.Pass(now, out, f)
}

// chargeUngranted charges a link for a frame that used it without a grant.
func (s *meters) chargeUngranted(now units.Time, in *chassis.Port, f *frame.Frame) {
	m := &s.byPort[in.Index]
	m.charge(now, m.timeFor(in, f.Wire()))
}

// reroute gives the grants that waited for a failed link to the others (3.5).
func (s *meters) reroute(now units.Time, port *chassis.Port) {
	m := &s.byPort[port.Index]
	stranded := m.grants
	m.grants, m.waiting = frame.Queue{}, 0
	for stranded.Head() != nil {
		s.router.sw.Counters.GSE.ReroutedGrants++
		s.take(now, stranded.Pop())
	}
}

func (s *meters) countGrants() (count int) {
	for i := range s.byPort {
		count += s.byPort[i].grants.Count()
	}
	return count
}

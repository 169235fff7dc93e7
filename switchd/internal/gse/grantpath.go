package gse

import (
	"math/rand/v2"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/grant"
	"gselab/switchd/units"
)

// In times of one full grant on the link: how much longer than on the best
// path a grant will wait to keep its turn, and the wait that is reported back.
const (
	turnSlack    = 1
	reportedWait = 6
)

// grantPaths chooses a grant's way, and so its data's. Grants take the ways to
// a GSP in turn: if every pair of GSPs does so, all links of a symmetric fabric
// carry the same load. A way is passed over while its wait, here or further
// on, is clearly longer than another's.
type grantPaths struct {
	// turns is indexed by GSP.
	turns []uint16
	// grantsHeld has the waits that neighbours have reported, and grantsTold those reported to them.
	grantsHeld, grantsTold holds
	// grantTime is a full grant's time on the switch's fastest link.
	grantTime units.Time
}

func newGrantPaths(c *chassis.Chassis, random *rand.Rand) grantPaths {
	g := grantPaths{turns: make([]uint16, len(c.Directory.Prefixes)), grantTime: units.Never}
	for i := range g.turns {
		g.turns[i] = uint16(random.Uint32())
	}
	for i := range c.Ports {
		g.grantTime = min(g.grantTime, c.Ports[i].TimeFor(grant.Quantum(c.Settings, c.Hardware)))
	}
	return g
}

// chooseGrantPath returns the port for a grant, and the least wait of any, or one too short to report.
func (s *stage) chooseGrantPath(now units.Time, gsp uint16, live []uint16) (out *chassis.Port, least units.Time) {
	turn, slack := &s.turns[gsp], turnSlack*s.grantTime
	*turn = uint16((uint32(*turn) + 1) % uint32(len(live)))
	wait := s.grantWait(now, gsp, live[*turn])
	if least = wait; wait <= slack || len(live) == 1 {
		return &s.Ports[live[*turn]], least
	}
	for _, port := range live {
		least = min(least, s.grantWait(now, gsp, port))
	}
	for wait > least+slack {
		if *turn++; int(*turn) == len(live) {
			*turn = 0
		}
		wait = s.grantWait(now, gsp, live[*turn])
	}
	return &s.Ports[live[*turn]], least
}

func (s *stage) grantWait(now units.Time, gsp, port uint16) units.Time {
	m := &s.meterOf[port]
	return max(max(m.freeAt, now)+m.waiting, s.grantsHeld.until(now, gsp, port)) - now
}

// reportWait tells the switch that sent a grant how long grants for that GSP
// wait here, or how long their data would (3.4), so that it sends fewer this way.
func (s *stage) reportWait(now units.Time, f *frame.Frame, wait units.Time) {
	if f.In == chassis.NoPort {
		return
	}
	in := &s.Ports[f.In]
	if wait = max(wait, s.congestion(in)); wait > reportedWait*s.grantTime {
		s.notify(now, &s.grantsTold, in, aboutGrants, f.GSE.DstGSP, wait)
	}
}

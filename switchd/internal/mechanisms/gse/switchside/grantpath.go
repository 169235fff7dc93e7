package switchside

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/units"
)

// The slack and the long wait of grantPaths, in times of one full grant on the switch's fastest link.
const (
	slackGrants    = 1
	longWaitGrants = 6
)

// grantPaths chooses a grant's way, and so its data's. Grants take the ways to
// a GSP in turn: if every pair of GSPs does so, all links of a symmetric fabric
// carry the same load. A way is passed over while its wait, here or further
// on, is clearly longer than another's.
type grantPaths struct {
	// turns is indexed by GSP, and meters by port.
	turns  []uint16
	meters []meter
	// slack is how much longer than on the best way a grant will wait to keep its turn. A wait over longWait is reported back.
	slack, longWait units.Time
	backpressure    *backpressure
	notices         notices
}

func newGrantPaths(c *chassis.Chassis, meters []meter, b *backpressure) grantPaths {
	turns, random := make([]uint16, len(c.Directory.Prefixes)), c.Random("grant paths")
	for i := range turns {
		turns[i] = uint16(random.Uint32())
	}
	grantTime := units.Never
	for i := range c.Ports {
		grantTime = min(grantTime, c.Ports[i].TimeFor(grant.Quantum(c.Settings, c.Hardware)))
	}
	return grantPaths{
		turns: turns, meters: meters, slack: slackGrants * grantTime, longWait: longWaitGrants * grantTime, backpressure: b,
		notices: newNotices(c, message.AboutGrants, &c.Counters.GSE.Notices),
	}
}

// choose returns the port for a grant, and the least wait of any, or one too short to report.
func (p *grantPaths) choose(now units.Time, gsp uint16, live []uint16) (port uint16, least units.Time) {
	turn := &p.turns[gsp]
	if len(live) == 1 {
		*turn = 0
		return live[0], p.wait(now, gsp, live[0])
	}
	*turn = uint16((uint32(*turn) + 1) % uint32(len(live)))
	wait := p.wait(now, gsp, live[*turn])
	if wait <= p.slack {
		return live[*turn], wait
	}
	least = wait
	for _, port := range live {
		least = min(least, p.wait(now, gsp, port))
	}
	for wait > least+p.slack {
		*turn++
		if int(*turn) == len(live) {
			*turn = 0
		}
		wait = p.wait(now, gsp, live[*turn])
	}
	return live[*turn], least
}

func (p *grantPaths) wait(now units.Time, gsp, port uint16) units.Time {
	return max(p.meters[port].nextTurn(now), p.notices.received.until(now, gsp, port)) - now
}

// report tells the switch that sent a grant how long grants for that GSP
// wait here, or how long their data would (3.4), so that it sends fewer this way.
func (p *grantPaths) report(now units.Time, f *frame.Frame, wait units.Time) {
	if f.In == chassis.NoPort {
		return
	}
	in := &p.backpressure.ports[f.In]
	wait = max(wait, p.backpressure.congestion(in))
	if wait > p.longWait {
		p.notices.send(now, in, f.GSE.DstGSP, wait)
	}
}

package switchside

import (
	"math"
	"math/rand/v2"
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// pinnedPKTCs is how many PKTCs of one stream may be interleaved on one link.
const pinnedPKTCs = 16

// sprayer is the balancer that sprays PKTCs (3.2). The first packet of a PKTC
// picks a port and the rest follow. Of the ports with the most granted weight
// left (3.3.2), it takes those at the lowest congestion level, and one of them
// at random. Requests and acknowledgements carry running totals and need no
// order, so each takes any port.
type sprayer struct {
	// backpressure is set by the stage. A way that it holds is taken only if all are held (3.4).
	backpressure *backpressure

	chassis *chassis.Chassis
	routes  *routing.Table
	random  *rand.Rand
	hash    *balance.ECMP
	step    units.Time
	// slack is how near two weights must be to count as equal.
	slack units.Bytes
	pins  streams[[pinnedPKTCs]pin]
	// weights are the bytes granted along each way, less those sent. They have only the ports from firstPort on that offer a choice.
	weights   ways[units.Bytes]
	firstPort uint16
}

type pin struct {
	pktc uint16
	port uint16
	// charged is the port whose weight the PKTC uses up, also if it had to go another way.
	charged uint16
	valid   bool
}

// NewSprayer returns load balancing by PKTC.
func NewSprayer(c *chassis.Chassis, routes *routing.Table) balance.Balancer {
	settings := &c.Settings.GSE
	first, end := portsOfChoice(c)
	s := &sprayer{
		chassis: c, routes: routes, random: c.Random("pktc"), hash: balance.NewECMP(c, routes),
		step: settings.LevelStep, slack: settings.PKTCSize / 2,
		pins: streams[[pinnedPKTCs]pin]{chassis: c}, weights: newWays[units.Bytes](c, end-first), firstPort: uint16(first),
	}
	chassis.KeepWarm(c, s)
	// What was granted along the old paths says nothing about the new.
	routes.OnChange(func(units.Time) { s.weights.clear() })
	return s
}

// portsOfChoice returns the range of ports that are ever one of several next hops. In a Clos fabric those are the uplinks.
func portsOfChoice(c *chassis.Chassis) (first, end int) {
	if c.Managed { // GSOS may give other routes
		return 0, len(c.Ports)
	}
	first = len(c.Ports)
	for _, group := range c.Routes.Groups {
		if len(group) > 1 {
			first, end = min(first, int(slices.Min(group))), max(end, int(slices.Max(group))+1)
		}
	}
	return min(first, end), end
}

// granted records that a grant from a GSP came in by a port, and so that the
// devices beyond that port have set capacity aside for it.
func (s *sprayer) granted(gsp, port uint16, amount units.Bytes) {
	if cell := int(port - s.firstPort); cell < s.weights.ports && len(s.routes.Live(gsp)) > 1 { // else there is no Pick to spend it
		s.weights.to(gsp)[cell] += amount
	}
}

// Pick implements balance.Balancer.
func (s *sprayer) Pick(now units.Time, f *frame.Frame, prefix uint16, live []uint16) uint16 {
	if f.GSE.Placement == frame.NoHeader {
		return live[s.random.IntN(len(live))]
	}
	if f.GSE.PKTC == noPKTC {
		return s.hash.Pick(now, f, prefix, live)
	}
	weights, p := s.weights.to(prefix), s.pinOf(f)
	if !p.valid || p.pktc != f.GSE.PKTC || !slices.Contains(live, p.port) {
		charged := s.choose(now, weights, live)
		*p = pin{pktc: f.GSE.PKTC, port: s.avoidHeld(now, prefix, charged, live), charged: charged, valid: true}
	}
	// The floor keeps ungranted traffic from running up a debt without end.
	weight := &weights[p.charged-s.firstPort]
	*weight = max(-s.slack, *weight-f.Wire()+units.Bytes(f.GSE.Placement.Overhead()))
	return p.port
}

func (s *sprayer) pinOf(f *frame.Frame) *pin {
	in := f.In
	if s.chassis.Directory.Prefixes[f.GSE.SrcGSP].Node == s.chassis.ID {
		in = chassis.NoPort // at the ingress a PKTC is filled from many ports
	}
	key := uint64(f.GSE.SrcGSP)<<48 | uint64(f.GSE.DstGSP)<<32 | uint64(in)<<16 | uint64(f.Priority)
	return &s.pins.of(key)[f.GSE.PKTC%pinnedPKTCs]
}

func (s *sprayer) level(now units.Time, port uint16) int64 {
	return int64(s.chassis.Ports[port].Backlog(now) / s.step)
}

func (s *sprayer) choose(now units.Time, weights []units.Bytes, live []uint16) uint16 {
	heaviest := units.Bytes(math.MinInt64)
	for _, port := range live {
		heaviest = max(heaviest, weights[port-s.firstPort])
	}
	var best balance.Lowest
	for _, port := range live {
		if weights[port-s.firstPort] > heaviest-s.slack {
			best.Offer(port, s.level(now, port), s.random)
		}
	}
	return best.Port
}

// avoidHeld returns the chosen port unless it is held. Then it takes the free
// port at the lowest level, or with none free the one that is free first.
func (s *sprayer) avoidHeld(now units.Time, gsp, chosen uint16, live []uint16) uint16 {
	if s.backpressure.clearAt(now, gsp, chosen) <= now {
		return chosen
	}
	var best balance.Lowest
	for _, port := range live {
		score := s.level(now, port)
		if until := s.backpressure.clearAt(now, gsp, port); until > now {
			score = int64(units.Never + until)
		}
		best.Offer(port, score, s.random)
	}
	if best.Port != chosen {
		s.chassis.Counters.GSE.DivertedPKTCs++
	}
	return best.Port
}

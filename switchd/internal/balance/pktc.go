package balance

import (
	"math"
	"math/rand/v2"
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// pinnedPKTCs is how many PKTCs of one stream may be interleaved on one link.
const pinnedPKTCs = 16

// NoPKTC is the number of a packet that is in none, and is hashed.
const NoPKTC = 0

// PKTC sprays packet containers (GSE paper, 3.2). The first packet of a PKTC
// picks a port and the rest follow. Of the ports with the most granted weight
// left (3.3.2), it takes those at the lowest congestion level, and one of them
// at random. Requests and acknowledgements carry running totals and need no
// order, so each takes any port.
type PKTC struct {
	// ClearAt says until when a way is under backpressure (3.4). Such a way is
	// taken only if all are.
	ClearAt func(now units.Time, gsp, port uint16) units.Time

	chassis *chassis.Chassis
	routes  *routing.Table
	random  *rand.Rand
	hash    Balancer
	step    units.Time
	// slack is how near two weights must be to count as equal.
	slack units.Bytes
	pins  map[uint64]*[pinnedPKTCs]pin
	// targets is indexed by prefix.
	targets []target
}

// target is what is known of the ways to one GSP.
type target struct {
	// weights is indexed by port, and filled on demand: the bytes granted along that way, less those sent.
	weights []units.Bytes
	// The last stream's pins spare most packets the map.
	stream uint64
	pins   *[pinnedPKTCs]pin
}

type pin struct {
	pktc uint16
	port uint16
	// payer is the port whose weight the PKTC uses up, also if it had to go another way.
	payer uint16
	valid bool
}

// NewPKTC returns load balancing by PKTC.
func NewPKTC(c *chassis.Chassis, routes *routing.Table) Balancer {
	s, prefixes := c.Settings.GSE, len(c.Directory.Prefixes)
	b := &PKTC{
		chassis: c, routes: routes, random: c.Random("pktc"), hash: NewECMP(c, routes), step: s.LevelStep, slack: s.PKTCSize / 2,
		pins: map[uint64]*[pinnedPKTCs]pin{}, targets: make([]target, prefixes),
	}
	c.KeepsWarm(prefetch.Slice(b.targets))
	// What was granted along the old paths says nothing about the new.
	routes.OnChange(func(units.Time) { clear(b.targets) })
	return b
}

func (b *PKTC) weightsTo(gsp uint16) []units.Bytes {
	t := &b.targets[gsp]
	if t.weights == nil {
		t.weights = make([]units.Bytes, len(b.chassis.Ports))
	}
	return t.weights
}

// Granted records that a grant from a GSP came in by a port, and so that the
// devices beyond that port have set capacity aside for it.
func (b *PKTC) Granted(gsp, port uint16, amount units.Bytes) {
	if len(b.routes.Live(gsp)) > 1 { // else there is no Pick to spend it
		b.weightsTo(gsp)[port] += amount
	}
}

// Pick implements Balancer.
func (b *PKTC) Pick(now units.Time, f *frame.Frame, prefix uint16, live []uint16) uint16 {
	if f.GSE.Placement == frame.NoHeader {
		return live[b.random.IntN(len(live))]
	}
	if f.GSE.PKTC == NoPKTC {
		return b.hash.Pick(now, f, prefix, live)
	}
	weights, p := b.weightsTo(prefix), b.pinOf(&b.targets[prefix], f)
	if !p.valid || p.pktc != f.GSE.PKTC || !slices.Contains(live, p.port) {
		payer := b.choose(now, weights, live)
		*p = pin{pktc: f.GSE.PKTC, port: b.avoidHeld(now, prefix, payer, live), payer: payer, valid: true}
	}
	// The floor keeps ungranted traffic from running up a debt without end.
	weights[p.payer] = max(-b.slack, weights[p.payer]-f.Wire()+units.Bytes(f.GSE.Placement.Overhead()))
	return p.port
}

func (b *PKTC) pinOf(t *target, f *frame.Frame) *pin {
	in := f.In
	if b.chassis.Directory.Prefixes[f.GSE.SrcGSP].Node == b.chassis.ID {
		in = chassis.NoPort // at the ingress a PKTC is filled from many ports
	}
	key := uint64(f.GSE.SrcGSP)<<48 | uint64(f.GSE.DstGSP)<<32 | uint64(in)<<16 | uint64(f.Priority)
	if t.pins == nil || t.stream != key {
		if t.stream, t.pins = key, b.pins[key]; t.pins == nil {
			t.pins = new([pinnedPKTCs]pin)
			b.pins[key] = t.pins
		}
	}
	return &t.pins[f.GSE.PKTC%pinnedPKTCs]
}

func (b *PKTC) level(now units.Time, port uint16) int64 {
	return int64(b.chassis.Ports[port].Backlog(now) / b.step)
}

func (b *PKTC) choose(now units.Time, weights []units.Bytes, live []uint16) uint16 {
	heaviest := units.Bytes(math.MinInt64)
	for _, port := range live {
		heaviest = max(heaviest, weights[port])
	}
	var best Lowest
	for _, port := range live {
		if weights[port] > heaviest-b.slack {
			best.Offer(port, b.level(now, port), b.random)
		}
	}
	return best.Port
}

// avoidHeld returns the chosen port unless it is held. Then it takes the free
// port at the lowest level, or with none free the one that is free first.
func (b *PKTC) avoidHeld(now units.Time, gsp, chosen uint16, live []uint16) uint16 {
	if b.ClearAt(now, gsp, chosen) <= now {
		return chosen
	}
	var best Lowest
	for _, port := range live {
		score := b.level(now, port)
		if until := b.ClearAt(now, gsp, port); until > now {
			score = int64(units.Never + until)
		}
		best.Offer(port, score, b.random)
	}
	if best.Port != chosen {
		b.chassis.Counters.GSE.DivertedPKTCs++
	}
	return best.Port
}

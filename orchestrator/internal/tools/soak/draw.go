package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/units"
	"gselab/traffic"
)

const (
	mostTiers            = 4
	mostHosts            = 128
	mostOversubscription = 48
	shortestDelay        = 10 * units.Nanosecond
	longestDelay         = 400 * units.Microsecond
	defaultBuffer        = 32 * units.MiB
	smallestBuffer       = 20 * units.KB
	largestBuffer        = 16 * units.GiB
	longestStop          = 240 * units.Second
	// leastPoisson is enough bytes that some flow is all but sure to arrive.
	leastPoisson = units.MB
)

var gigabits = []units.Rate{1, 10, 25, 40, 50, 100, 200, 400, 800}

// A scale bounds a lab's hosts and data packets, and so the work of a run.
type scale struct {
	leastHosts, mostHosts     int
	leastPackets, mostPackets int
	// heavy labs have every host send at once, so that queues grow long.
	heavy bool
}

var (
	small  = scale{2, 24, 40, 2_500, false}
	medium = scale{8, mostHosts, 1_000, 8_000, false}
	heavy  = scale{24, mostHosts, 15_000, 100_000, true}
)

// A mix gives the shares of medium and heavy labs. The others are small.
type mix struct{ medium, heavy float64 }

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// between makes each decade as likely as the next.
func (d dice) between(least, most float64) float64 { return least * math.Pow(most/least, d.Float64()) }

func (d dice) count(least, most int) int { return int(d.between(float64(least), float64(most+1))) }

func (d dice) time(least, most units.Time) units.Time {
	return wholeNanoseconds(d.between(least.Seconds(), most.Seconds()))
}

// draw returns the healthy lab of a seed.
func draw(seed uint64, shares mix) sketch {
	d, size := dice{rand.New(rand.NewPCG(seed, 1))}, small
	if u := d.Float64(); u < shares.heavy {
		size = heavy
	} else if u < shares.heavy+shares.medium {
		size = medium
	}
	s := d.fabric(size)
	s.seed, s.keys = seed, drawKeys(seed)
	s.buffer = d.buffer(s)
	if d.chance(0.3) {
		s.payload = pick[units.Bytes](d, 256, 512, 1000, 1024, 2048)
	}
	packets, entries := d.count(size.leastPackets, size.mostPackets), pick(d, 1, 1, 1, 2, 3)
	for len(s.traffic) < entries {
		e := d.entry(s, packets/entries, size.heavy && len(s.traffic) == 0)
		if !e.readsFile() || !slices.ContainsFunc(s.traffic, entry.readsFile) {
			s.traffic = append(s.traffic, e)
		}
	}
	drawCluster(&s)
	s.stop = s.ampleTime()
	return s
}

func (d dice) fabric(size scale) sketch {
	depth, leastRatio := pick(d, 1, 2, 2, 2, 2, 3, 3, mostTiers), 1.0
	// Queues inside the fabric need several leaves, and less capacity between them than the hosts have.
	if size.heavy {
		depth = pick(d, 2, 2, 3, 3, mostTiers)
		leastRatio = pick(d, 1.0, 2, 4, 16)
	}
	// Only a slow link lets so few packets queue for longer than a NIC's retries last.
	narrow := size.heavy && d.chance(0.2)
	for {
		s := sketch{tiers: d.tiers(depth, size.heavy), gsos: d.chance(0.1)}
		if narrow {
			s.tiers[depth-1].rate = units.Gbps
		}
		if depth > 1 && d.chance(0.15) {
			s.rails = pick(d, 2, 4)
		}
		if depth > 1 && d.chance(0.1) {
			s.leavesPerHost = 2
		}
		if d.chance(0.15) {
			s.odd = cable{d.rate(), d.delay()}
		}
		hosts, ratio := s.hosts(), s.oversubscription()
		fits := size.leastHosts <= hosts && hosts <= size.mostHosts && leastRatio <= ratio && ratio <= mostOversubscription
		if fits && s.leaves()%(max(1, s.rails)*max(1, s.leavesPerHost)) == 0 {
			return s
		}
	}
}

func (d dice) rate() units.Rate { return pick(d, gigabits...) * units.Gbps }

// delay is mostly that of a cable within a hall.
func (d dice) delay() units.Time {
	if d.chance(0.8) {
		return d.time(100*units.Nanosecond, 3*units.Microsecond)
	}
	return pick(d, shortestDelay, d.time(shortestDelay, longestDelay), d.time(shortestDelay, longestDelay), longestDelay)
}

func (d dice) tiers(depth int, heavy bool) []tier {
	tiers, c := make([]tier, depth), cable{d.rate(), d.delay()}
	mixed := d.chance(0.6)
	for i := range tiers {
		if mixed && d.chance(0.6) {
			c.rate = d.rate()
		}
		if mixed && d.chance(0.4) {
			c.delay = d.delay()
		}
		tiers[i] = tier{down: d.count(1, 8), up: 1 + d.IntN(12/depth), parallel: 1, cable: c}
		if d.chance(0.15) {
			tiers[i].parallel = pick(d, 2, 2, 3, 4)
		}
	}
	tiers[0].down = d.count(1, 64)
	if heavy {
		tiers[0].down, tiers[0].up = d.count(4, 64), pick(d, 1, 2, 2, 3, 4, 6)
	}
	top := &tiers[depth-1]
	top.down, top.up = max(2, top.down), 0
	return tiers
}

// buffer lies between what the links of the neediest switch hold and far more. Validation refuses the smallest for some schemes.
func (d dice) buffer(s sketch) units.Bytes {
	holds := func(c cable) float64 { return 2*c.delay.Seconds()*float64(c.rate)/8 + 4*float64(frame.MaxPayload) }
	var need float64
	for i, t := range s.tiers {
		links := float64(t.down*t.parallel)*holds(t.cable) + holds(s.odd)
		if t.up > 0 {
			links += float64(t.up*s.tiers[i+1].parallel) * holds(s.tiers[i+1].cable)
		}
		need = max(need, links)
	}
	if 2*need < float64(defaultBuffer) && d.chance(0.4) {
		return 0
	}
	tight, roomy := need*d.between(0.9, 1.3), need*d.between(1.3, 8)
	bytes := pick(d, tight, tight, roomy, roomy, roomy+d.between(float64(8*units.MiB), float64(512*units.MiB)))
	return min(max(units.Bytes(bytes), smallestBuffer), largestBuffer) / units.KB * units.KB
}

func (d dice) entry(s sketch, packets int, heavy bool) entry {
	e := entry{
		name: fmt.Sprintf("t%d", len(s.traffic)), pattern: pick(d, traffic.Patterns()...),
		members: s.hosts(), first: d.IntN(mostHosts), second: d.IntN(mostHosts), repeat: 1, priority: frame.DataPriority,
	}
	if heavy {
		e.pattern = pick(d, "alltoall", "alltoall", "alltoall", "moe", "moe", "incast", "permutation")
	} else if d.chance(0.3) {
		e.members = d.count(2, s.hosts())
	}
	p := patterns[e.pattern]
	if p.repeatKey != "" && d.chance(0.25) {
		e.repeat = d.count(2, 4)
	}
	// A message costs about as much as two more packets.
	for e.members > 2 && 3*e.repeat*p.messages(e.members) > packets {
		e.members--
	}
	message := units.Bytes(packets) * s.packetSize() / units.Bytes(e.repeat*p.messages(e.members))
	if !heavy && d.chance(0.1) {
		message = units.Bytes(d.count(1, int(s.packetSize())))
	}
	e.size = max(1, message) * units.Bytes(p.pieces(e.members))
	if p.options != nil {
		e.options = p.options(d)
	}
	if e.pattern == "poisson" {
		e.size = max(e.size, leastPoisson/units.Bytes(e.members))
	}
	if d.chance(0.35) {
		e.operation = pick(d, operations(e.pattern)...)
	}
	if e.operation == "fetch-op" {
		e.size = 8
	}
	if d.chance(0.1) {
		e.priority = d.IntN(frame.Priorities)
	}
	if len(s.traffic) > 0 && d.chance(0.5) {
		e.at = d.time(units.Microsecond, 200*units.Microsecond)
	}
	return e
}

// operations are those that a pattern takes, beside write. The common ones stand twice.
func operations(pattern string) []string {
	switch pattern {
	case "training", "trace":
		return []string{""}
	case "multicast":
		return []string{"send", "put"}
	case "flow", "pingpong", "incast", "permutation":
		return []string{"send", "send", "read", "read", "put", "get", "fetch-op"}
	}
	return []string{"send", "send", "read", "read", "put", "get"}
}

func (s sketch) packets() (packets int) {
	for _, e := range s.traffic {
		packets += e.packets(s)
	}
	return packets
}

// ampleTime lets every packet in turn cross the slowest link at a hundredth of its rate, and then wait a round trip.
// So a flow that is unfinished by then is not merely slow.
func (s sketch) ampleTime() units.Time {
	slowest, roundTrip := s.tiers[0].rate, 4*s.odd.delay
	for _, t := range s.tiers {
		slowest, roundTrip = min(slowest, t.rate), roundTrip+4*t.delay
	}
	if s.odd.rate > 0 {
		slowest = min(slowest, s.odd.rate)
	}
	perPacket := 100*8*float64(s.packetSize())/float64(slowest) + roundTrip.Seconds()
	seconds := math.Ceil(1 + 2*float64(s.packets())*perPacket + 1000*roundTrip.Seconds())
	return units.Time(min(seconds, longestStop.Seconds())) * units.Second
}

package roce

import (
	"math/rand/v2"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// maxParts is the most queue pairs of one message: what its immediate data can count.
const maxParts = 1 << (32 - partsShift)

// striper deals a message's packets to queue pairs, and under nic.striping to the links of a host.
type striper struct {
	host   *nic.Host
	random *rand.Rand
	on     bool
	// plans has the stripes to each peer, for as long as the routes stand.
	plans map[uint32][]stripe
}

// stripe is a way from one link of this host to one of the peer's.
type stripe struct {
	links linkPair
	// mbps is what it carries when all stripes are busy, and so its share of a message.
	mbps int64
	// nextAt is when that rate allows another packet.
	nextAt units.Time
}

// linkPair numbers a link of this host and one of its peer. It is zero without striping.
type linkPair struct{ own, far uint16 }

// linkLoad is a link while stripes are planned. Rates are in Mb/s.
type linkLoad struct {
	// opposite sums the rates of the links that it may be paired with.
	rate, opposite int64
	// taken counts up to rate times opposite, which makes the two ends' totals equal.
	taken int64
}

func (l *linkLoad) left() int64 { return l.rate*l.opposite - l.taken }

func loadsOf(ports []device.Port) []linkLoad {
	loads := make([]linkLoad, len(ports))
	for i := range ports {
		loads[i].rate = max(1, int64(ports[i].Rate/units.Mbps))
	}
	return loads
}

// plan pairs the links that lead to a peer with the peer's links, in as few
// stripes as give each link, at both ends, a share in proportion to its rate.
func (s *striper) plan(peer uint32) (plan []stripe) {
	own, far := loadsOf(s.host.Config.Ports), loadsOf(s.host.Wiring[peer])
	var pairs []linkPair
	for i := range own {
		for j := range far {
			if pair := (linkPair{uint16(i), uint16(j)}); nic.Joins(s.host, pair.own, peer, pair.far) {
				own[i].opposite += far[j].rate
				far[j].opposite += own[i].rate
				pairs = append(pairs, pair)
			}
		}
	}
	for _, pair := range pairs {
		a, b := &own[pair.own], &far[pair.far]
		if load := min(a.left(), b.left()); load > 0 && len(plan) < maxParts {
			a.taken += load
			b.taken += load
			plan = append(plan, stripe{links: pair, mbps: max(1, load/max(a.opposite, b.opposite))})
		}
	}
	return plan
}

// stripesTo returns the stripes to a peer. Without striping, or a route, there is one.
func (s *striper) stripesTo(peer uint32) []stripe {
	if !s.on {
		return unstriped[:]
	}
	plan, known := s.plans[peer]
	if !known {
		plan = s.plan(peer)
		if len(plan) == 0 {
			plan = unstriped[:]
		}
		s.plans[peer] = plan
	}
	return plan
}

var unstriped = [...]stripe{{mbps: 1}}

// pace holds a stripe to its share. Taking equal turns, the stripes would all wait for the slowest.
func (s *striper) pace(now units.Time, q *sender, wire units.Bytes) {
	plan := s.stripesTo(q.peer)
	if len(plan) == 1 {
		return
	}
	links := s.linksOf(q)
	for i := range plan {
		if way, rate := &plan[i], units.Rate(plan[i].mbps)*units.Mbps; way.links == links && rate < q.port.Rate {
			gap := rate.TimeFor(wire)
			way.nextAt = max(way.nextAt, now-gap) + gap // it may make up for one packet's wait
			q.holdUntil(way.nextAt)
		}
	}
}

// deal appends a message's parts: each stripe's packets, dealt evenly to its queue pairs.
func (s *striper) deal(parts []part, m *device.Message, packets units.Bytes) []part {
	plan := s.stripesTo(m.Dst)
	var total, sum, rounding int64
	for _, way := range plan {
		total += way.mbps
	}
	// Rounding at random spreads short messages too. Those of a connection keep to one stripe, and so in order.
	if len(plan) > 1 && m.Connection == 0 {
		rounding = s.random.Int64N(total)
	} else if len(plan) > 1 {
		rounding = int64(chassis.Mix(uint64(m.Connection)<<32|uint64(s.host.ID)) % uint64(total))
	}
	var first units.Bytes
	for _, way := range plan {
		sum += way.mbps
		count := units.Bytes(int64(packets)/total*sum+(int64(packets)%total*sum+rounding)/total) - first
		pairs := min(units.Bytes(min(s.host.Settings.NIC.QueuePairs, maxParts/len(plan))), count)
		if m.Operation == device.Send {
			pairs = min(pairs, 1)
		}
		for i := range pairs {
			parts = append(parts, part{way.links, uint8(i), first + count*i/pairs, first + count*(i+1)/pairs})
		}
		first += count
	}
	return parts
}

// aim returns a source port near to the one given that names a pair of links.
func (s *striper) aim(sourcePort uint16, peer uint32, pair linkPair) uint16 {
	d, id := s.host.Directory, s.host.ID
	span := len(s.host.Ports) * routing.Links(d, peer)
	port := int(sourcePort)/span*span + int(pair.own)*routing.LinkWeight(d, id, peer) + int(pair.far)*routing.LinkWeight(d, peer, id)
	switch {
	case port < firstSourcePort:
		port += span
	case port >= firstSourcePort+sourcePorts:
		port -= span
	}
	return uint16(port)
}

func (s *striper) linksOf(q *sender) linkPair {
	d, id := s.host.Directory, s.host.ID
	return linkPair{routing.NamedLink(d, id, q.peer, q.sourcePort), routing.NamedLink(d, q.peer, id, q.sourcePort)}
}

package impact

import (
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// healthy is a time before every fault.
const healthy units.Time = -1

// A region is a set of nodes. What leaves it and what enters it are two cuts.
type region struct {
	// border has its ports that lead out.
	border []engine.End
	// host is set if the region is one host.
	host bool
}

// allowance shares the fabric's cuts among flows.
type allowance struct {
	*fabric
	regions []region
	// within lists the regions of each host.
	within [][]int
}

// newAllowance takes as regions each host, each edge switch with the hosts that
// have no other link, and each island that is left when the tiers above some tier are taken away.
func newAllowance(f *fabric) *allowance {
	a := &allowance{fabric: f, within: make([][]int, len(f.Nodes))}
	_, described := results.Describe(f.Plan)
	top := 0
	for _, n := range described.Nodes {
		top = max(top, n.Tier)
	}
	a.addIslands(func(_, _ uint32) bool { return false })
	alone := func(id uint32) bool { return f.Nodes[id].Role == device.Host && len(f.Nodes[id].Ports) == 1 }
	a.addIslands(func(x, y uint32) bool { return alone(x) || alone(y) })
	for tier := 1; tier < top; tier++ {
		a.addIslands(func(x, y uint32) bool { return max(described.Nodes[x].Tier, described.Nodes[y].Tier) <= tier })
	}
	return a
}

func (a *allowance) addIslands(joined func(x, y uint32) bool) {
	island := slices.Repeat([]int{-1}, len(a.Nodes))
	for host := range a.Nodes {
		if a.Nodes[host].Role != device.Host || island[host] >= 0 {
			continue
		}
		index, members := len(a.regions), []uint32{uint32(host)}
		island[host] = index
		for i := 0; i < len(members); i++ {
			for _, port := range a.Nodes[members[i]].Ports {
				if island[port.Peer] < 0 && joined(members[i], port.Peer) {
					island[port.Peer], members = index, append(members, port.Peer)
				}
			}
		}
		r := region{host: len(members) == 1}
		for _, id := range members {
			a.within[id] = append(a.within[id], index)
			for i, port := range a.Nodes[id].Ports {
				if island[port.Peer] != index && port.PeerRole != device.Controller {
					r.border = append(r.border, engine.End{Node: int(id), Port: i})
				}
			}
		}
		a.regions = append(a.regions, r)
	}
}

// capacity returns the message bytes a second that a cut carries. Cut 2i leaves region i, and 2i+1 enters it.
func (a *allowance) capacity(cut int, at units.Time) float64 {
	r, total := &a.regions[cut/2], 0.0
	for _, end := range r.border {
		if port := a.Nodes[end.Node].Ports[end.Port]; cut%2 == 0 {
			total += a.rate(uint32(end.Node), end.Port, at)
		} else {
			total += a.rate(port.Peer, port.PeerPort, at)
		}
	}
	if r.host && cut%2 == 1 && len(r.border) > 0 {
		total = min(total, a.intake(uint32(r.border[0].Node), at))
	}
	payload := float64(a.settings.NIC.Payload)
	return total / 8 * payload / (payload + packetOverhead)
}

// A claim is a flow for the part of a sample in which its bytes are due.
type claim struct {
	flow int
	span
}

// bytes returns the sum of the claims' max-min fair shares of the fabric as it is at a time.
func (a *allowance) bytes(claims []claim, at units.Time) float64 {
	var (
		demands []demand
		cuts    []int
		busy    []span
	)
	index := map[int]int{}
	for _, c := range claims {
		flow := &a.Flows[c.flow]
		if at != healthy && !a.joins(flow.Src, flow.Dst, at) {
			continue
		}
		d := demand{most: min(float64(flow.Size), a.capacity(2*a.within[flow.Src][0], at)*c.length().Seconds())}
		for i, from := range a.within[flow.Src] {
			to := a.within[flow.Dst][i]
			if from == to {
				continue
			}
			for _, cut := range [...]int{2 * from, 2*to + 1} {
				j, known := index[cut]
				if !known {
					j, index[cut], cuts, busy = len(cuts), len(cuts), append(cuts, cut), append(busy, c.span)
				}
				busy[j], d.cuts = span{min(busy[j].from, c.from), max(busy[j].to, c.to)}, append(d.cuts, j)
			}
		}
		demands = append(demands, d)
	}
	room := make([]float64, len(cuts))
	for j, cut := range cuts {
		room[j] = a.capacity(cut, at) * busy[j].length().Seconds()
	}
	return maxMin(demands, room)
}

type demand struct {
	most float64
	cuts []int
}

// maxMin raises all shares together, stops each at its demand or at a full cut, and returns their sum.
func maxMin(rising []demand, room []float64) (total float64) {
	// Cuts that fill at nearly the same level are settled in one round.
	const near = 1.001
	users, full := make([]float64, len(room)), make([]bool, len(room))
	for _, d := range rising {
		for _, cut := range d.cuts {
			users[cut]++
		}
	}
	for len(rising) > 0 {
		level := math.Inf(1)
		for cut := range room {
			if users[cut] > 0 {
				level = min(level, max(0, room[cut])/users[cut])
			}
		}
		sated := slices.ContainsFunc(rising, func(d demand) bool { return d.most <= level })
		for cut := range room {
			full[cut] = !sated && users[cut] > 0 && room[cut]/users[cut] <= level*near
		}
		rising = slices.DeleteFunc(rising, func(d demand) bool {
			if d.most > level && !slices.ContainsFunc(d.cuts, func(cut int) bool { return full[cut] }) {
				return false
			}
			share := min(d.most, level)
			total += share
			for _, cut := range d.cuts {
				room[cut], users[cut] = room[cut]-share, users[cut]-1
			}
			return true
		})
	}
	return total
}

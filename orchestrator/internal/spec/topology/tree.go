package topology

import (
	"fmt"
	"math"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

const maxTiers = 8

// Tier is one level of switches in a generalised fat tree. Its Bundle joins a
// switch to each node below it.
type Tier struct {
	Down   int `yaml:"down" min:"1" max:"65000" help:"Hosts, or switches of the tier below, that each switch is linked to."`
	Up     int `yaml:"up,omitempty" min:"1" max:"65000" help:"Switches of the tier above that each switch is linked to."`
	Bundle `yaml:",inline"`
}

// A tree is any shape but explicit links, with nothing left to inherit.
type tree struct {
	tiers                []Tier
	rails, homes, planes int
	// sites has a Count of one, and no borders, for a fabric in one place.
	sites Sites
}

func (s *Spec) buildTree(p *problems) *Graph {
	t := tree{rails: max(s.Rails, 1), homes: max(s.LeavesPerHost, 1), planes: max(s.Planes, 1)}
	switch k := s.FatTree; {
	case k > 0:
		p.refuseIf(k%2 != 0, "fat_tree", "a fat tree's switches have an even number of ports; use %d or %d", k-1, k+1)
		t.tiers = []Tier{{Down: k / 2, Up: k / 2}, {Down: k / 2, Up: k / 2}, {Down: k}}
	case len(s.Tiers) > 0:
		t.tiers = s.checkedTiers(p)
	default:
		t.tiers = s.countedTiers(p)
	}
	if p.fatal() {
		return nil
	}
	s.layCables(t.tiers, p)
	t.sites = s.resolveSites(t.tiers)
	if t.size().check(p, ""); p.fatal() {
		return nil
	}
	if t.checkHosts(p); p.fatal() {
		return nil
	}
	g := t.build()
	g.Rails = s.Rails
	return g
}

func (s *Spec) checkedTiers(p *problems) []Tier {
	if len(s.Tiers) > maxTiers {
		p.refuse("tiers", "there are %d tiers, and the most is %d; use fewer", len(s.Tiers), maxTiers)
		return nil
	}
	for i, tier := range s.Tiers {
		key, top := fmt.Sprint("tiers.", i), i == len(s.Tiers)-1
		p.refuseIf(tier.Down == 0, key+".down", "the tier has nothing below it; give down, the number of nodes under each of its switches")
		p.refuseIf(tier.Up == 0 && !top, key+".up", "the tier is not linked to the next; give up, the number of switches above each of its own")
		p.refuseIf(tier.Up > 0 && top, key+".up", "the top tier has nothing above it; remove up, or add a tier")
	}
	return slices.Clone(s.Tiers)
}

func (s *Spec) countedTiers(p *problems) []Tier {
	s.Pods, s.Leaves = max(s.Pods, 1), max(s.Leaves, 1)
	p.refuseIf(s.HostsPerLeaf == 0, "hosts_per_leaf", "there are no hosts; give hosts_per_leaf, fat_tree, tiers, links or file")
	p.refuseIf(s.Spines == 0 && (s.Leaves > 1 || s.Pods > 1 || s.Cores > 0), "spines",
		"without spines, the leaves cannot reach each other; give spines, or one leaf and no pods or cores")
	p.refuseIf(s.Pods > 1 && s.Cores == 0, "cores", "without cores, hosts in different pods cannot reach each other; give cores, a multiple of spines")
	tiers := []Tier{{Down: s.HostsPerLeaf, Up: s.Spines}}
	if s.Spines > 0 {
		p.refuseIf(s.Cores%s.Spines != 0, "cores", "%d cores cannot be shared equally by a pod's %d spines; use a multiple, such as %d",
			s.Cores, s.Spines, (s.Cores/s.Spines+1)*s.Spines)
		tiers = append(tiers, Tier{Down: s.Leaves, Up: s.Cores / s.Spines})
	}
	if s.Cores > 0 {
		tiers = append(tiers, Tier{Down: s.Pods})
	}
	return tiers
}

// layCables gives each tier what it inherits.
func (s *Spec) layCables(tiers []Tier, p *problems) {
	p.refuseIf(len(tiers) < 3 && s.CoreLink.given(), "core_link", "there are no links above the spines; add cores, or remove core_link")
	tiers[0].Bundle = tiers[0].or(s.Link)
	if len(tiers) == 1 {
		p.refuseIf(s.Oversubscription.given(), "oversubscription", "a single switch has no uplinks; add spines, or remove oversubscription")
		return
	}
	uplink := s.Uplink
	if s.Oversubscription.given() {
		down := float64(tiers[0].Down*tiers[0].Parallel) * float64(tiers[0].Rate)
		rate := math.Round(down / s.Oversubscription.value() / float64(tiers[0].Up*tiers[1].or(uplink).Parallel))
		p.refuseIf(rate < float64(slowestRate) || rate > float64(fastestRate), "oversubscription",
			"this needs uplinks outside %s to %s; change it, or the number of uplinks", slowestRate, fastestRate)
		uplink.Rate = units.Rate(rate)
	}
	tiers[1].Bundle = tiers[1].or(uplink)
	for i := 2; i < len(tiers); i++ {
		tiers[i].Bundle = tiers[i].or(s.CoreLink.or(uplink))
	}
}

// switches counts those of a tier in one plane: a group for each way down to it from the
// top, and in a group, one for each way up to it from a leaf.
func (t tree) switches(tier int) float64 {
	count := 1.0
	for _, below := range t.tiers[:tier] {
		count *= float64(below.Up)
	}
	for _, above := range t.tiers[tier+1:] {
		count *= float64(above.Down)
	}
	return count
}

// hosts counts those of one site.
func (t tree) hosts() float64 {
	return math.Ceil(t.switches(0) * float64(t.tiers[0].Down) / float64(t.homes))
}

// ports counts those of one switch of a tier.
func (t tree) ports(tier int) int {
	ports := t.tiers[tier].Down * t.tiers[tier].Parallel
	if up := t.tiers[tier].Up; up > 0 {
		ports += up * t.tiers[tier+1].Parallel
	} else {
		ports += t.sites.Borders * t.sites.Uplink.Parallel
	}
	return ports
}

func (t tree) size() size {
	planes := float64(t.planes)
	s := size{nodes: t.hosts(), leaves: planes * t.switches(0)}
	if links := t.planes * t.homes * t.tiers[0].Parallel; links > 1 {
		s.multiHomed, s.ports = t.hosts()*float64(1+links), float64(links)
	}
	for i, tier := range t.tiers {
		s.nodes += planes * t.switches(i)
		s.links += planes * t.switches(i) * float64(tier.Down*tier.Parallel)
		s.ports = max(s.ports, float64(t.ports(i)))
	}
	return t.sizeOfSites(s)
}

func (t tree) checkHosts(p *problems) {
	leaves, stripe := int(t.switches(0)), t.rails*t.homes
	key := "rails"
	if t.rails == 1 {
		key = "leaves_per_host"
	}
	p.refuseIf(leaves%stripe != 0, key, "each server is linked to %d leaves, and the fabric has %d; give it a multiple of %[1]d, such as %[3]d",
		stripe, leaves, (leaves/stripe+1)*stripe)
}

func tierPrefix(tier int) string {
	if named := []string{"leaf", "spine", "core"}; tier < len(named) {
		return named[tier]
	}
	return fmt.Sprintf("tier%d_", tier+1)
}

// build numbers each switch's ports downwards first, and each tier's switches site by site, and in a site plane by plane.
func (t tree) build() *Graph {
	size := t.size()
	g := newGraph(int(size.nodes), int(size.links))
	hosts := int(t.hosts())
	g.addNodes("h", t.sites.Count*hosts, device.Host)
	first := make([]int, len(t.tiers))
	for i := range t.tiers {
		first[i] = g.addNodes(tierPrefix(i), t.sites.Count*t.planes*int(t.switches(i)), device.Switch)
		for id := first[i]; id < len(g.Nodes); id++ {
			g.Nodes[id].Ports = make([]device.Port, 0, t.ports(i))
		}
	}
	tops := first[len(first)-1]
	for plane := range t.sites.Count * t.planes {
		t.connectPlane(g, plane/t.planes*hosts, first)
		for i := range first {
			first[i] += int(t.switches(i))
		}
	}
	if t.sites.Count > 1 {
		t.joinSites(g, tops)
	}
	return g
}

// connectPlane links a site's hosts to the plane that has this first switch in each tier, and its switches to each other.
func (t tree) connectPlane(g *Graph, firstHost int, first []int) {
	for host := range int(t.hosts()) {
		server, rail := host/t.rails, host%t.rails
		leaf := (server/t.tiers[0].Down*t.rails + rail) * t.homes
		for home := range t.homes {
			g.connect(firstHost+host, first[0]+leaf+home, t.tiers[0].Bundle)
		}
	}
	width := 1
	for i, above := range t.tiers[1:] {
		up := t.tiers[i].Up
		for n := range int(t.switches(i)) {
			group, place := n/width, n%width
			for j := range up {
				g.connect(first[i]+n, first[i+1]+(group/above.Down*width+place)*up+j, above.Bundle)
			}
		}
		width *= up
	}
}

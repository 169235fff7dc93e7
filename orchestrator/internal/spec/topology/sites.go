package topology

import (
	"cmp"
	"fmt"

	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	defaultSites   = 2
	defaultBorders = 2
	// defaultSiteDelay is that of 20 km of fibre.
	defaultSiteDelay    = 100 * units.Microsecond
	defaultBorderBuffer = 8 * units.GB
)

// Sites repeats a tree. Each top switch of a site is linked to all its borders, and border i to border i of every other site.
type Sites struct {
	Count   int         `yaml:"count,short" min:"2" max:"64" help:"Sites, each with the whole fabric that the other keys describe; 2 by default."`
	Borders int         `yaml:"borders" min:"1" max:"1024" help:"Border switches in each site; 2 by default."`
	Buffer  units.Bytes `yaml:"buffer" min:"16KiB" max:"1024GiB" help:"A border's packet memory under every scheme; 8GB by default."`
	Link    Bundle      `yaml:"link,omitempty" help:"Links between the sites' borders, with the keys of link. The delay is 100us by default."`
	Uplink  Bundle      `yaml:"uplink,omitempty" help:"Links from each top switch of a site to each of its borders, with the keys of link."`
}

// resolveSites fills in the defaults, and returns the sites with what their cables inherit. The tiers have their cables.
func (s *Spec) resolveSites(tiers []Tier) Sites {
	own := s.Sites
	if own == nil {
		return Sites{Count: 1}
	}
	own.Count = cmp.Or(own.Count, defaultSites)
	own.Borders = cmp.Or(own.Borders, defaultBorders)
	own.Buffer = cmp.Or(own.Buffer, defaultBorderBuffer)
	own.Link.Delay = cmp.Or(own.Link.Delay, defaultSiteDelay)
	below := s.Uplink.Cable
	if len(tiers) > 1 {
		below = tiers[len(tiers)-1].Cable
	}
	sites := *own
	sites.Uplink = own.Uplink.or(Bundle{Cable: below})
	sites.Link = own.Link.or(Bundle{Cable: sites.Uplink.Cable})
	return sites
}

// sizeOfSites returns the size of all the sites with their borders, from that of one without.
func (t tree) sizeOfSites(one size) size {
	count := float64(t.sites.Count)
	borders := count * float64(t.planes*t.sites.Borders)
	down := t.switches(len(t.tiers)-1) * float64(t.sites.Uplink.Parallel)
	across := (count - 1) * float64(t.sites.Link.Parallel)
	return size{
		nodes: count*one.nodes + borders, leaves: count * one.leaves, multiHomed: count * one.multiHomed,
		links: count*one.links + borders*(down+across/2), ports: max(one.ports, down+across),
	}
}

// joinSites adds the borders. Each plane has its own.
func (t tree) joinSites(g *Graph, firstTop int) {
	tops, borders := int(t.switches(len(t.tiers)-1)), t.sites.Borders
	inSite := t.planes * borders
	first := g.addNodes("border", t.sites.Count*inSite, device.Switch)
	for top := range first - firstTop {
		for i := range borders {
			g.connect(firstTop+top, first+top/tops*borders+i, t.sites.Uplink)
		}
	}
	for border := first; border < len(g.Nodes); border++ {
		g.setBuffer(border, t.sites.Buffer, "sites.buffer")
		for peer := border + inSite; peer < len(g.Nodes); peer += inSite {
			g.connect(border, peer, t.sites.Link)
		}
	}
	g.Sites = t.sites.Count
}

func (g *Graph) describeSites() []string {
	if g.Sites == 0 {
		return nil
	}
	tiers := g.tiers()
	var links int
	var rate units.Rate
	var delay units.Time
	for _, link := range g.Links {
		if port := g.Nodes[link.A.Node].Ports[link.A.Port]; tiers[link.A.Node] == tiers[link.B.Node] {
			links++
			rate += port.Rate
			delay = max(delay, port.Delay)
		}
	}
	return []string{fmt.Sprintf("%d sites of %s, joined by %s of %s in all, with a delay of up to %s",
		g.Sites, spelling.Count(g.Hosts/g.Sites, "host"), spelling.Count(links, "link"), rate, delay)}
}

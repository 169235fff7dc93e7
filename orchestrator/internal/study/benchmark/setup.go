package benchmark

import (
	"fmt"
	"slices"
	"strings"

	"gselab/switchd/config/spelling"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// describeSetup has what the draft needs to be the same, or to be stated, for two results to be compared.
func describeSetup(b *bench) []*Table {
	far := b.waysFrom(0)[0]
	if len(b.leaves) > 0 {
		last := b.leaves[len(b.leaves)-1]
		far = b.waysFrom(0)[last[len(last)-1]]
	}
	fabric := &Table{Name: "fabric", Title: "Fabric", Columns: []string{"Parameter", "Value"}}
	fabric.add("Topology", b.class())
	fabric.add("Accelerators", fmt.Sprintf("%d, %d per node", b.hosts, max(1, b.plan.Servers.Hosts, b.plan.Rails)))
	fabric.add("B_acc", spelling.Rate(float64(b.rate)))
	for _, line := range b.lab.DescribeTiers() {
		fabric.add("Layout", line)
	}
	fabric.add("Across a site", fmt.Sprintf("%s, %s", spelling.Count(far.hops, "link"), spelling.Count(far.paths, "equal-cost path")))
	if bisection := b.bisection(); bisection > 0 {
		fabric.add("Bisection bandwidth of a site", spelling.Rate(float64(bisection)))
	}

	schemes := &Table{Name: "schemes", Title: "Schemes", Columns: []string{"Scheme", "Transport", "LB strategy", "Buffer", "Mechanisms"}}
	for _, s := range b.schemes {
		var names []string
		for _, axis := range mechanism.Axes() {
			if name := *axis.In(s.Settings); name != "none" && name != axis.Default() {
				names = append(names, name)
			}
		}
		schemes.add(s.name, s.service(), s.strategy(), s.Switch.Buffer, strings.Join(names, " "))
	}
	return []*Table{fabric, schemes}
}

// class names the draft's reference topology.
func (f *fabric) class() string {
	tiers, sites := slices.Max(f.tiers), ""
	if f.plan.Sites > 1 {
		tiers--
		sites = fmt.Sprintf(" in each of %d sites, which the draft does not cover", f.plan.Sites)
	}
	switch {
	case f.plan.Rails > 1:
		return fmt.Sprintf("C (rail-optimized, host i on rail i mod %d)%s", f.plan.Rails, sites)
	case tiers == 2:
		return "A (2-tier Clos)" + sites
	case tiers == 3:
		return "B (3-tier Clos)" + sites
	}
	return "none of the draft's, with " + spelling.Count(tiers, "tier") + " of switches" + sites
}

// bisection is half of the least that any tier of a site can send up, as in a Clos fabric. It is zero without tiers.
func (f *fabric) bisection() units.Rate {
	sites := max(1, f.plan.Sites)
	top := slices.Max(f.tiers) - min(1, sites-1)
	if top < 2 {
		return 0
	}
	up := make([]units.Rate, top)
	for id, tier := range f.tiers {
		for _, port := range f.plan.Nodes[id].Ports {
			if tier >= 0 && tier < top && f.tiers[port.Peer] > tier {
				up[tier] += port.Rate
			}
		}
	}
	return slices.Min(up) / units.Rate(2*sites)
}

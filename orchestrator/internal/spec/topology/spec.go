package topology

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/switchd/device"
)

// Spec is a lab's topology section. It gives its shape in one of five ways:
// fat_tree, the counts, tiers, links or a file.
type Spec struct {
	FatTree      int    `yaml:"fat_tree,omitempty" min:"2" max:"65000" help:"A whole three-tier fat tree of switches with this even number of ports, in place of the counts."`
	Pods         int    `yaml:"pods,omitempty" min:"1" max:"65000" help:"Groups of leaves and spines, joined by the cores."`
	Leaves       int    `yaml:"leaves,omitempty" min:"1" max:"65000" help:"Edge switches (GSPs) per pod."`
	Spines       int    `yaml:"spines,omitempty" min:"0" max:"65000" help:"Second-tier switches (GSFs) per pod, each linked to all its leaves."`
	Cores        int    `yaml:"cores,omitempty" min:"0" max:"65000" help:"Third-tier switches (GSFs) in all. Spine j of each pod joins the j-th equal share of them."`
	HostsPerLeaf int    `yaml:"hosts_per_leaf,omitempty" min:"1" max:"65000" help:"Hosts on each leaf."`
	Tiers        []Tier `yaml:"tiers,omitempty" help:"A tree of any depth, from the leaves up, in place of the counts. A tier's cable keys describe its links down."`
	Links        []Link `yaml:"links,omitempty" help:"Every link by name, in place of the counts. Each may have its own cable keys."`
	File         string `yaml:"file,omitempty" help:"A topology file of ns-3 or htsim, in place of the counts."`
	// NVSwitchesForward reads SimAI's NVSwitches as switches of the fabric, as a gselab without servers did.
	NVSwitchesForward bool `yaml:"-"`

	Rails            int   `yaml:"rails,omitempty" min:"1" max:"4096" help:"Hosts in a server, each on the leaf of its own rail."`
	Planes           int   `yaml:"planes,omitempty" min:"1" max:"64" help:"Separate copies of the switches and their links. Each host is linked to every copy."`
	LeavesPerHost    int   `yaml:"leaves_per_host,omitempty" min:"1" max:"64" help:"Neighbouring leaves that share their hosts."`
	Oversubscription Ratio `yaml:"oversubscription,omitempty" help:"A leaf's capacity down to that up, such as 2 or 3:2. It sets the uplinks' rate."`

	Servers *Servers `yaml:"servers,omitempty" help:"Links between the GPUs of each server, such as NVLink. A host is then a GPU with its NIC."`
	Sites   *Sites   `yaml:"sites,omitempty" help:"Copies of the whole fabric, joined by long links between border switches."`

	Link      Bundle     `yaml:"link" help:"Every link, unless another key says otherwise."`
	Uplink    Bundle     `yaml:"uplink" help:"Links between switches, with the keys of link."`
	CoreLink  Bundle     `yaml:"core_link,omitempty" help:"Links above the spines, with the keys of link."`
	Overrides []Override `yaml:"overrides,omitempty" help:"Links whose cable keys differ from the rest, and switches with a buffer of their own."`
	GSOS      string     `yaml:"gsos,omitempty" help:"The switch to which the controller gsos0 is linked; true is the first of the top tier."`
}

// Problem is a reason why a Spec cannot be built, or else a warning. Key is a
// path such as links.3.rate, and empty if no one key is at fault.
type Problem struct {
	Key, Message string
	Warning      bool
}

type problems []Problem

func (p *problems) refuse(key, format string, args ...any) {
	*p = append(*p, Problem{Key: key, Message: fmt.Sprintf(format, args...)})
}

func (p *problems) refuseIf(wrong bool, key, format string, args ...any) {
	if wrong {
		p.refuse(key, format, args...)
	}
}

func (p *problems) warn(key, format string, args ...any) {
	*p = append(*p, Problem{Key: key, Message: fmt.Sprintf(format, args...), Warning: true})
}

func (p *problems) fatal() bool {
	return slices.ContainsFunc(*p, func(p Problem) bool { return !p.Warning })
}

// Build fills in the defaults of s, which then builds the same graph again. The
// graph is nil unless all the problems are warnings. Sizes are checked by
// arithmetic, before anything is made. file is the content of s.File.
func Build(s *Spec, file []byte) (*Graph, []Problem) {
	var p problems
	var g *Graph
	if s.checkOneShape(&p); p.fatal() {
		return nil, p
	}
	switch {
	case s.File != "":
		g = s.buildFile(file, &p)
	case len(s.Links) > 0:
		s.inheritCables(&p)
		g = s.buildLinks(&p)
	default:
		s.inheritCables(&p)
		g = s.buildTree(&p)
	}
	if g != nil {
		s.addServers(g, &p)
		s.addController(g, &p)
		s.applyOverrides(g, &p)
	}
	if p.fatal() {
		return nil, p
	}
	return g, p
}

func (s *Spec) checkOneShape(p *problems) {
	first := ""
	for _, shape := range []struct {
		key, words string
		given      bool
	}{
		{"", "the counts (pods, leaves, spines, cores, hosts_per_leaf)", s.Pods+s.Leaves+s.Spines+s.Cores+s.HostsPerLeaf > 0},
		{"fat_tree", "fat_tree", s.FatTree > 0},
		{"tiers", "tiers", len(s.Tiers) > 0},
		{"links", "links", len(s.Links) > 0},
		{"file", "file", s.File != ""},
	} {
		if shape.given {
			hint := ""
			if shape.key == "links" {
				hint = ", and list links that only differ from the rest under overrides"
			}
			p.refuseIf(first != "", shape.key, "this describes the whole fabric; give either it or %s%s", first, hint)
			first = cmp.Or(first, shape.words)
		}
	}
}

func (s *Spec) inheritCables(p *problems) {
	s.Link.Cable = s.Link.Cable.or(defaultCable)
	given := s.Uplink.Rate
	s.Uplink.Cable = s.Uplink.Cable.or(s.Link.Cable)
	if s.Oversubscription.given() {
		s.Uplink.Rate = 0
		p.refuseIf(given != 0 || len(s.Tiers) > 1 && s.Tiers[1].Rate != 0, "oversubscription",
			"this sets the rate of the uplinks, which is given too; remove one of the two")
	}
}

// Limits beside those of package device. Every switch and multi-homed host has
// a route to every destination.
const (
	maxLeaves       = 8192
	maxDestinations = 16_384
	maxLinks        = 600_000
)

// size has the counts that are limited, as floats because their products may overflow.
type size struct {
	nodes, leaves, links, ports float64
	// multiHomed counts the hosts with several links, and those links.
	multiHomed float64
}

func (s size) check(p *problems, key string) {
	for _, limit := range []struct {
		count, most float64
		of          string
	}{
		{s.nodes, device.MaxFabricNodes, "hosts and switches"},
		{s.leaves, maxLeaves, "leaves"},
		{s.links, maxLinks, "links"},
		{s.ports, device.MaxPorts, "ports on one node"},
		{s.leaves + s.multiHomed, maxDestinations, "destinations of routes (leaves, multi-homed hosts and their links)"},
	} {
		if limit.count > limit.most {
			p.refuse(key, "this makes %.15g %s, and the most is %.0f; use a smaller fabric", limit.count, limit.of, limit.most)
			return
		}
	}
}

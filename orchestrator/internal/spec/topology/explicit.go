package topology

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
)

// Link is an entry of an explicit topology. It inherits from Spec.Link if one
// end is a host, and otherwise from Spec.Uplink.
type Link struct {
	Name   string `yaml:"link,short" help:"The two ends, as in h0-leaf0. Hosts are h0 and up; any other name is a switch."`
	Bundle `yaml:",inline"`
}

// Names become those of files and label values, so they have nothing to escape.
var (
	nodeName       = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,31}$`)
	hostName       = regexp.MustCompile(`^[Hh][0-9]+$`)
	controllerName = regexp.MustCompile(`(?i)^gsos[0-9]*$`)
)

// wiring is a list of links, read but not yet built.
type wiring struct {
	ends    [][2]string
	bundles []Bundle
	// nodes has every name that the links mention.
	nodes map[string]*mention
}

type mention struct {
	// key is that of the first link that names the node.
	key               string
	ports, neighbours int
	host, leaf        bool
}

func linkKey(entry int) string { return fmt.Sprintf("links.%d.link", entry) }

func (s *Spec) buildLinks(p *problems) *Graph {
	s.refuseShaping(p, "links")
	w := s.readLinks(p)
	if p.fatal() {
		return nil
	}
	return w.build(p)
}

func (s *Spec) refuseShaping(p *problems, instead string) {
	const unused = "this shapes a generated topology; remove it, and say the same in %s"
	p.refuseIf(s.Rails > 0, "rails", unused, instead)
	p.refuseIf(s.Sites != nil, "sites", unused, instead)
	p.refuseIf(s.Planes > 0, "planes", unused, instead)
	p.refuseIf(s.LeavesPerHost > 0, "leaves_per_host", unused, instead)
	p.refuseIf(s.Oversubscription.given(), "oversubscription", unused, instead)
	p.refuseIf(s.CoreLink.given(), "core_link", unused, instead)
}

func (w *wiring) build(p *problems) *Graph {
	hosts, switches := w.hosts(p), w.switches()
	if w.size().check(p, "links"); p.fatal() {
		return nil
	}
	g := newGraph(len(w.nodes), 0)
	g.addNodes("h", hosts, device.Host)
	for _, name := range switches {
		g.addNode(name, device.Switch)
	}
	for i, ends := range w.ends {
		g.connect(g.nodeNamed[strings.ToLower(ends[0])], g.nodeNamed[strings.ToLower(ends[1])], w.bundles[i])
	}
	w.checkSwitches(g, p)
	return g
}

func (s *Spec) readLinks(p *problems) *wiring {
	w := &wiring{nodes: map[string]*mention{}}
	listed := map[[2]string]bool{}
	spellings := map[string]string{}
	for i, link := range s.Links {
		ends, err := readEnds(link.Name)
		if err != nil {
			p.refuse(linkKey(i), "%v", err)
			continue
		}
		// A switch keeps the letter case in which it is first named.
		for side, name := range ends {
			lower := strings.ToLower(name)
			spellings[lower] = cmp.Or(spellings[lower], name)
			ends[side] = spellings[lower]
		}
		pair := [2]string{min(ends[0], ends[1]), max(ends[0], ends[1])}
		p.refuseIf(listed[pair], linkKey(i), "an earlier entry links %s and %s; for two links, keep one entry, as in {link: %[1]s-%[2]s, parallel: 2}", ends[0], ends[1])
		listed[pair] = true
		s.wire(w, linkKey(i), ends, link.Bundle)
	}
	return w
}

// wire adds a link, whose problems are reported at key.
func (s *Spec) wire(w *wiring, key string, ends [2]string, own Bundle) {
	toHost := hostName.MatchString(ends[0])
	bundle := own.or(s.Uplink)
	if toHost {
		bundle = own.or(s.Link)
	}
	w.ends, w.bundles = append(w.ends, ends), append(w.bundles, bundle)
	for side, name := range ends {
		node := cmp.Or(w.nodes[name], &mention{key: key, host: toHost && side == 0})
		node.ports, node.neighbours, node.leaf = node.ports+bundle.Parallel, node.neighbours+1, node.leaf || toHost && side == 1
		w.nodes[name] = node
	}
}

// readEnds returns the ends of a new link, with a host first.
func readEnds(link string) (ends [2]string, err error) {
	names := splitEnds(link)
	if len(names) != 2 {
		return ends, fmt.Errorf("%s is not a link; name its two ends, as in h0-leaf0 or {link: h0-leaf0, rate: 25Gbps}, with no hyphen inside a name", spelling.Quote(link))
	}
	for i, name := range names {
		switch _, number := splitNumber(name); {
		case !nodeName.MatchString(name):
			return ends, fmt.Errorf("%s cannot name a node; use a letter and then up to 31 letters, digits or underscores", spelling.Quote(name))
		case controllerName.MatchString(name):
			return ends, fmt.Errorf("%s is the controller's name; remove this link, and name its switch with the key gsos", name)
		case hostName.MatchString(name) && (number >= device.MaxFabricNodes || name[1:] != strconv.Itoa(number)):
			return ends, fmt.Errorf("%s cannot name a host; number them from h0 to at most h%d, without leading zeros",
				name, device.MaxFabricNodes-2)
		case hostName.MatchString(name):
			names[i] = strings.ToLower(name)
		}
	}
	switch a, b := names[0], names[1]; {
	case strings.EqualFold(a, b):
		return ends, fmt.Errorf("this links %s to itself; name two nodes", a)
	case hostName.MatchString(a) && hostName.MatchString(b):
		return ends, fmt.Errorf("%s and %s are both hosts; link each to a switch, as in %[1]s-leaf0 and %[2]s-leaf0", a, b)
	case hostName.MatchString(b):
		return [2]string{b, a}, nil
	}
	return [2]string(names), nil
}

// splitNumber parts leaf12 into leaf and 12.
func splitNumber(name string) (stem string, number int) {
	stem = strings.TrimRight(name, "0123456789")
	number, _ = strconv.Atoi(name[len(stem):]) // without digits it is zero, with too many the largest
	return stem, number
}

// hosts counts them, and reports each gap at the host after it.
func (w *wiring) hosts(p *problems) (count int) {
	var numbers []int
	for name, node := range w.nodes {
		if _, number := splitNumber(name); node.host {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	p.refuseIf(numbers == nil, "links", "there are no hosts; name them h0, h1 and so on, as in h0-leaf0")
	next := 0
	for _, number := range numbers {
		if name := fmt.Sprint("h", number); number > next {
			p.refuse(w.nodes[name].key, "h%d has no link, though %s has; link it to a switch, or number the hosts without a gap", next, name)
		}
		next = number + 1
	}
	return len(numbers)
}

// switches returns those with one stem together and by number, and the stems as they first appear.
func (w *wiring) switches() []string {
	stems := map[string]int{}
	for _, ends := range w.ends {
		for _, name := range ends {
			if stem, _ := splitNumber(strings.ToLower(name)); stems[stem] == 0 {
				stems[stem] = len(stems) + 1
			}
		}
	}
	names := slices.DeleteFunc(slices.Collect(maps.Keys(w.nodes)), func(name string) bool { return w.nodes[name].host })
	slices.SortFunc(names, func(a, b string) int {
		a, b = strings.ToLower(a), strings.ToLower(b)
		stemA, numberA := splitNumber(a)
		stemB, numberB := splitNumber(b)
		return cmp.Or(cmp.Compare(stems[stemA], stems[stemB]), cmp.Compare(numberA, numberB), cmp.Compare(a, b))
	})
	return names
}

func (w *wiring) size() size {
	s := size{nodes: float64(len(w.nodes))}
	for _, node := range w.nodes {
		ports := float64(node.ports)
		s.links, s.ports = s.links+ports/2, max(s.ports, ports)
		if node.leaf {
			s.leaves++
		}
		if node.host && ports > 1 {
			s.multiHomed += 1 + ports
		}
	}
	return s
}

// checkSwitches finds those that can carry nothing, as a misspelt name makes them.
func (w *wiring) checkSwitches(g *Graph, p *problems) {
	const mostWarnings = 10
	stranded := false
	for id, tier := range g.tiers() {
		name := g.Nodes[id].Name
		switch node := w.nodes[name]; {
		case tier < 0 && !stranded:
			stranded = true
			p.refuse(node.key, "no host can reach the switch %s; link it to the others, or remove it", name)
		case tier > 1 && node.neighbours == 1 && len(*p) < mostWarnings:
			*p = append(*p, Problem{node.key, fmt.Sprintf("the switch %s has one neighbour, so no flow crosses it; check its spelling", name), true})
		}
	}
}

package lab

import (
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/topology"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/node"
)

const random = "random"

// FaultLinks returns the names of the links that each of random, random-uplink
// (between switches) and random-hostlink draws from. The controller's are in none.
func (l *Lab) FaultLinks() map[string][]string {
	groups := map[string][]string{}
	for _, link := range l.graph.Links {
		roles := []device.Role{l.graph.Nodes[link.A.Node].Role, l.graph.Nodes[link.B.Node].Role}
		switch {
		case slices.Contains(roles, device.Controller):
		case slices.Contains(roles, device.Host):
			enter(groups, link.Name, "hostlink")
		default:
			enter(groups, link.Name, "uplink")
		}
	}
	return groups
}

// FaultNodes returns the names of the nodes that each of random, random-host,
// random-switch and a tier such as random-spine draws from. only is a FaultKind's.
func (l *Lab) FaultNodes(only string) map[string][]string {
	groups := map[string][]string{}
	for _, n := range l.graph.Nodes {
		name := strings.ToLower(n.Name)
		switch tier := strings.TrimRight(name, "0123456789"); {
		case n.Role == device.Controller, !fits(&n, only):
		case n.Role == device.Host:
			enter(groups, n.Name, "host")
		case tier == "switch", tier == "host", tier == name:
			enter(groups, n.Name, "switch")
		default:
			enter(groups, n.Name, "switch", tier)
		}
	}
	return groups
}

func enter(groups map[string][]string, name string, classes ...string) {
	groups[random] = append(groups[random], name)
	for _, class := range classes {
		groups[random+"-"+class] = append(groups[random+"-"+class], name)
	}
}

func fits(n *topology.Node, only string) bool {
	return only == "" || only == "host" && n.Role == device.Host || only == "switch" && n.Role == device.Switch
}

func atNode(d *draft) bool {
	id, err := d.graph.FindNode(d.Node)
	if err != nil && isRandom(d.Node) {
		if !d.pick("node", &d.Node, d.lab.FaultNodes(d.kind.Only)) {
			return false
		}
		id, err = d.graph.FindNode(d.Node)
	}
	switch {
	case err != nil:
		d.entry.At("node").Problemf("%v", err)
		return false
	case !fits(&d.graph.Nodes[id], d.kind.Only):
		d.entry.At("node").Problemf("%s happens to a %s, and %s is none; name one, or give random-%[2]s", d.Kind, d.kind.Only, d.graph.Nodes[id].Name)
		return false
	}
	d.Node = d.graph.Nodes[id].Name
	d.hitNode(id)
	return true
}

func (d *draft) hitNode(id int) {
	i := &d.injection
	i.Target = strings.TrimSpace(i.Target + " " + d.graph.Nodes[id].Name)
	i.Nodes, i.Places = append(i.Nodes, id), append(i.Places, engine.End{Node: id})
}

func atControllers(d *draft) bool {
	d.injection.Met.Kind = node.NodeDown
	for id, n := range d.graph.Nodes {
		if n.Role == device.Controller {
			d.hitNode(id)
		}
	}
	if len(d.injection.Nodes) == 0 {
		d.entry.At("kind").Problemf("the lab has no GSOS to take down; add gsos: true to its topology, or remove the fault")
	}
	return len(d.injection.Nodes) > 0
}

// atLink aims at one end, which passes the fault on to the other.
func atLink(d *draft) bool {
	if !atSenders(d) {
		return false
	}
	if d.injection.Places = d.injection.Places[:1]; d.injection.From != nil {
		d.injection.Met.Way = node.Outbound
	}
	return true
}

func atReceivers(d *draft) bool {
	found := atSenders(d)
	for i, sender := range d.injection.Places {
		port := d.graph.Nodes[sender.Node].Ports[sender.Port]
		d.injection.Places[i] = engine.End{Node: int(port.Peer), Port: port.PeerPort}
	}
	return found
}

func atSenders(d *draft) bool {
	index, err := d.graph.FindLink(d.Link)
	if err != nil && isRandom(d.Link) {
		if !d.pick("link", &d.Link, d.lab.FaultLinks()) {
			return false
		}
		index, err = d.graph.FindLink(d.Link)
	}
	if err != nil {
		d.entry.At("link").Problemf("%v", err)
		return false
	}
	link, i := d.graph.Links[index], &d.injection
	d.Link, i.Target, i.Links, i.Places = link.Name, link.Name, []int{index}, []engine.End{link.A, link.B}
	if d.From == "" {
		return true
	}
	ends := []string{d.graph.Nodes[link.A.Node].Name, d.graph.Nodes[link.B.Node].Name}
	end := slices.IndexFunc(ends, func(name string) bool { return spelling.Fold(name) == spelling.Fold(d.From) })
	if end < 0 && spelling.Fold(d.From) == random {
		end = d.chance("from").IntN(len(ends))
	}
	if end < 0 {
		d.entry.At("from").Problemf("%s is not an end of %s; give %s or %s, or random", spelling.Quote(d.From), link.Name, ends[0], ends[1])
		return false
	}
	from := i.Places[end]
	d.From, i.From, i.Places = ends[end], &from, []engine.End{from}
	i.Target += " from " + d.From
	return true
}

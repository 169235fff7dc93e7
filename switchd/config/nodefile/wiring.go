package nodefile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// listNodes numbers the nodes in the order of the file's lists.
func (r *reader) listNodes() {
	s := &r.file.Shared
	r.ids = map[string]uint32{}
	add := func(at *document.Node, name string, role device.Role, buffer units.Bytes) {
		if _, taken := r.ids[name]; taken {
			at.Problemf("%s is listed twice; give each node a name of its own", spelling.Quote(name))
		} else if name == "" {
			at.Problemf("the node has no name; give it one, such as leaf0")
		}
		id := uint32(len(r.nodes))
		r.ids[name] = id
		r.nodes = append(r.nodes, &device.Config{Name: name, Role: role, ID: id, Seed: s.Seed, Settings: &s.Settings, OwnBuffer: buffer})
	}
	for i, at := range r.at("hosts").Items() {
		add(at, s.Hosts[i], device.Host, 0)
	}
	for i, at := range r.at("switches").Items() {
		add(at, s.Switches[i].Name, device.Switch, s.Switches[i].Buffer)
	}
	for i, at := range r.at("controllers").Items() {
		add(at, s.Controllers[i], device.Controller, 0)
	}
	if len(s.Hosts) == 0 {
		r.at("hosts").Problemf("there are no hosts; list those of the whole fabric, as in \"hosts: [h0, h1]\"")
	}
	if len(s.Switches) == 0 {
		r.at("switches").Problemf("there are no switches; list those of the whole fabric, as in \"switches: [leaf0]\"")
	}
}

// find returns nil, and notes a problem, for an unknown name.
func (r *reader) find(name string, at *document.Node) *device.Config {
	id, known := r.ids[name]
	if !known {
		at.Problemf("%v", spelling.Unknown("node", name, slices.Sorted(maps.Keys(r.ids))))
		return nil
	}
	return r.nodes[id]
}

// end is one end of a link.
type end struct {
	node *device.Config
	port int
}

func (r *reader) wire() {
	s := &r.file.Shared
	ports := make([]map[int]device.Port, len(r.nodes))
	plug := func(at *document.Node, l *link, near, far end) {
		if ports[near.node.ID] == nil {
			ports[near.node.ID] = map[int]device.Port{}
		}
		if _, taken := ports[near.node.ID][near.port]; taken {
			at.Problemf("%s is in an earlier link too; use each interface once", spelling.Quote(endName(near.node.Name, near.port)))
		}
		ports[near.node.ID][near.port] = device.Port{
			Rate: l.Rate, Delay: l.Delay + s.Lateness, FEC: l.FEC, Peer: far.node.ID, PeerPort: far.port, PeerRole: far.node.Role,
		}
	}
	for i, at := range r.at("links").Items() {
		l := &s.Links[i]
		if l.A == "" || l.B == "" || l.Rate == 0 || l.Delay == 0 {
			at.Problemf("a link needs all four keys of {a: h0:eth1, b: leaf0:eth1, rate: 2Gbps, delay: 1us}")
			continue
		}
		a, b := r.endOf(l.A, at.At("a")), r.endOf(l.B, at.At("b"))
		switch {
		case a.node == nil || b.node == nil:
		case a.node == b.node:
			at.Problemf("both ends are on %s; link it to another node", spelling.Quote(a.node.Name))
		case a.node.Role != device.Switch && b.node.Role != device.Switch:
			at.Problemf("neither end is a switch; link hosts and controllers to switches only")
		default:
			plug(at.At("a"), l, a, b)
			plug(at.At("b"), l, b, a)
		}
	}
	if r.err() != nil {
		return
	}
	for id, n := range r.nodes {
		r.number(n, ports[id])
	}
}

// endOf returns an end without a node if text names none.
func (r *reader) endOf(text string, at *document.Node) end {
	colon := strings.LastIndex(text, ":")
	digits, isEth := strings.CutPrefix(text[colon+1:], "eth")
	number, err := strconv.Atoi(digits)
	if colon < 0 || !isEth || err != nil || number < 1 || number > device.MaxPorts {
		at.Problemf("%s is not the end of a link; write a node and an interface from eth1 to eth%d, as in leaf0:eth1",
			spelling.Quote(text), device.MaxPorts)
		return end{}
	}
	return end{r.find(text[:colon], at), number - 1}
}

// number gives a node its ports, of which the first is eth1.
func (r *reader) number(n *device.Config, ports map[int]device.Port) {
	for index := range max(1, len(ports)) {
		port, linked := ports[index]
		if !linked {
			r.at("links").Problemf("no link ends at %s; link every node, and number its interfaces from eth1 without a gap",
				spelling.Quote(endName(n.Name, index)))
			return
		}
		n.Ports = append(n.Ports, port)
	}
	if n.Role == device.Controller && len(n.Ports) > 1 {
		r.at("links").Problemf("the controller %s has several links; keep one", spelling.Quote(n.Name))
	}
}

func (r *reader) converge() {
	if err := switchd.Converge(r.nodes); err != nil {
		r.at("links").Problemf("%v", err)
	}
}

// mirror gives the session to its switches and its collector.
func (r *reader) mirror() {
	m := r.file.Shared.Mirror
	if m == nil {
		return
	}
	matches := func(word string) bool { return len(m.Match) == 0 || slices.Contains(m.Match, word) }
	session := &device.Mirror{CNPs: matches("cnp"), NAKs: matches("nak"), Session: cmp.Or(m.Session, 1)}
	switch collector := r.find(m.To, r.at("mirror.to")); {
	case collector == nil:
	case collector.Role != device.Host:
		r.at("mirror.to").Problemf("%s is not a host; name one, such as %s", spelling.Quote(m.To), r.nodes[0].Name)
	default:
		session.Collector, collector.Mirror = collector.ID, session
	}
	for i, at := range r.at("mirror.nodes").Items() {
		switch n := r.find(m.Nodes[i], at); {
		case n == nil:
		case n.Role != device.Switch:
			at.Problemf("%s is not a switch, and only switches mirror; name the switch that it is linked to", spelling.Quote(n.Name))
		default:
			n.Mirror = session
		}
	}
	for _, n := range r.nodes {
		if len(m.Nodes) == 0 && n.Role == device.Switch {
			n.Mirror = session
		}
	}
}

package topology

import (
	"errors"
	"fmt"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Override changes some links of a topology, or the memory of a switch. Where two meet, the later wins.
type Override struct {
	Link   string `yaml:"link,omitempty" help:"The link to change."`
	Node   string `yaml:"node,omitempty" help:"Or the node, all of whose links change."`
	Cable  `yaml:",inline"`
	Buffer units.Bytes `yaml:"buffer,omitempty" min:"16KiB" max:"1024GiB" help:"The node's packet memory under every scheme, in place of switch.buffer."`
}

// mostUnknown bounds the work of listing the right names for each wrong one.
const mostUnknown = 200

func (s *Spec) applyOverrides(g *Graph, p *problems) {
	named, before := map[string]bool{}, len(*p)
	for i := 0; i < len(s.Overrides) && len(*p)-before <= mostUnknown; i++ {
		o, key := &s.Overrides[i], fmt.Sprint("overrides.", i)
		ends, err := o.find(g)
		switch name := o.Link + o.Node; {
		case err != nil:
			p.refuse(key, "%v", err)
		case named[name]:
			p.refuse(key, "an earlier entry changes %s; merge the two", name)
		case o.Buffer > 0 && (o.Node == "" || g.Nodes[ends[0].Node].Role != device.Switch):
			p.refuse(key+".buffer", "only a switch has a buffer, and %s is none; name one, as in {node: %s, buffer: 8GB}",
				name, g.Nodes[g.Hosts].Name)
		case !o.given() && o.Buffer == 0:
			p.refuse(key+".rate", "the entry changes nothing; give a rate, a delay, another key of a cable, or a switch's buffer")
		default:
			named[name] = true
			if o.Buffer > 0 {
				g.setBuffer(ends[0].Node, o.Buffer, key+".buffer")
			}
			for _, end := range ends {
				g.change(end, o.Cable)
			}
		}
	}
}

// find gives o's target its proper name, and returns one end of each of its links.
func (o *Override) find(g *Graph) ([]engine.End, error) {
	if (o.Link == "") == (o.Node == "") {
		return nil, errors.New("name either a link or a node, as in {link: leaf0-spine1, rate: 25Gbps}")
	}
	if o.Link != "" {
		index, err := g.FindLink(o.Link)
		if err != nil {
			return nil, err
		}
		o.Link = g.Links[index].Name
		return []engine.End{g.Links[index].A}, nil
	}
	id, err := g.FindNode(o.Node)
	if err != nil {
		return nil, err
	}
	o.Node = g.Nodes[id].Name
	ends := make([]engine.End, len(g.Nodes[id].Ports))
	for port := range ends {
		ends[port] = engine.End{Node: id, Port: port}
	}
	return ends, nil
}

func (g *Graph) setBuffer(id int, size units.Bytes, key string) {
	g.Nodes[id].Buffer, g.Nodes[id].BufferKey = size, key
}

// change alters the link at end, on both its sides.
func (g *Graph) change(end engine.End, to Cable) {
	near := &g.Nodes[end.Node].Ports[end.Port]
	cable := to.or(Cable{Rate: near.Rate, Delay: near.Delay, FEC: near.FEC})
	cable.plug(near)
	cable.plug(&g.Nodes[near.Peer].Ports[near.PeerPort])
}

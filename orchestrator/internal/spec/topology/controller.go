package topology

import (
	"slices"

	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
)

// addController links gsos0 to the switch that s names, after all else.
func (s *Spec) addController(g *Graph, p *problems) {
	tiers := g.tiers()
	top := g.Nodes[slices.Index(tiers, slices.Max(tiers))].Name
	switch spelling.Fold(s.GSOS) {
	case "", "false", "no", "off":
		s.GSOS = ""
		return
	case "true", "yes", "on":
		s.GSOS = top
	}
	at, err := g.FindNode(s.GSOS)
	if err != nil {
		p.refuse("gsos", "%v", err)
		return
	}
	s.GSOS = g.Nodes[at].Name
	switch cutOff := slices.Index(g.distances(at, at+1)[g.Hosts:], -1); {
	case at < g.Hosts:
		p.refuse("gsos", "%s is a host; name a switch, such as %s", s.GSOS, top)
	case s.Planes > 1:
		p.refuse("gsos", "no link joins the planes, so one controller cannot reach them all; remove gsos, or planes")
	case cutOff >= 0:
		p.refuse("gsos", "no path of switches leads from %s to %s; link them, so that the controller reaches all", s.GSOS, g.Nodes[g.Hosts+cutOff].Name)
	case len(g.Nodes) >= device.MaxNodes || len(g.Nodes[at].Ports) == device.MaxPorts:
		p.refuse("gsos", "with the controller there would be more than %d nodes, or than %d ports on a switch; use a smaller fabric",
			device.MaxNodes, device.MaxPorts)
	default:
		g.connect(g.addNodes("gsos", 1, device.Controller), at, Bundle{Cable: s.Link.Cable.or(defaultCable), Parallel: 1})
	}
}

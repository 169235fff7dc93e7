package lab

import (
	"cmp"
	"slices"

	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
)

var mirrorMatches = []string{"cnp", "nak"}

// mirror is the lab file's ERSPAN session.
type mirror struct {
	To      string   `yaml:"to" help:"The host that collects the copies."`
	Match   []string `yaml:"match" help:"What to copy: cnp, nak, or by default both."`
	Nodes   []string `yaml:"nodes,omitempty" help:"The switches that copy what they receive; all by default."`
	Session int      `yaml:"session" min:"1" max:"1023" help:"The ERSPAN session ID; 1 by default."`
}

// resolveMirror gives the session to its switches and its collector, once they are routed.
func (l *loader) resolveMirror() {
	m, at := l.file.Mirror, l.root.At("mirror")
	if m == nil || !at.Readable() {
		return
	}
	if len(m.Match) == 0 {
		m.Match = slices.Clone(mirrorMatches)
	}
	for i, item := range at.Child("match").Items() {
		if word, ok := spelling.Match(m.Match[i], mirrorMatches); ok {
			m.Match[i] = word
		} else {
			item.Problemf("%v", spelling.Unknown("packet", m.Match[i], mirrorMatches))
		}
	}
	m.Session = cmp.Or(m.Session, 1)
	session := &device.Mirror{CNPs: slices.Contains(m.Match, "cnp"), NAKs: slices.Contains(m.Match, "nak"), Session: uint16(m.Session)}

	switch id, err := l.graph.FindNode(m.To); {
	case m.To == "":
		at.Problemf("a mirror needs a host to collect its copies; add to: %s", l.graph.Nodes[0].Name)
	case err != nil:
		at.At("to").Problemf("%v", err)
	case l.graph.Nodes[id].Role != device.Host:
		at.At("to").Problemf("%s is not a host; name one, such as %s", l.graph.Nodes[id].Name, l.graph.Nodes[0].Name)
	default:
		session.Collector, l.routed[id].Mirror = uint32(id), session
	}
	for i, item := range at.Child("nodes").Items() {
		switch id, err := l.graph.FindNode(m.Nodes[i]); {
		case err != nil:
			item.Problemf("%v", err)
		case l.graph.Nodes[id].Role != device.Switch:
			item.Problemf("%s is not a switch, and only switches mirror; name the switch that it is linked to", l.graph.Nodes[id].Name)
		default:
			l.routed[id].Mirror = session
		}
	}
	for _, config := range l.routed {
		if len(m.Nodes) == 0 && config.Role == device.Switch {
			config.Mirror = session
		}
	}
}

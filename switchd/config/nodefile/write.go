package nodefile

import (
	"fmt"

	"gselab/switchd/config/document"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Fabric is a real-time lab under one scheme.
type Fabric struct {
	Lab, Scheme string
	// Divisor is the number by which the lab's rates were divided, and its times multiplied.
	Divisor float64
	// Nodes is indexed by ID. All have the same settings, seed and lateness.
	Nodes []node.Spec
}

// Encode returns the file that the fabric's nodes include. It leaves out their faults and captures.
func (f Fabric) Encode() []byte {
	first := &f.Nodes[0]
	s := shared{
		Basis: basis{Scheme: f.Scheme, Divisor: f.Divisor}, Lab: f.Lab,
		Seed: first.Seed, Lateness: first.Lateness, Settings: *first.Settings,
	}
	if _, isPreset := presetNamed(f.Scheme); !isPreset {
		s.Basis.Preset = basePreset
	}
	for id := range f.Nodes {
		n := &f.Nodes[id]
		switch n.Role {
		case device.Host:
			s.Hosts = append(s.Hosts, n.Name)
		case device.Switch:
			s.Switches = append(s.Switches, switchEntry{n.Name, n.OwnBuffer})
		case device.Controller:
			s.Controllers = append(s.Controllers, n.Name)
		}
		s.Links = append(s.Links, f.linksToLaterNodes(n)...)
	}
	s.Mirror = f.mirror()
	return document.Encode(file{own{Format: format}, s})
}

func (f Fabric) linksToLaterNodes(n *node.Spec) (links []link) {
	for index, port := range n.Ports {
		if port.Peer > n.ID {
			links = append(links, link{
				A: endName(n.Name, index), B: endName(f.Nodes[port.Peer].Name, port.PeerPort),
				Rate: port.Rate, Delay: port.Delay - n.Lateness, FEC: port.FEC,
			})
		}
	}
	return links
}

func endName(node string, port int) string { return fmt.Sprintf("%s:eth%d", node, port+1) }

func (f Fabric) mirror() (m *mirror) {
	for id := range f.Nodes {
		session := f.Nodes[id].Mirror
		if session == nil || f.Nodes[id].Role != device.Switch {
			continue
		}
		if m == nil {
			m = &mirror{To: f.Nodes[session.Collector].Name, Session: session.Session}
			if session.CNPs {
				m.Match = append(m.Match, "cnp")
			}
			if session.NAKs {
				m.Match = append(m.Match, "nak")
			}
		}
		m.Nodes = append(m.Nodes, f.Nodes[id].Name)
	}
	return m
}

// Member is one node of a Fabric. Its paths are relative to its own file.
type Member struct {
	Name, Fabric string
	// Script is the file of a host's traffic, if it has any, which begins Wait after its links are up.
	Script string
	Wait   units.Time
}

// Encode returns the node's file.
func (m Member) Encode() []byte {
	return document.Encode(own{Format: format, Include: m.Fabric, Node: m.Name, Traffic: m.Script, Wait: m.Wait})
}

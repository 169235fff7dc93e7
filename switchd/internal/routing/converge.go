package routing

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// maxPrefixes keeps a route update, one bit per prefix, within a jumbo frame.
const maxPrefixes = 65_000

// Converge fills in the directory and every node's routes and paths from the nodes'
// ports. Nodes are indexed by ID, hosts first. Hosts never carry transit traffic.
func Converge(nodes []*device.Config) error {
	directory, err := newDirectory(nodes)
	if err != nil {
		return err
	}
	wiring := make([][]device.Port, len(nodes))
	buffers := ownBuffers(nodes)
	for _, n := range nodes {
		n.OwnBuffers = buffers
		wiring[n.ID], n.Wiring = n.Ports, wiring
		n.Directory, n.Managed = directory, nodes[len(nodes)-1].Role == device.Controller
		n.Routes, n.Paths = device.Routes{}, device.Paths{}
		if routes(n) {
			n.Routes = device.Routes{Groups: [][]uint16{nil}, GroupOf: make([]uint16, len(directory.Prefixes))}
		}
	}
	directory.Oversubscription = oversubscription(nodes)
	s := newSearch(nodes)
	for prefix := range directory.Prefixes {
		s.routeTo(directory, prefix)
	}
	directory.Diameter = diameter(nodes, directory)
	for _, host := range nodes[:len(directory.Hosts)] {
		if len(host.Ports) == 1 {
			host.Paths = nodes[host.Ports[0].Peer].Paths
		}
	}
	return nil
}

func ownBuffers(nodes []*device.Config) (buffers []units.Bytes) {
	for _, n := range nodes {
		if n.OwnBuffer == 0 {
			continue
		}
		if buffers == nil {
			buffers = make([]units.Bytes, len(nodes))
		}
		buffers[n.ID] = n.OwnBuffer
	}
	return buffers
}

// routes reports whether a node has a choice of ports, and so a table.
func routes(n *device.Config) bool { return n.Role == device.Switch || len(n.Ports) > 1 }

func newDirectory(nodes []*device.Config) (*device.Directory, error) {
	d := &device.Directory{}
	edgePrefix := map[uint32]uint16{}
	for id, n := range nodes {
		if n.ID != uint32(id) || n.Role == device.Host && id != len(d.Hosts) {
			return nil, fmt.Errorf("node %s is out of order: nodes are indexed by ID, hosts first", n.Name)
		}
		if n.Role != device.Host {
			noteSlowestLink(d, n)
			continue
		}
		for _, port := range n.Ports {
			if port.PeerRole != device.Switch {
				return nil, fmt.Errorf("host %s is linked to %s; link hosts to switches only", n.Name, nodes[port.Peer].Name)
			}
			if _, known := edgePrefix[port.Peer]; !known {
				edgePrefix[port.Peer] = uint16(len(d.Prefixes))
				d.Prefixes = append(d.Prefixes, device.Prefix{Node: port.Peer, Port: -1})
			}
		}
		if len(n.Ports) == 1 {
			d.Hosts = append(d.Hosts, device.HostEntry{Prefix: edgePrefix[n.Ports[0].Peer], Port: uint16(n.Ports[0].PeerPort)})
			continue
		}
		d.Hosts = append(d.Hosts, device.HostEntry{Prefix: uint16(len(d.Prefixes)), Links: uint16(len(n.Ports))})
		d.Prefixes = append(d.Prefixes, device.Prefix{Node: n.ID, Port: -1})
		for _, port := range n.Ports {
			d.Prefixes = append(d.Prefixes, device.Prefix{Node: port.Peer, Port: port.PeerPort})
		}
	}
	if len(d.Prefixes) > maxPrefixes {
		return nil, fmt.Errorf("edge switches, multi-homed hosts and their links number %d; the limit is %d", len(d.Prefixes), maxPrefixes)
	}
	return d, nil
}

func noteSlowestLink(d *device.Directory, n *device.Config) {
	for _, port := range n.Ports {
		if n.Role == device.Switch && port.PeerRole == device.Switch && (d.SlowestRate == 0 || port.Rate < d.SlowestRate) {
			d.SlowestRate = port.Rate
		}
	}
}

// Reaches reports whether the host src has a route to the host dst.
func Reaches(nodes []*device.Config, src, dst uint32) bool {
	from := nodes[src]
	if len(from.Ports) == 1 {
		from = nodes[from.Ports[0].Peer]
	}
	if len(from.Ports) == 0 {
		return false
	}
	prefix := from.Directory.Hosts[dst].Prefix
	return from.Directory.Prefixes[prefix].Node == from.ID || from.Routes.GroupOf[prefix] != 0
}

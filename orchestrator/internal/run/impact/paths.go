package impact

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/frame"
	"gselab/traffic"
)

// An exchange is the frames of a message: from the host that posts it to its peer, and back.
type exchange struct {
	poster, peer uint32
	// out and back are masks of priorities.
	out, back uint8
}

func (f *fabric) exchangeOf(flow *traffic.Flow) exchange {
	if !flow.Operation.Fetches() {
		return f.write(flow.Src, flow.Dst, flow.Priority)
	}
	x := f.write(flow.Dst, flow.Src, flow.Priority)
	x.back = x.out
	return x
}

func (f *fabric) write(from, to uint32, priority uint8) exchange {
	const shortPriority = 5
	nic := &f.settings.NIC
	x := exchange{poster: from, peer: to, out: 1 << priority, back: 1 << frame.CNPPriority}
	if priority == frame.DataPriority && nic.ShortMessage > 0 {
		// A lasting connection keeps the channel of its first message, so the size does not settle it.
		x.out |= 1 << shortPriority
	}
	if nic.AcksWithData {
		x.back = x.out
	}
	return x
}

// A leg is one direction of an exchange.
type leg struct {
	from, to   uint32
	priorities uint8
}

func (x exchange) legs() [2]leg { return [2]leg{{x.poster, x.peer, x.out}, {x.peer, x.poster, x.back}} }

// A bundle is all the shortest paths from one link of a host to one link of another.
type bundle struct {
	// ports has those that send, each after all that lead to its node.
	ports []engine.End
	hops  int32
}

// bundles returns those of each pair of links, the shortest first.
func (f *fabric) bundles(l leg) (bundles []bundle) {
	for _, last := range f.Nodes[l.to].Ports {
		s := f.searchFrom(last.Peer)
		for i, first := range f.Nodes[l.from].Ports {
			if s.hops[first.Peer] >= 0 {
				ports := slices.Concat([]engine.End{{Node: int(l.from), Port: i}}, f.portsFrom(first.Peer, s))
				bundles = append(bundles, bundle{append(ports, engine.End{Node: int(last.Peer), Port: last.PeerPort}), s.hops[first.Peer]})
			}
		}
	}
	slices.SortStableFunc(bundles, func(a, b bundle) int { return int(a.hops - b.hops) })
	return bundles
}

// portsFrom returns the ports on the shortest paths from a switch to that of a search.
func (f *fabric) portsFrom(start uint32, s *search) (ports []engine.End) {
	seen := map[uint32]bool{}
	for queue := []uint32{start}; len(queue) > 0; queue = queue[1:] {
		for i, port := range f.Nodes[queue[0]].Ports {
			if !s.leadsOn(queue[0], port) {
				continue
			}
			ports = append(ports, engine.End{Node: int(queue[0]), Port: i})
			if !seen[port.Peer] {
				seen[port.Peer], queue = true, append(queue, port.Peer)
			}
		}
	}
	return ports
}

// facing returns the other end of a port's link.
func (f *fabric) facing(end engine.End) engine.End {
	port := &f.Nodes[end.Node].Ports[end.Port]
	return engine.End{Node: int(port.Peer), Port: port.PeerPort}
}

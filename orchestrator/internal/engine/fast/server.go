package fast

import (
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Server is the links of a server, which keep the lab's time.
type Server interface {
	node.Coupling
	Post([]traffic.ServerTransfer)
}

// server is one as the mesh sees it: on the fabric's clock, and idle during a skip, which runs it itself.
type server struct {
	Server
	*shared
	first uint32
	delay units.Time
	// queuedAt is when a skip is to run it next.
	queuedAt units.Time
}

// Couple returns what the mesh is to run in the place of a server.
func (f *Forwarder) Couple(links Server, hosts node.Coupled) node.Coupling {
	s := &server{Server: links, shared: f.shared, first: uint32(hosts.First), delay: hosts.Delay}
	for _, h := range f.hosts[hosts.First:][:hosts.Count] {
		h.server = s
	}
	f.servers = append(f.servers, s)
	return s
}

func (s *server) Next() units.Time {
	if next := s.Server.Next(); s.skip == nil && next < units.Never {
		return next - s.behind
	}
	return units.Never
}

func (s *server) RunBefore(limit units.Time) {
	if s.skip == nil {
		s.Server.RunBefore(limit + s.behind)
	}
}

package virtual

import (
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// server joins the players of one server's hosts, from first on, by its links.
type server struct {
	*traffic.Server
	first   uint32
	players []*traffic.Player
}

// joinServers gives each server of a plan its links.
func (f *fabric) joinServers(spec traffic.Servers) {
	if spec.Hosts < 2 {
		return
	}
	var all []node.Coupled
	for first := 0; first < len(f.players); first += spec.Hosts {
		s := &server{traffic.NewServer(spec), uint32(first), f.players[first:][:spec.Hosts]}
		s.collect() // what the hosts posted as they started
		f.servers = append(f.servers, s)
		coupled := node.Coupled{First: first, Count: spec.Hosts, Delay: spec.Delay, Coupling: s}
		if f.forwarder != nil {
			coupled.Coupling = f.forwarder.Couple(s, coupled)
		}
		all = append(all, coupled)
	}
	f.mesh.Couple(all)
}

func (s *server) collect() {
	for _, player := range s.players {
		s.Post(player.TakeTransfers())
	}
}

// RunBefore implements node.Coupling.
func (s *server) RunBefore(limit units.Time) {
	s.collect()
	notices := s.Server.RunBefore(limit)
	for i := range notices {
		s.players[notices[i].Host-s.first].Hear(&notices[i])
	}
}

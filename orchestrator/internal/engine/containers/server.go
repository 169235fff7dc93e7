//go:build linux

package containers

import (
	"encoding/gob"
	"fmt"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/daemon"
	"gselab/switchd/units"
	"gselab/traffic"
)

// server plays the links of one server in this process, for the players in its hosts' containers.
type server struct{ links *traffic.Server }

func serversOf(plan *engine.Plan) (all []daemon.Coupled) {
	spec := plan.Servers
	if spec.Hosts < 2 {
		return nil
	}
	gob.Register([]traffic.ServerTransfer{})
	gob.Register(traffic.ServerNotice{})
	for first := 0; first < len(plan.Scripts); first += spec.Hosts {
		all = append(all, daemon.Coupled{First: first, Count: spec.Hosts, Delay: spec.Delay, Coupling: server{traffic.NewServer(spec)}})
	}
	return all
}

func (s server) Post(posted any) error {
	transfers, known := posted.([]traffic.ServerTransfer)
	if !known {
		return fmt.Errorf("it posted a %T to its server", posted)
	}
	s.links.Post(transfers)
	return nil
}

func (s server) Next() units.Time { return s.links.Next() }

func (s server) RunBefore(limit units.Time) (notices []daemon.Notice) {
	for _, n := range s.links.RunBefore(limit) {
		notices = append(notices, daemon.Notice{Host: int(n.Host), At: n.At, Body: n})
	}
	return notices
}

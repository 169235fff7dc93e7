package sourceroute

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/units"
)

type follower struct {
	*datapath.Switch
	width uint8
}

// newStage returns the stage that sends packets where their turns say.
func newStage(s *datapath.Switch) datapath.Stage {
	return &follower{s, balance.TurnBits(len(s.Ports))}
}

func (s *follower) Take(now units.Time, _ *chassis.Port, f *frame.Frame) bool {
	if f.GSE.Placement == frame.NoHeader {
		return false
	}
	port, rest, routed := balance.TurnsOf(f).Next(s.width)
	if !routed {
		return false
	}
	if !datapath.Leads(s.Switch, port, f.Dst) {
		// The other turns are for switches that it may no longer meet.
		balance.Turns{}.Put(f)
		s.Counters.Manager.Detours++
		return false
	}
	rest.Put(f)
	s.Pass(now, &s.Ports[port], f)
	return true
}

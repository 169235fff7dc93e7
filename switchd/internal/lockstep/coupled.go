package lockstep

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Couple says that the node's timers may be set between steps, for any time from the end of the last.
// Its promises then take it to have an event at the end of each step.
func (s *Stepper) Couple() { s.coupled = true }

// Reach returns how far past the earliest event in the whole fabric a node with these ports may RunAlone.
func Reach(ports []device.Port) units.Time {
	reach := units.MaxTime
	for _, p := range ports {
		reach = min(reach, lookahead(p))
	}
	return reach
}

// RunAlone handles the events before limit between steps, without a word to the neighbours. The frames that result go out in the
// next step, which must end at limit or later. It reports whether there are any: that step is then quiet no longer than this run was.
func (s *Stepper) RunAlone(limit units.Time) (sent bool, err error) {
	s.node.RunBefore(limit)
	return len(s.packets) > 0, s.broken
}

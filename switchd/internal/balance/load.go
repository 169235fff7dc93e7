package balance

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// pausePenalty puts a paused port behind every other, however short its queue.
const pausePenalty = 1000 * units.Second

// WaitAt returns how long a port would take to send all that it has, and f.
func WaitAt(now units.Time, port *chassis.Port, f *frame.Frame) units.Time {
	wait := port.Backlog(now) + port.TimeFor(f.Wire())
	if port.Blocked(f.Priority) {
		wait += pausePenalty
	}
	return wait
}

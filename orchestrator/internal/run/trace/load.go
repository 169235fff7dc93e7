package trace

import (
	"math"

	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// load is what every frame adds to at a port, whether or not it is followed. Those of all ports lie together.
type load struct {
	// busy is for how long it has sent, counting the frame on the wire.
	busy units.Time
	// sender is whose data it has sent last, and sharedAt when that last changed.
	sharedAt units.Time
	sender   uint32
}

// noSender is load.sender until there has been data.
const noSender = math.MaxUint32

// carry counts a frame that starts to leave.
func (l *load) carry(f *frame.Frame, now, wire units.Time) {
	l.busy += wire
	if f.Src == l.sender || !f.IsData() {
		return
	}
	if l.sender != noSender {
		l.sharedAt = now
	}
	l.sender = f.Src
}

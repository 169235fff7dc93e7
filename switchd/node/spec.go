package node

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Spec is all that is needed to run one node. It survives encoding/gob.
type Spec struct {
	device.Config
	Faults []Fault
	// Capture lists the ports whose outgoing frames are recorded.
	Capture []int
	// Changeable says that the node may be given a Change.
	Changeable bool
	// Past, if set, is added to the node's metrics. It changes neither the device nor a Status.
	Past *Past
	// Lateness, unless zero, has the node run on the wall clock. It is the part of each port's Delay that
	// allows for a neighbour that is late, and that no frame is made to wait for.
	Lateness units.Time
}

// Status is a node's state at one lab time.
type Status struct {
	device.Counters
	// Captured holds the frames sent on captured ports since the previous Status.
	Captured []Captured
	// Paths holds what a controller has recorded since the previous Status.
	Paths []device.PathRecord
	// Lateness is nil unless the node runs on the wall clock.
	Lateness *Lateness
}

// Later returns the next Status of a node that is down, and stays so.
func (s *Status) Later() Status {
	var later Status
	device.CopyCounters(&later.Counters, &s.Counters)
	clearRecentPeaks(&later.Counters)
	return later
}

// Captured is a frame as it was on the wire, without its FCS.
type Captured struct {
	Port int
	// At is when its first bit left.
	At    units.Time
	Bytes []byte
}

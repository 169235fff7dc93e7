package node

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Past is the time for which a node ran before its present time zero, and what it counted then. Nil is none.
// It keeps a live lab's time and counters rising when its nodes are started anew.
type Past struct {
	Time     units.Time
	Counters device.Counters
}

// Total returns a time and a copy of the counters of that time, both with the past added.
func (p *Past) Total(now units.Time, counters *device.Counters) (_ units.Time, total device.Counters) {
	device.CopyCounters(&total, counters)
	if p == nil {
		return now, total
	}
	addPast(&total, &p.Counters)
	return p.Time + now, total
}

// Extended returns the past of a node that is started anew at now, when it has these counters.
func (p *Past) Extended(now units.Time, counters *device.Counters) *Past {
	longer := new(Past)
	longer.Time, longer.Counters = p.Total(now, counters)
	clearGauges(&longer.Counters)
	clearRecentPeaks(&longer.Counters)
	return longer
}

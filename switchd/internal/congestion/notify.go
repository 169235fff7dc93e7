package congestion

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// NotificationPoint returns a Control.NewReceiver that answers marks with CNPs. Every FECN gets one.
// An ECN mark within dcqcn.cnp_gap of the last CNP is ignored, or with dcqcn.defer_cnps answered at the gap's end.
func NotificationPoint(c *chassis.Chassis) func() Receiver {
	return func() Receiver { return &notificationPoint{settings: &c.Settings.DCQCN} }
}

type notificationPoint struct {
	settings *device.DCQCNSettings
	// gapEnd is the earliest time of the next CNP, and deferred says that one is due then.
	gapEnd   units.Time
	deferred bool
}

func (p *notificationPoint) Receive(packet *Arrival, reply *Reply) {
	switch {
	case !packet.Marked || p.deferred:
	case packet.Now >= p.gapEnd || packet.FECN:
		p.Wake(packet.Now, reply)
	case p.settings.DeferCNPs:
		p.deferred, reply.WakeAt = true, p.gapEnd
	}
}

func (p *notificationPoint) Wake(now units.Time, reply *Reply) {
	p.gapEnd, p.deferred = now+p.settings.CNPGap, false
	reply.CNP = true
}

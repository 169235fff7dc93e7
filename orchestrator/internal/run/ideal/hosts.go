package ideal

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

// heldByHosts returns the least time in which a flow's bytes arrive over a route at its own rate and at nic.rate, or zero without those.
func (r *route) heldByHosts(flow *traffic.Flow, nic *device.NICSettings) units.Time {
	if flow.Rate == 0 && nic.Rate == 0 {
		return 0
	}
	l := measure(transfer{flow.Size, nic.Payload, flow.Operation})
	var held units.Time
	if flow.Rate > 0 { // a packet goes when its last byte is due
		held = flow.Rate.TimeFor(flow.Size)
	}
	if nic.Rate > 0 { // a packet holds up only those after it
		held = max(held, l.busy(nic.Rate)-nic.Rate.TimeFor(l.largest))
	}
	return held + r.crossing(l.smallest) + r.delay
}

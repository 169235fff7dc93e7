package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/units"
)

// output holds the data of all of a host's links together to nic.rate. It stands in for the ports' owner,
// so a NIC without that limit pays nothing. Replies are queued and not produced, so they do not wait.
type output struct {
	chassis.Owner
	chassis *chassis.Chassis
	// spentUntil is when the rate has covered the packets so far.
	spentUntil units.Time
	ports      []outputPort
	timer      *chassis.Timer
}

// outputPort waits only for what was spent up to its own last packet, so busy ports take turns.
type outputPort struct {
	opensAt units.Time
	// refused has the priorities to offer again then.
	refused uint8
}

func limitOutput(c *chassis.Chassis) {
	dispatch := chassis.DispatchOf(c)
	o := &output{Owner: dispatch.Owner, chassis: c, ports: make([]outputPort, len(c.Ports))}
	o.timer = c.NewTimer(o.open)
	dispatch.Owner = o
}

// Produce implements chassis.Owner.
func (o *output) Produce(now units.Time, out *chassis.Port, priority uint8) *frame.Frame {
	p := &o.ports[out.Index]
	if now < p.opensAt {
		p.refused |= 1 << priority
		o.timer.NoLaterThan(p.opensAt)
		return nil
	}
	f := o.Owner.Produce(now, out, priority)
	if f != nil {
		gap := congestion.Gap(o.chassis.Settings.NIC.Rate, f.Wire())
		// A packet that had to wait for the wire does not delay the next.
		o.spentUntil = max(o.spentUntil, now-out.TimeFor(f.Wire())) + gap
		p.opensAt = o.spentUntil
	}
	return f
}

func (o *output) open(now units.Time) {
	for i := range o.ports {
		switch p := &o.ports[i]; {
		case p.refused == 0:
		case p.opensAt > now:
			o.timer.NoLaterThan(p.opensAt)
		default:
			for priority := range uint8(frame.Priorities) {
				if p.refused>>priority&1 != 0 {
					o.chassis.Ports[i].Offer(now, priority)
				}
			}
			p.refused = 0
		}
	}
}

package status

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

type admission struct {
	holds     *holds
	departure *nic.Departure
}

// newAdmission returns the admission by which a NIC obeys its switch.
func newAdmission(n *nic.NIC) nic.Admission {
	return &admission{departure: nic.DepartureOf(n), holds: newHolds(n.Chassis, func(now units.Time, _ *chassis.Port, h *hold) {
		for _, host := range h.hosts {
			n.ResumeFrom(now, host, device.ForPause)
		}
	})}
}

func (a *admission) Admits(dst uint32, priority uint8, _ units.Bytes) bool {
	h := a.holds.against(a.departure.Port, dst, priority, a.departure.Turns)
	if h != nil {
		h.hosts = append(h.hosts, dst)
		a.holds.Counters.Manager.StatusHolds++
	}
	return h == nil
}

func (*admission) Demand(units.Time, uint32, uint8, units.Bytes) {}
func (*admission) Sent(units.Time, *frame.Frame)                 {}
func (*admission) Receive(units.Time, *frame.Frame)              {}

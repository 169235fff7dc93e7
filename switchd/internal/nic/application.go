package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

const (
	// AtomicSize is the word that a device.FetchOp works on.
	AtomicSize = 8
	// shortPriority is where nic.short_message moves a message.
	shortPriority = 5
)

// applicationPort implements device.NIC.
type applicationPort struct {
	host      *Host
	transport Transport
	timer     *chassis.Timer
	paces     bool
}

func (p *applicationPort) WakeAt(at units.Time) { p.timer.Set(at) }

// Post fails what no transport could carry.
func (p *applicationPort) Post(now units.Time, m device.Message) {
	switch {
	case len(p.host.Ports) == 0:
		p.host.Complete(now, device.Completion{ID: m.ID, Failure: "the host has no link"})
	case m.Operation == device.FetchOp && m.Size != AtomicSize:
		p.host.Complete(now, device.Completion{ID: m.ID, Failure: "a fetch-op works on 8 bytes; give it that size"})
	case m.Rate > 0 && m.Operation.Fetches():
		p.host.Complete(now, device.Completion{ID: m.ID, Failure: "a request cannot carry a rate; use write, or no rate"})
	case m.Rate > 0 && !p.paces:
		p.host.Complete(now, device.Completion{ID: m.ID, Failure: "the transport cannot hold a message to a rate; use no rate"})
	default:
		p.transport.Post(now, m)
	}
}

// PriorityOf picks a new connection's priority. A lasting one keeps that of its first message.
func PriorityOf(s *device.NICSettings, priority uint8, size units.Bytes) uint8 {
	if priority == frame.DataPriority && size <= s.ShortMessage {
		return shortPriority
	}
	return priority
}

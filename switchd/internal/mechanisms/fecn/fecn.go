package fecn

import (
	"math/rand/v2"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

const (
	// thresholdSteps is what InfiniBand's four-bit threshold divides a queue into.
	thresholdSteps = 16
	usualFullScale = 256 * units.KiB
)

// fecn is InfiniBand's marking. A long queue marks only at the root of the
// congestion: one that flow control holds back is a victim of a queue further on.
type fecn struct {
	settings device.FECNSettings
	ports    []fecnPort
	random   *rand.Rand
	// packetsPerFull keeps the marks per byte the same at any nic.payload.
	packetsPerFull int
}

type fecnPort struct {
	threshold units.Bytes
	// masked says that the port marks as a victim too.
	masked bool
	// heldBack is the bytes at the head of each queue that have waited for flow control.
	heldBack [frame.Priorities]units.Bytes
}

func newMarker(c *mechanism.Chassis) mechanism.Marker {
	s := settings.Of(c.Settings)
	if s.Threshold == 0 {
		return nil
	}
	m := &fecn{settings: s, random: c.Random("fecn"), packetsPerFull: int(frame.MaxPayload / c.Settings.NIC.Payload)}
	for _, port := range c.Config.Ports {
		m.ports = append(m.ports, fecnPort{
			threshold: fullScale(c.Config, port.Rate) * units.Bytes(thresholdSteps-s.Threshold) / thresholdSteps,
			masked:    s.VictimMask == "all" || s.VictimMask == "hosts" && port.PeerRole == device.Host,
		})
	}
	c.OnArrive(m.noteVictims)
	return m
}

// fullScale is by default no more than one lane's part of the switch's memory,
// as credits would keep the queue from reaching a higher threshold.
func fullScale(c *device.Config, rate units.Rate) units.Bytes {
	if given := settings.Of(c.Settings).FullScale; given > 0 {
		return mechanism.Scale(given, rate)
	}
	return min(mechanism.Scale(usualFullScale, rate), c.BufferSize()/units.Bytes(frame.Priorities*len(c.Ports)))
}

// noteVictims looks at a port just before the credit or XON that may release it.
func (m *fecn) noteVictims(_ units.Time, port *mechanism.Port, f *frame.Frame) {
	p := &m.ports[port.Index]
	if f.Kind.IsTransport() || f.IsRoCE() || p.masked || port.Counters.QueueBytes == 0 {
		return
	}
	for priority := range uint8(frame.Priorities) {
		if port.Blocked(priority) {
			p.heldBack[priority] = port.Queued(priority)
		}
	}
}

func (m *fecn) Mark(out *mechanism.Port, f *frame.Frame) {
	if !f.Kind.IsTransport() && !f.IsRoCE() {
		return
	}
	p, queued, size := &m.ports[out.Index], out.Queued(f.Priority), units.Bytes(f.Size)
	if held := &p.heldBack[f.Priority]; *held > 0 {
		*held = min(*held-size, queued)
		return
	}
	if queued <= p.threshold || size < m.settings.PacketSize || !f.IsData() || f.Flags&frame.FECN != 0 {
		return
	}
	// A count in the place of a draw would mark the same one of flows that take turns.
	if m.random.IntN((m.settings.MarkingRate+1)*m.packetsPerFull) == 0 {
		f.Flags |= frame.FECN
		out.Counters.ECNMarks++
	}
}

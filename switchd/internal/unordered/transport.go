// Package unordered is reliable unordered delivery, which the transports of Ultra Ethernet and MRC share. Each packet may
// take its own path, the receiver keeps whatever comes, and only what is trimmed or lost is sent again.
//
// A message passes, file by file:
//
//	post.go       it is given a connection (connections.go), whose sending end is a sender (sender.go)
//	schedule.go   which waits for its window, rate and credit, and then for its turn at a port
//	transmit.go   packets are made as the wire is free (frames.go), and kept track of (scoreboard.go)
//	queues.go     a switch's queue that is full trims them (trim.go)
//	respond.go    the far NIC notes them (receiver.go), and replies with ACK, NACK and credit
//	feedback.go   the sender moves on or resends, and tells its controller and path chooser
//	timeout.go    if no reply comes, it resends or gives up, by one timer for all senders (alarms.go)
//
// Beside that path, fetch.go has what reading adds, and describe.go what both transports say of themselves.
// Package header has the seam to the bytes on the wire.
package unordered

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/feed"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/uec"
	"gselab/switchd/internal/unordered/header"
	"gselab/switchd/units"
)

// nicState is what all parts of one NIC's transport use.
type nicState struct {
	host     *nic.Host
	sizes    *uec.Sizes
	stats    *device.NICCounters
	counters *uec.Counters
	frames   frames
}

// transport holds the parts, which point at one another, and hands each call to the part that it is for.
type transport struct {
	nicState
	scheduler   scheduler
	transmitter transmitter
	responder   responder
	feedback    feedback
	timeouts    timeouts
	alarms      alarms
	connections connections
	poster      poster
	fetches     fetches
}

func newTransport(h *nic.Host, format header.Format) nic.Transport {
	t := new(transport)
	n := &t.nicState
	*n = nicState{
		host: h, sizes: uec.SizesOf(h.Config, h.Hardware), stats: &h.Counters.NIC, counters: uec.Group.Of(&h.Counters),
		frames: newFrames(h, format),
	}
	t.alarms = alarms{timer: h.NewTimer(t.alarms.ring), due: t.timeouts.check}
	t.scheduler = scheduler{nicState: n, alarms: &t.alarms, turns: make([][frame.Priorities]chassis.Turns[*exit], len(h.Ports))}
	t.transmitter = transmitter{nicState: n, scheduler: &t.scheduler, alarms: &t.alarms}
	t.connections = newConnections(n, &t.scheduler, &t.alarms)
	t.poster = poster{
		nicState: n, connections: &t.connections, scheduler: &t.scheduler, fetches: &t.fetches, feeds: feed.NewFeeds(h.Chassis),
	}
	t.fetches = fetches{poster: &t.poster, awaited: map[fetchKey]fetch{}}
	t.feedback = feedback{nicState: n, connections: &t.connections, scheduler: &t.scheduler, poster: &t.poster, timeouts: &t.timeouts}
	t.timeouts = timeouts{
		nicState: n, alarms: &t.alarms, scheduler: &t.scheduler, transmitter: &t.transmitter, feedback: &t.feedback, poster: &t.poster,
	}
	t.responder = responder{nicState: n, fetches: &t.fetches, receivers: map[connectionID]*receiver{}}
	chassis.KeepWarm(h.Chassis, t)
	return t
}

func (t *transport) Post(now units.Time, m device.Message) { t.poster.post(now, &m) }

func (t *transport) Produce(now units.Time, out *chassis.Port, priority uint8) *frame.Frame {
	s, entropy := t.scheduler.next(now, out, priority)
	if s == nil {
		return nil
	}
	f := t.transmitter.next(now, s, entropy)
	t.scheduler.schedule(now, s)
	t.scheduler.withdrawIfIdle(out, priority)
	return f
}

func (t *transport) Receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	switch layout := &t.frames.layout; f.Kind {
	case layout.Request:
		t.responder.request(now, in, f)
	case layout.Ack:
		t.feedback.ack(now, f)
	case layout.Nack:
		t.feedback.nack(now, f)
	case layout.Credit:
		if credit := t.frames.readCredit(f); credit.Asks {
			t.responder.creditRequest(now, in, f, credit)
		} else {
			t.feedback.credit(now, f.Src, credit)
		}
	}
}

// Explain implements nic.Explained.
func (t *transport) Explain(*frame.Frame) device.Packet { return t.transmitter.last }

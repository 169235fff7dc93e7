// Package roce is the RoCEv2 transport: reliable connections that carry SEND, WRITE and READ.
//
// Each part of it is a type with its own state. A message passes, file by file:
//
//	post.go       it is dealt to one or more queue pairs (connection.go, reuse.go, stripe.go), by package feed if it has a rate
//	schedule.go   each waits for its rate and its turn at the port, and for admission (admit.go)
//	transmit.go   packets (packet.go) are made from its state (sender.go) as the wire is free
//	respond.go    the far NIC finds their receiver, which checks their order (receiver.go)
//	reply.go      it replies with ACK and NAK (gaps.go), and with CNP (notify.go)
//	ack.go        the sender moves on or resends, and tells its controller (congestion.go) and path chooser (paths.go)
//	timeout.go    if no reply comes, it probes (probe.go, silence.go), by timers that follow the path (parameters.go)
//	              and share one of the NIC's (deadlines.go); go-back-N then starts again slowly (slow_restart.go)
//
// Beside that path:
//
//	read.go, answer.go, atomic.go  what READ and FetchAdd add
//	rnr.go, message_credits.go     what SEND adds
//	scheduled.go                   what an admission that clears each packet adds
//	explain.go                     what a trace is told of each packet
//	inspect.go                     what admissions ask about the queue pairs
//
// Connections are taken to be set up already. The end that posts has an even
// queue pair number, and its peer the next odd one.
package roce

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/feed"
	"gselab/switchd/internal/nic"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// transport holds the parts, which point at one another, and hands each call to the part that it is for.
type transport struct {
	perPacket
	queuePairs queuePairs
	gaps       gapReporter
	notifier   notifier
	buffers    receiveBuffers
	reader     reader
	answerer   answerer
	poster     poster
	striper    striper
	clearances clearances
	inspector  inspector
}

// perPacket has the parts that every packet passes, together so that they are in the cache together.
type perPacket struct {
	packets     packetizer
	scheduler   scheduler
	admitter    admitter
	transmitter transmitter
	control     congestionControl
	timeouts    timeouts
	requester   requester
	responder   responder
	sequencer   sequencer
	replier     replier
	paths       pathChoice
}

func newTransport(h *nic.Host) nic.Admitted {
	t := new(transport)
	t.packets = newPacketizer(h.Chassis)
	t.wireSending(h)
	t.wireReceiving(h)
	t.inspector = inspector{queuePairs: &t.queuePairs, timeouts: &t.timeouts, poster: &t.poster, clearances: &t.clearances}
	h.OnReroute(t.queuePairs.reroute)
	chassis.KeepWarm(h.Chassis, &t.perPacket)
	return t
}

func (t *transport) wireSending(h *nic.Host) {
	stats, settings, random := &h.Counters.NIC, &h.Settings.NIC, h.Random("source ports")
	t.scheduler = scheduler{
		turns: make([][frame.Priorities]chassis.Turns[*sender], len(h.Ports)), timer: h.NewTimer(t.scheduler.releasePaced),
	}
	t.timeouts = timeouts{
		stats: stats, settings: settings, scheduler: &t.scheduler, control: &t.control, paths: &t.paths, poster: &t.poster,
		timer: h.NewTimer(t.timeouts.check), probes: settings.AckTimeout == 0,
	}
	t.striper = striper{host: h, random: random, on: nic.Stripes(h.Chassis), plans: map[uint32][]stripe{}}
	t.admitter = admitter{packets: &t.packets, scheduler: &t.scheduler, timeouts: &t.timeouts, clearances: &t.clearances}
	t.control = newCongestionControl(h, &t.scheduler)
	t.paths = pathChoice{newChooser: h.NewPathChooser, selective: h.Has(mechanism.Selective)}
	t.queuePairs = queuePairs{
		host: h, random: random, scheduler: &t.scheduler, admitter: &t.admitter, clearances: &t.clearances, control: &t.control,
		paths: &t.paths, striper: &t.striper, sequencer: &t.sequencer,
		vacant: sender{peer: h.ID}, idle: map[uint32]uint32{}, lasting: map[connectionKey]*sender{},
	}
	t.poster = poster{
		host: h, settings: settings, queuePairs: &t.queuePairs, scheduler: &t.scheduler, striper: &t.striper, clearances: &t.clearances,
		admitter: &t.admitter, feeds: feed.NewFeeds(h.Chassis), split: map[int]split{},
	}
	t.transmitter = transmitter{
		stats: stats, settings: settings, packets: &t.packets, admitter: &t.admitter,
		timeouts: &t.timeouts, paths: &t.paths,
	}
	t.transmitter.chooseFlags(h)
	t.requester = requester{
		stats: stats, settings: settings, selective: h.Has(mechanism.Selective), scheduler: &t.scheduler, timeouts: &t.timeouts,
		control: &t.control, paths: &t.paths, poster: &t.poster, reader: &t.reader,
	}
}

func (t *transport) wireReceiving(h *nic.Host) {
	stats, settings := &h.Counters.NIC, &h.Settings.NIC
	t.replier = replier{stats: stats, settings: settings, selective: h.Has(mechanism.Selective), packets: &t.packets}
	t.notifier = newNotifier(h, &t.replier)
	t.sequencer = sequencer{host: h, stats: stats, replier: &t.replier, notifier: &t.notifier}
	t.gaps = gapReporter{host: h, replier: &t.replier, reader: &t.reader}
	t.buffers = receiveBuffers{chassis: h.Chassis, stats: stats, settings: settings, replier: &t.replier}
	t.reader = reader{
		stats: stats, settings: settings, selective: h.Has(mechanism.Selective), scheduler: &t.scheduler, timeouts: &t.timeouts,
		poster: &t.poster, sequencer: &t.sequencer, gaps: &t.gaps, replier: &t.replier, clearances: &t.clearances,
	}
	t.answerer = answerer{
		counters: &h.Counters, payload: settings.Payload, queuePairs: &t.queuePairs, scheduler: &t.scheduler, replier: &t.replier,
	}
	t.responder = responder{
		host: h, sequencer: &t.sequencer, replier: &t.replier, gaps: &t.gaps, buffers: &t.buffers, answerer: &t.answerer,
		control: &t.control, byQP: map[uint64]*receiver{}, partsSeen: map[uint64]uint32{},
	}
}

func (t *transport) Post(now units.Time, m device.Message) { t.poster.post(now, &m) }

func (t *transport) Produce(now units.Time, out *chassis.Port, priority uint8) *frame.Frame {
	// Queue pairs take turns, a packet each.
	for turns := &t.scheduler.turns[out.Index][priority]; !turns.Empty(); {
		q := turns.Pop()
		q.waiting = notWaiting
		if q.sendable() && (t.admitter.admission == nil || t.admitter.admits(now, q)) {
			return t.transmitter.next(now, q)
		}
	}
	return nil
}

// Departing schedules the next packet. Only now does the port know when it is
// free again, which tells whether the queue pair must wait for its rate.
func (t *transport) Departing(now units.Time, out *chassis.Port, f *frame.Frame) {
	q := t.transmitter.sending
	if q == nil {
		return
	}
	t.transmitter.sending = nil
	if t.striper.on {
		t.striper.pace(now, q, f.Wire())
	}
	t.scheduler.schedule(now, q)
	if t.scheduler.turns[out.Index][q.priority].Empty() {
		out.Withdraw(q.priority)
	}
}

func (t *transport) Receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	switch {
	case f.Kind != frame.RoCE:
	case f.QP&1 != 0:
		t.responder.receive(now, in, f)
	default:
		if q := t.queuePairs.requesterFor(f); q != nil {
			t.requester.receive(now, in, q, f)
		}
	}
}

func (t *transport) Obey(a nic.Admission) {
	t.admitter.admission, t.scheduler.unadmitted = a, map[uint32]*chassis.Turns[*sender]{}
	if scheduled := nic.ScheduledIn(a); scheduled != nil {
		t.clearances = clearances{admission: scheduled, responder: &t.responder, requests: map[*sender]*request{}}
		t.responder.host.OnDepart(t.clearances.watchNAKs)
	}
}

func (t *transport) Resume(now units.Time, dst uint32) { t.scheduler.resume(now, dst) }

// Connections is what nic.ConnectionsOf looks for.
func (t *transport) Connections() nic.Connections { return &t.inspector }

package switchside

import (
	"cmp"
	"math"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// feedback tells a NIC of a DGSQ's depth (4). Past the waterline the NIC is
// told to stop sending to that one destination, and then, as the DGSQ drains,
// how much more it may send. Each message expires, so any may be lost.
//
// A DGSQ needs to hold about a round trip of whatever rate it is granted, so
// the waterline follows its recent grants: a slow one takes little of the
// host's ingress memory, and leaves the rest to the host's other flows.
type feedback struct {
	sw      *datapath.Switch
	quantum units.Bytes
}

// throttle is what feedback keeps for each DGSQ.
type throttle struct {
	horizon units.Time
	// watched says that a packet has come.
	watched bool
	// recent sums the grants up to recentAt, fading with the horizon.
	recent   float64
	recentAt units.Time
	// toldAt is the time of the last feedback, and zero while the NIC is free.
	toldAt units.Time
	// announced is what the account will have been offered when the WRITEs under way end.
	announced units.Bytes
}

// fade brings the sum of recent grants up to now.
func (t *throttle) fade(now units.Time) {
	t.recent *= math.Exp(float64(t.recentAt-now) / float64(t.horizon))
	t.recentAt = now
}

func newFeedback(sw *datapath.Switch) *feedback {
	return &feedback{sw: sw, quantum: grant.Quantum(sw.Settings, sw.Hardware)}
}

// Horizon returns the time over which a DGSQ's grants count towards its waterline. It is half as long
// again as it takes to hear from the NIC and then get a grant, which lets a throttled flow regain its rate.
func Horizon(host device.Port, span wiring.Span, quantum units.Bytes) units.Time {
	return 3 * (span.RoundTrip + 2*host.LongestDelay() + host.Rate.TimeFor(2*quantum)) / 2
}

// Waterline returns gse.waterline, or that of a DGSQ with these recent grants whose host has this much room.
func Waterline(s *device.GSESettings, quantum, recent, room units.Bytes) units.Bytes {
	return cmp.Or(s.Waterline, quantum+min(recent, room*2/3))
}

func (b *feedback) waterline(q *dgsq) units.Bytes {
	return Waterline(&b.sw.Settings.GSE, b.quantum, units.Bytes(q.recent), b.room(q.host))
}

// room returns the memory that a host may use before it is paused.
func (b *feedback) room(host *chassis.Port) units.Bytes {
	return buffer.PortThreshold(b.sw.Buffer, host.Index, b.sw.Settings.PFC.Alpha)
}

// requestAhead makes up for an ingress too small to hold a round trip of packets: the
// DGSQ asks that far ahead for the rest of a WRITE, whose first packet gives its length.
func (b *feedback) requestAhead(q *dgsq, f *frame.Frame) {
	if f.Opcode == frame.OpWriteFirst {
		packets := units.Bytes(f.Arg) / b.sw.Settings.NIC.Payload
		q.announced = max(q.announced, q.account.Offered) + packets*b.sw.FullFrame(b.sw.Settings)
	}
	if needed := q.host.Rate.BytesIn(q.horizon); b.room(q.host) < needed {
		q.account.Foreseen = min(q.announced, q.account.Offered+needed*2/3)
	}
}

// afterArrival stops the NIC if a packet has taken its DGSQ over the waterline.
func (b *feedback) afterArrival(now units.Time, q *dgsq) {
	if !q.watched || q.toldAt == 0 && now > q.recentAt+q.horizon { // a new burst is taken to be served at line rate
		q.recent, q.recentAt = float64(q.host.Rate.BytesIn(q.horizon)), now
	}
	q.watched = true
	q.fade(now)
	if q.toldAt == 0 && q.bytes > b.waterline(q) {
		b.allow(now, q, 0)
	}
}

// afterGrant lets a stopped NIC fill the room that a grant of this much credit has made.
func (b *feedback) afterGrant(now units.Time, q *dgsq, granted units.Bytes) {
	if !q.watched {
		return
	}
	q.fade(now)
	room := b.waterline(q) - q.bytes
	q.recent += float64(granted)
	switch {
	case q.toldAt == 0 || room <= 0:
	case room > q.host.Rate.BytesIn(q.horizon)/2 || q.bytes == 0 && q.account.Open(b.quantum):
		b.unthrottle(now, q)
	default:
		b.allow(now, q, room)
	}
}

// renew keeps the NIC stopped while its DGSQ waits, and frees it after.
func (b *feedback) renew(now units.Time, q *dgsq) {
	switch {
	case q.toldAt == 0 || now < q.toldAt+q.account.Timeout:
	case q.account.Settled():
		b.unthrottle(now, q)
	default:
		b.allow(now, q, 0)
	}
}

func (b *feedback) allow(now units.Time, q *dgsq, bytes units.Bytes) {
	q.toldAt = now
	limit := message.Feedback{Dst: q.key.dst, Class: uint8(q.key.class), Bytes: bytes, Within: 2 * q.account.Timeout}
	sendFeedback(now, b.sw, q.host, limit)
}

func (b *feedback) unthrottle(now units.Time, q *dgsq) {
	q.toldAt = 0
	sendFeedback(now, b.sw, q.host, message.Feedback{Dst: q.key.dst, Class: uint8(q.key.class)})
}

func sendFeedback(now units.Time, sw *datapath.Switch, host *chassis.Port, limit message.Feedback) {
	sw.Counters.GSE.Feedbacks++
	sw.Enqueue(now, host, limit.Frame(sw.Chassis, host.Peer))
}

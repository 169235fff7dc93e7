package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/units"
)

// notices are how neighbours tell each other for how long the way to a GSP is congested, for either grants or data.
type notices struct {
	received congestedWays
	// sent has the end of the last wait that each neighbour was told of.
	sent    map[way]units.Time
	chassis *chassis.Chassis
	about   message.Subject
	// count is the counter of those sent.
	count *int64
}

type way struct{ gsp, port uint16 }

func newNotices(c *chassis.Chassis, about message.Subject, count *int64) notices {
	return notices{received: newCongestedWays(c), sent: map[way]units.Time{}, chassis: c, about: about, count: count}
}

// send tells a neighbour of a wait, unless it has been told of most of it.
func (n *notices) send(now units.Time, out *chassis.Port, gsp uint16, wait units.Time) {
	if wait <= 0 || out.PeerRole != device.Switch || now+wait/2 <= n.sent[way{gsp, out.Index}] {
		return
	}
	n.sent[way{gsp, out.Index}] = now + wait
	*n.count++
	out.Send(now, message.Notice{About: n.about, GSP: gsp, Wait: wait}.Frame(n.chassis, out.Peer))
}

func (n *notices) record(now units.Time, in *chassis.Port, notice message.Notice) {
	n.received.set(notice.GSP, in.Index, now+notice.Wait)
}

// congestedWays records, for each GSP and port, a time until which the way is congested.
type congestedWays struct {
	// last is the latest time recorded. After it, as mostly, the table need not be read.
	last units.Time
	// A GSP is in lone until a second port is recorded for it. Most have one way from a core, and a row of all ports would be waste.
	lone  ways[portTime]
	times ways[units.Time]
}

type portTime struct {
	port  uint16
	until units.Time
}

func newCongestedWays(c *chassis.Chassis) congestedWays {
	return congestedWays{lone: newWays[portTime](c, 1), times: newWays[units.Time](c, len(c.Ports))}
}

// until returns when a way is clear, which is now if it already is.
func (w *congestedWays) until(now units.Time, gsp, port uint16) units.Time {
	if w.last > now {
		if times := w.times.find(gsp); times != nil {
			return max(now, times[port])
		}
		if lone := w.lone.find(gsp); lone != nil && lone[0].port == port {
			return max(now, lone[0].until)
		}
	}
	return now
}

func (w *congestedWays) set(gsp, port uint16, until units.Time) {
	w.last = max(w.last, until)
	times := w.times.find(gsp)
	if times == nil {
		lone := &w.lone.to(gsp)[0]
		if lone.until == 0 || lone.port == port {
			*lone = portTime{port, until}
			return
		}
		times = w.times.to(gsp)
		times[lone.port] = lone.until
	}
	times[port] = until
}

package gse

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// The Opcode of a notice.
const (
	aboutGrants = iota
	aboutData
)

// notices are how neighbours tell each other for how long the way to a GSP is congested, for either grants or data.
type notices struct {
	received, sent congestedWays
	chassis        *chassis.Chassis
	about          uint8
	// count is the counter of those sent.
	count *int64
}

// send tells a neighbour of a wait, unless it has been told of most of it.
func (n *notices) send(now units.Time, out *chassis.Port, gsp uint16, wait units.Time) {
	if wait <= 0 || out.PeerRole != device.Switch || now+wait/2 <= n.sent.until(0, gsp, out.Index) {
		return
	}
	n.sent.set(gsp, out.Index, now+wait)
	f := n.chassis.Control(frame.Notice, out.Peer, nil)
	f.Opcode, f.GSE.DstGSP, f.Arg = n.about, gsp, nanoseconds(wait)
	*n.count++
	out.Send(now, f)
}

// take records a neighbour's notice, which stays the caller's.
func (n *notices) take(now units.Time, in *chassis.Port, f *frame.Frame) {
	n.received.set(f.GSE.DstGSP, in.Index, now+duration(f.Arg))
}

// congestedWays records, for each GSP and port, a time until which the way is congested.
type congestedWays struct {
	// last is the latest time recorded. After it, as mostly, the table need not be read.
	last units.Time
	// times is indexed by prefix and then by port, and filled on demand.
	times [][]units.Time
}

// until returns when a way is clear, which is now if it already is.
func (w *congestedWays) until(now units.Time, gsp, port uint16) units.Time {
	if w.last > now && int(gsp) < len(w.times) && int(port) < len(w.times[gsp]) {
		return max(now, w.times[gsp][port])
	}
	return now
}

func (w *congestedWays) set(gsp, port uint16, until units.Time) {
	w.times = grownTo(w.times, gsp)
	w.times[gsp] = grownTo(w.times[gsp], port)
	w.times[gsp][port] = until
	w.last = max(w.last, until)
}

// grownTo returns list, grown if need be to have this index.
func grownTo[T any](list []T, index uint16) []T {
	return append(list, make([]T, max(0, int(index)+1-len(list)))...)
}

// nanoseconds and duration convert to and from the times in control messages.
func nanoseconds(t units.Time) uint32 { return uint32(min(t, units.Second) / units.Nanosecond) }
func duration(ns uint32) units.Time   { return units.Time(ns) * units.Nanosecond }

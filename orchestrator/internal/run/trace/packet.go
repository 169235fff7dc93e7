package trace

import (
	"unsafe"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// packet is a transport's frame on its way. A reply has no flow, and its trail begins as it leaves.
// Tracing is bound by misses of the cache, so what every hop needs fills the first line, and the rest is seldom touched.
type packet struct {
	flow *flow
	// in is the port of the node that it is in, or on its way to, at which it comes in.
	in *port
	at units.Time
	// queued and longestQueue are the trail's, for the way so far. crossed is the time that it has been on links.
	queued, crossed units.Time
	longestQueue    vote[Port]
	identity        uint32
	// step counts the links that it has taken.
	step          uint8
	again, marked bool
	hold          hold

	// rest has its sender's waits, which came to waitedBefore, and those of its own that are not queueing.
	rest         trail
	waitedBefore units.Time
	// number is its place among its flow's packets.
	number     int64
	connection *connection
	sentAt     units.Time
	// late is the part of crossed that counts as queueing.
	late units.Time
	_    [40]byte
}

// hold is what has had a packet in its present switch, before its port.
type hold uint8

const (
	byStage hold = iota + 1
	byHoldQueue
)

// trail returns the whole of it.
func (p *packet) trail() trail {
	t := p.rest
	t.at = p.at
	t.waits[results.Queueing] += p.queued
	t.longestQueue.add(p.longestQueue.leader, p.longestQueue.lead)
	return t
}

// queue adds a wait at a port. For a packet that is sent again, every wait is recovery.
func (p *packet) queue(at *port, time units.Time) {
	if p.again {
		p.rest.waits[results.Recovery] += time
	} else if time > 0 {
		p.queued += time
		p.longestQueue.add(at.id, time)
	}
}

// identityOf tells a packet from a later frame in the same memory, which a switch has made. It is never zero.
func identityOf(f *frame.Frame) uint32 { return (f.Src<<20^f.Dst<<10^f.PSN)<<1 | 1 }

// pageFrames is how many frames' records are made together.
const pageFrames = 512

// packets has the record of each frame that is followed. A frame has no room for one.
type packets struct {
	// pages is for data, and is indexed by a frame's address. A pool makes its frames side by
	// side, and uses them again, so this map stays small where one of all frames would not.
	pages map[uintptr]*[pageFrames]packet
	// recent has some of those again, at the low bits of their keys, and is quicker still.
	recent [1 << 10]struct {
		key  uintptr
		page *[pageFrames]packet
	}
	// replies has the few that may end a flow.
	replies map[*frame.Frame]*packet
}

// dataRecord returns that of a data frame, or of the last in its place.
func (ps *packets) dataRecord(f *frame.Frame) *packet {
	place := uintptr(unsafe.Pointer(f)) / unsafe.Sizeof(*f)
	key := place / pageFrames
	recent := &ps.recent[key%uintptr(len(ps.recent))]
	if recent.key != key {
		if ps.pages[key] == nil {
			ps.pages[key] = new([pageFrames]packet)
		}
		recent.key, recent.page = key, ps.pages[key]
	}
	return &recent.page[place%pageFrames]
}

// recordFor returns a record to overwrite, for a frame that is like that of an event.
func (ps *packets) recordFor(f *frame.Frame, e *event) *packet {
	if e.Frame.IsData() {
		return ps.dataRecord(f)
	}
	ps.replies[f] = new(packet)
	return ps.replies[f]
}

// of returns the record of an event's frame, or nil.
func (ps *packets) of(e *event) (p *packet) {
	if e.Frame.IsData() {
		p = ps.dataRecord(e.original)
	} else if e.Frame.Kind.IsTransport() {
		p = ps.replies[e.original]
	}
	if p == nil || p.identity != identityOf(&e.Frame) {
		return nil
	}
	if p.flow != nil && p.flow.ended {
		p.flow = nil
	}
	return p
}

// follows reports whether a frame that is not data has a record.
func (ps *packets) follows(f *frame.Frame) bool { return ps.replies[f] != nil }

// forget is for a frame that has ended, or is not followed.
func (ps *packets) forget(e *event) { delete(ps.replies, e.original) }

package trace

import (
	"gselab/switchd/units"
	"gselab/traffic"
)

// flow is one that is under way, or a signal.
type flow struct {
	ended bool
	hops  hops

	*traffic.Flow
	start, ideal units.Time
	// senders has one for each port of a host by which its packets have left.
	senders []*sender
	// packets counts those that it has sent, and fresh the bytes of those that went for the first time.
	packets int64
	fresh   units.Bytes
	// atHostRate is the time of the latter at nic.rate.
	atHostRate units.Time
	// passedOver counts those since the last that switches follow.
	passedOver int32
	// lastSent is when the latest left.
	lastSent units.Time

	// asked is the trail of a fetch's request, once that has arrived.
	asked *trail
	// delivered is the bytes that have arrived. Once that is all, or is about to be, it awaitsReply.
	delivered   units.Bytes
	awaitsReply bool
	// counted says that its receiver has counted some as goodput.
	counted bool
	order   order
	// arrival is a copy of the latest packet to bring new bytes. It is at zero if there has been none.
	arrival  packet
	progress *Progress

	// downlinkBusy is port.busy of the link to its destination, at its start.
	downlinkBusy units.Time
	// pauses finds the source of most of what its packets have waited for pauses in switches.
	pauses vote[Source]
	// marks counts its packets that were marked, by the source of the queue that did it.
	marks map[Source]int
	// place is its number among the flows of its pair, and oldestPlace that of the oldest that was under way at its start.
	pair               *pair
	place, oldestPlace int
	// leader is the flow whose packets stand for this one's, if the fabric multicasts them.
	leader *flow
}

// spare is the bulk of a flow that has ended, for the next. The flow itself is not used again, as packets may still point to it.
type spare struct {
	slots    []hop
	progress *Progress
}

// progressSteps is how many spans a Progress has at most.
const progressSteps = 32

// Progress has the bytes that arrived in each Step from a flow's start.
type Progress struct {
	Step  units.Time
	Bytes [progressSteps]units.Bytes
}

// add spreads the bytes of a packet over the time in which they arrived, which ended so long since the start.
func (p *Progress) add(since, wire units.Time, bytes units.Bytes) {
	for since >= p.Step*progressSteps {
		for i := range progressSteps / 2 {
			p.Bytes[i] = p.Bytes[2*i] + p.Bytes[2*i+1]
		}
		clear(p.Bytes[progressSteps/2:])
		p.Step *= 2
	}
	for i := since / p.Step; bytes > 0; i-- {
		part := bytes
		if within := since - i*p.Step; within < wire && i > 0 {
			part = bytes * units.Bytes(within) / units.Bytes(wire)
			since, wire = since-within, wire-within
		}
		p.Bytes[i] += part
		bytes -= part
	}
}

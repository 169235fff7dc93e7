package trace

import (
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// packet is a transport's frame on its way. A reply has no flow, and its trail begins as it leaves.
// Tracing is bound by misses of the cache, so what every hop needs fills the first line, and the rest a second.
type packet struct {
	flow *flow
	// in is the port of the node that it is in, or on its way to, at which it comes in.
	in *port
	at units.Time
	// sentAt is when it left its host.
	sentAt units.Time
	// queued and longestQueue are the trail's, for the way so far. crossed is the time that it has been on links.
	queued, crossed brief
	longestQueue    vote[Port]
	identity        uint32
	// step counts the links that it has taken.
	step          uint8
	again, marked bool
	hold          hold

	// waits has its sender's, and those of its own but for queueing. The ideal's place is left out.
	waits [results.StateCount - 1]brief
	// pauser is the source of most of the pauses, by this lead.
	pauser     Source
	pauserLead brief
	silence    brief
	// late is the part of crossed that counts as queueing.
	late brief
	// number is its place among its flow's packets.
	number uint32
	// weight is how many of them it stands for in switches: itself and those passed over before it, or none.
	weight     int32
	connection *connection
}

// brief is a time in half the room, to seven digits. The waits are fitted to a flow's time in the end.
type brief float32

func (p *packet) waited(state results.State) units.Time { return units.Time(p.waits[state-1]) }

func (p *packet) wait(state results.State, time units.Time) { p.waits[state-1] += brief(time) }

func (p *packet) pause(by Source, time units.Time) {
	if time > 0 {
		p.wait(results.Paused, time)
		v := vote[Source]{p.pauser, units.Time(p.pauserLead)}
		v.add(by, time)
		p.pauser, p.pauserLead = v.leader, brief(v.lead)
	}
}

// hold is what has had a packet in its present switch, before its port.
type hold uint8

const (
	byStage hold = iota + 1
	byHoldQueue
)

// carry gives it the trail of its sender.
func (p *packet) carry(t *trail) {
	for i := range p.waits {
		p.waits[i] = brief(t.waits[i+1])
	}
	p.longestQueue, p.pauser, p.pauserLead, p.silence = t.longestQueue, t.pauser.leader, brief(t.pauser.lead), brief(t.silence)
}

// trail returns the whole of it.
func (p *packet) trail() trail {
	t := trail{at: p.at, longestQueue: p.longestQueue, pauser: vote[Source]{p.pauser, units.Time(p.pauserLead)}, silence: units.Time(p.silence)}
	for i, time := range p.waits {
		t.waits[i+1] = units.Time(time)
	}
	t.waits[results.Queueing] += units.Time(p.queued)
	return t
}

// queue adds a wait at a port. For a packet that is sent again, every wait is recovery.
func (p *packet) queue(at *port, time units.Time) {
	if p.again {
		p.wait(results.Recovery, time)
	} else if time > 0 {
		p.queued += brief(time)
		p.longestQueue.add(at.id, time)
	}
}

// identityOf tells a packet from a later frame in the same memory, which a switch has made. It is never zero.
func identityOf(f *frame.Frame) uint32 { return (f.Src<<20^f.Dst<<10^f.PSN)<<1 | 1 }

package roce

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/entropy"
	"gselab/switchd/units"
)

// pathChoice has each sender's chooser pick the source ports, and tells it how the packets fare.
// A READ and its answer keep to one path, as no ACK would tell of them.
type pathChoice struct {
	// newChooser is nil if every queue pair keeps its source port.
	newChooser func() entropy.Chooser
	selective  bool
	// flow and outcome are scratch, which would otherwise be allocated for each call.
	flow    entropy.Flow
	outcome entropy.Outcome
}

func (p *pathChoice) start(now units.Time, q *sender) {
	if p.newChooser == nil || !q.acknowledged() {
		return
	}
	if q.chooser == nil {
		q.chooser, q.history = chassis.Required(p.newChooser(), "PathChooser"), new(history)
	}
	p.flow = entropy.Flow{Now: now, Peer: q.peer, Entropy: q.sourcePort, RoundTrip: q.parameters.RoundTrip}
	q.chooser.Start(&p.flow)
}

func (p *pathChoice) pick(now units.Time, q *sender) uint16 {
	if q.chooser == nil {
		return q.sourcePort
	}
	return q.chooser.Pick(entropy.Packet{Now: now})
}

// acknowledged takes a reply, whose source port is that of the packet that drew it.
func (p *pathChoice) acknowledged(now units.Time, q *sender, ack *frame.Frame) {
	switch syndrome := ack.Syndrome(); {
	case ack.Flags&markedFlag != 0:
		p.report(now, q, ack.SrcPort, entropy.Marked)
	case syndrome <= frame.SyndromeAck || syndrome == syndromeSACK:
		p.report(now, q, ack.SrcPort, entropy.Acknowledged)
	}
}

// resent blames the path that a packet last took. Under go-back-N only the first is known to be lost.
func (p *pathChoice) resent(now units.Time, q *sender, packet uint64) {
	if q.chooser != nil && (p.selective || packet == q.window.Acked) {
		p.report(now, q, q.history.At(packet).entropy, entropy.Lost)
	}
}

// timedOut is for a sender with packets outstanding.
func (p *pathChoice) timedOut(now units.Time, q *sender) {
	if q.chooser != nil {
		p.report(now, q, q.history.At(q.window.Acked).entropy, entropy.TimedOut)
	}
}

func (p *pathChoice) report(now units.Time, q *sender, sourcePort uint16, fate entropy.Fate) {
	p.outcome = entropy.Outcome{Now: now, Entropy: sourcePort, Fate: fate}
	q.chooser.Report(&p.outcome)
}

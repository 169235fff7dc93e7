package roce

import (
	"math/rand/v2"

	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/entropy"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

const (
	// firstQP leaves out queue pairs 0 and 1, which are InfiniBand's own.
	firstQP = 2
	// RoCE NICs take UDP source ports from the dynamic range.
	firstSourcePort, sourcePorts = entropy.First, entropy.Count
)

// queuePairs is the table of a NIC's senders. It makes them, starts and stops their flows, and reuses them.
type queuePairs struct {
	host       *nic.Host
	random     *rand.Rand
	scheduler  *scheduler
	admitter   *admitter
	clearances *clearances
	control    *congestionControl
	paths      *pathChoice
	striper    *striper
	sequencer  *sequencer

	// requesters and records are indexed by (number - firstQP) / 2.
	requesters []*sender
	records    []pairRecord
	// vacant stands in requesters for those whose sender has gone to spares.
	vacant sender
	spares []*sender
	// idle heads lists of finished queue pairs, for reuse, as pairRecord.nextIdle does.
	idle    map[uint32]uint32
	lasting map[connectionKey]*sender
	// answers send what peers read.
	answers []*sender
}

// connectionKey has no name, links, part or priority for a connection that does not last.
type connectionKey struct {
	name           int
	peer           uint32
	links          linkPair
	part, priority uint8
	// persistent says that it works on memory that a nic.ScheduledAdmission has acquired.
	reads, atomics, persistent bool
}

// connect returns the lasting queue pair of that name, or else one as good as
// new: with its own source port, at line rate.
func (p *queuePairs) connect(now units.Time, key connectionKey, priority uint8, links linkPair) *sender {
	if key.name != 0 {
		q := p.lasting[key]
		if q == nil {
			q = p.open(now, p.newRequester(key), priority, links)
			p.lasting[key] = q
		}
		return q
	}
	q := p.reuse(key)
	if q == nil {
		q = p.newRequester(key)
	}
	return p.open(now, q, priority, links)
}

func (p *queuePairs) nextNumber() uint32 { return firstQP + 2*uint32(len(p.requesters)) }

func (p *queuePairs) newRequester(key connectionKey) *sender {
	// A number stays unused if it would say the wrong thing about whether its data is scheduled.
	if p.clearances.needed() && key.persistent == (p.nextNumber()&nic.ScheduledBit != 0) {
		p.requesters = append(p.requesters, &sender{peer: p.host.ID})
	}
	q := p.newSender(key, p.nextNumber())
	if len(p.requesters) == 0 { // many hosts never have another
		chassis.KeepWarm(p.host.Chassis, q)
	}
	p.requesters = append(p.requesters, q)
	p.records = append(p.records, make([]pairRecord, len(p.requesters)-len(p.records))...)
	return q
}

func (p *queuePairs) newAnswer(peer, peerQP uint32) *sender {
	h := p.host
	q := &sender{peer: peer, peerQP: peerQP, recovery: h.Recovery.NewSender(), limit: maxUnacknowledged}
	q.parameters = parametersFor(h, peer)
	p.answers = append(p.answers, q)
	return q
}

func (p *queuePairs) open(now units.Time, q *sender, priority uint8, links linkPair) *sender {
	var sourcePort uint16 // RoCEv1 has none
	if !p.host.V1 {
		sourcePort = uint16(firstSourcePort + p.random.IntN(sourcePorts))
		if p.striper.on {
			sourcePort = p.striper.aim(sourcePort, q.peer, links)
		}
	}
	p.startFlow(now, q, priority, sourcePort)
	q.openedAt = q.window.End
	return q
}

func (p *queuePairs) startFlow(now units.Time, q *sender, priority uint8, sourcePort uint16) {
	q.priority, q.sourcePort = priority, sourcePort
	q.port = p.host.PortTo(now, q.peer, sourcePort)
	p.control.start(now, q)
	p.paths.start(now, q)
	if q.log != nil {
		q.log.Restart()
	}
}

// stop takes a sender that has nothing left to send off every list.
func (p *queuePairs) stop(now units.Time, q *sender) {
	p.scheduler.unschedule(q)
	q.awaited, q.probe.due = false, false
	p.admitter.announce(now, q, 0)
	if q.feed != nil {
		q.feed.Stop()
		q.feed = nil
	}
}

// abandon ends a queue pair for good, as its peer's state is unknown, and returns what it had left to do.
func (p *queuePairs) abandon(now units.Time, q *sender) []transfer {
	left := q.transfers
	q.transfers, q.window = nil, recovery.Window{Acked: q.window.End, Highest: q.window.End, End: q.window.End}
	p.stop(now, q)
	delete(p.lasting, q.key)
	if p.clearances.needed() {
		p.clearances.admission.Forget(q.peer)
	}
	return left
}

// reroute moves queue pairs off the links that no longer lead to their peers, and back.
func (p *queuePairs) reroute(now units.Time) {
	clear(p.striper.plans)
	for _, list := range [][]*sender{p.requesters, p.answers} {
		for _, q := range list {
			if q.port == nil { // an unused number
				continue
			}
			if port := p.host.PortTo(now, q.peer, q.sourcePort); port != q.port {
				p.scheduler.unschedule(q)
				q.port = port
				p.scheduler.schedule(now, q)
			}
		}
	}
}

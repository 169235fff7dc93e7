package nic

import (
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

const (
	// firstQP leaves out queue pairs 0 and 1, which are InfiniBand's own.
	firstQP = 2
	// RoCE NICs take UDP source ports from the dynamic range.
	firstSourcePort, sourcePorts = 0xC000, 0x4000
)

// connections are the queue pairs that this NIC posts on.
type connections struct {
	// requesters and records are indexed by (number - firstQP) / 2.
	requesters []*sender
	records    []pairRecord
	// parked stands in requesters for those whose sender has gone to spares.
	parked sender
	spares []*sender
	// idle heads lists of finished queue pairs, for reuse, as pairRecord.nextIdle does.
	idle    map[uint32]uint32
	lasting map[connectionKey]*sender
	// split has the messages that are spread over several queue pairs.
	split map[int]split
	// plans has the stripes to each peer, for as long as the routes stand.
	plans map[uint32][]stripe
	// dealt is scratch for Post.
	dealt []part
}

// connectionKey has no name, links, part or priority for a connection that does not last.
type connectionKey struct {
	name           int
	peer           uint32
	links          linkPair
	part, priority uint8
	// persistent says that it works on memory that the ScheduledAdmission has acquired.
	reads, atomics, persistent bool
}

// connect returns the lasting queue pair of that name, or else one as good as
// new: with its own source port, at line rate.
func (n *NIC) connect(now units.Time, key connectionKey, priority uint8, links linkPair) *sender {
	if key.name != 0 {
		if n.lasting[key] == nil {
			n.lasting[key] = n.open(now, n.newRequester(key), priority, links)
		}
		return n.lasting[key]
	}
	q := n.unpark(key)
	if q == nil {
		q = n.newRequester(key)
	}
	return n.open(now, q, priority, links)
}

func (n *NIC) nextNumber() uint32 { return firstQP + 2*uint32(len(n.requesters)) }

func (n *NIC) newRequester(key connectionKey) *sender {
	n.skipNumber(key.persistent)
	q := n.newSender(key, n.nextNumber())
	n.requesters = append(n.requesters, q)
	n.records = append(n.records, make([]pairRecord, len(n.requesters)-len(n.records))...)
	return q
}

func (n *NIC) open(now units.Time, q *sender, priority uint8, links linkPair) *sender {
	var sourcePort uint16 // RoCEv1 has none
	if !n.V1 {
		sourcePort = uint16(firstSourcePort + n.entropy.IntN(sourcePorts))
		if n.striping {
			sourcePort = n.aim(sourcePort, q.peer, links)
		}
	}
	n.restart(now, q, priority, sourcePort)
	q.openedAt = q.window.End
	return q
}

// restart makes a sender begin a new flow.
func (n *NIC) restart(now units.Time, q *sender, priority uint8, sourcePort uint16) {
	q.priority, q.sourcePort, q.sendAt = priority, sourcePort, 0
	q.port = n.portTo(now, q.peer, sourcePort)
	if q.rate == nil || len(n.Ports) > 1 {
		q.rate = n.newController(q)
	}
	q.rate.Restart()
	if window := congestion.WindowOf(q.rate); window != nil {
		window.Open(InitialWindow(n.Config, q.peer), MinTimeout(n.Config, q.peer))
	}
	if q.log != nil {
		q.log.Restart()
	}
}

// rest takes a sender that has nothing left to send off every list.
func (n *NIC) rest(now units.Time, q *sender) {
	n.unschedule(q)
	q.awaited, q.probe.due = false, false
	n.announce(now, q, 0)
}

// abandon ends a queue pair for good, as its peer's state is unknown, and returns what it had left to do.
func (n *NIC) abandon(now units.Time, q *sender) []transfer {
	left := q.transfers
	q.transfers, q.window = nil, recovery.Window{Acked: q.window.End, Highest: q.window.End, End: q.window.End}
	n.rest(now, q)
	delete(n.lasting, q.key)
	if n.booker != nil {
		n.booker.Forget(q.peer)
	}
	return left
}

// reconnect moves a flow off a reused queue pair that its peer, having
// restarted, no longer knows. A new connection would not have noticed.
func (n *NIC) reconnect(now units.Time, stale *sender) {
	left := n.abandon(now, stale)
	q := n.open(now, n.newRequester(stale.key), stale.priority, n.linksOf(stale))
	for _, t := range left {
		q.add(t, n.settings.Payload)
	}
	n.schedule(now, q)
}

package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// pairRecord is what lasts of a queue pair between its flows. A NIC may come
// to have one for every host, so the sender itself goes on to serve other peers.
type pairRecord struct {
	// end is the first packet of the next flow.
	end     uint64
	askedAt units.Time
	peer    uint32
	// nextIdle is one more than the index of the next finished queue pair of the same kind.
	nextIdle uint32
}

// idleKey is the part of a key that a connection has if it does not last.
func (k *connectionKey) idleKey() uint32 {
	key := k.peer
	for _, flag := range [...]bool{k.reads, k.atomics, k.persistent} {
		if key <<= 1; flag {
			key |= 1
		}
	}
	return key
}

// park lists a finished queue pair for reuse, and frees its sender unless that knows more than the record.
func (n *NIC) park(q *sender) {
	i, key := (q.peerQP-firstQP)/2, q.key.idleKey()
	n.records[i] = pairRecord{end: q.window.End, askedAt: q.askedAt, peer: q.peer, nextIdle: n.idle[key]}
	n.idle[key] = i + 1
	if q.key.reads || q.credits != nil || q.flight != nil || n.booker != nil || len(n.Ports) > 1 || n.Settings.Injection.StaticRate {
		return
	}
	n.requesters[i] = &n.parked
	n.spares = append(n.spares, q)
}

// unpark returns the queue pair of that kind that finished last, or nil.
func (n *NIC) unpark(key connectionKey) *sender {
	place := n.idle[key.idleKey()]
	if place == 0 {
		return nil
	}
	i := place - 1
	record := &n.records[i]
	n.idle[key.idleKey()] = record.nextIdle
	if n.requesters[i] == &n.parked {
		q := n.newSender(key, firstQP+2*i)
		q.window.Acked, q.window.Highest, q.window.End, q.askedAt = record.end, record.end, record.end, record.askedAt
		n.requesters[i] = q
	}
	return n.requesters[i]
}

// newSender takes over the parts of a spare one, if there is any.
func (n *NIC) newSender(key connectionKey, number uint32) *sender {
	var q *sender
	terms, selective := n.termsFor(key.peer), n.mechanisms.Recovery.Selective && !key.reads
	switch last := len(n.spares) - 1; {
	case key.reads:
		q = &sender{recovery: new(readRequests), responses: n.newReceiver(key.peer, number|1, readerTerms(terms))}
		q.responses.reader = q
	case last >= 0:
		q, n.spares = n.spares[last], n.spares[:last]
		*q = sender{recovery: q.recovery, rate: q.rate, transfers: q.transfers, log: q.log, deadlineEntry: q.deadlineEntry}
		q.recovery.Rewind(&q.window)
	default:
		q = &sender{recovery: n.mechanisms.Recovery.NewSender()}
		if selective {
			q.log = new(recovery.SendLog)
		}
	}
	q.key, q.peer, q.peerQP, q.terms, q.limit = key, key.peer, number|1, terms, maxUnacknowledged
	if selective { // beyond that the receiver would discard packets, and could name only one at a time
		q.limit = uint64(terms.Reach)
	}
	if n.settings.Window > 0 {
		q.limit = min(q.limit, uint64(max(1, n.settings.Window/n.settings.Payload)))
	}
	return q
}

// requesterFor returns the queue pair that a reply is for, or nil. One that is parked has no transfers.
func (n *NIC) requesterFor(f *frame.Frame) *sender {
	i := int(f.QP-firstQP) / 2
	if i >= len(n.requesters) {
		return nil
	}
	if q := n.requesters[i]; q.peer == f.Src || q == &n.parked && n.records[i].peer == f.Src {
		return q
	}
	return nil
}

package roce

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/mechanism"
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
		key <<= 1
		if flag {
			key |= 1
		}
	}
	return key
}

// release lists a finished queue pair for reuse, and frees its sender unless that knows more than the record.
func (p *queuePairs) release(q *sender) {
	i, key := (q.peerQP-firstQP)/2, q.key.idleKey()
	p.records[i] = pairRecord{end: q.window.End, askedAt: q.askedAt, peer: q.peer, nextIdle: p.idle[key]}
	p.idle[key] = i + 1
	h := p.host
	if q.key.reads || q.credits != nil || q.board != nil || p.clearances.needed() || len(h.Ports) > 1 || h.Settings.Injection.StaticRate {
		return
	}
	p.requesters[i] = &p.vacant
	p.spares = append(p.spares, q)
}

// reuse returns the queue pair of that kind that finished last, or nil.
func (p *queuePairs) reuse(key connectionKey) *sender {
	place := p.idle[key.idleKey()]
	if place == 0 {
		return nil
	}
	i := place - 1
	record := &p.records[i]
	p.idle[key.idleKey()] = record.nextIdle
	if p.requesters[i] == &p.vacant {
		q := p.newSender(key, firstQP+2*i)
		q.window.Acked, q.window.Highest, q.window.End, q.askedAt = record.end, record.end, record.end, record.askedAt
		p.requesters[i] = q
	}
	return p.requesters[i]
}

// newSender takes over the parts of a spare one, if there is any.
func (p *queuePairs) newSender(key connectionKey, number uint32) *sender {
	var q *sender
	h := p.host
	parameters, selective := parametersFor(h, key.peer), h.Has(mechanism.Selective) && !key.reads
	switch last := len(p.spares) - 1; {
	case key.reads:
		q = &sender{recovery: new(readRequests), responses: p.sequencer.newReceiver(key.peer, number|1, readerParameters(parameters))}
		q.responses.reader = q
	case last >= 0:
		q, p.spares = p.spares[last], p.spares[:last]
		*q = sender{
			recovery: q.recovery, controller: q.controller, lineRate: q.lineRate, chooser: q.chooser, history: q.history,
			transfers: q.transfers, log: q.log, deadlineEntry: q.deadlineEntry,
		}
		q.recovery.Rewind(&q.window)
	case h.Congestion.Needs.Window:
		board := new(recovery.Scoreboard)
		q = &sender{recovery: board, board: board}
	default:
		q = &sender{recovery: h.Recovery.NewSender()}
		if selective {
			q.log = new(recovery.SendLog)
		}
	}
	q.key, q.peer, q.peerQP, q.parameters, q.limit = key, key.peer, number|1, parameters, maxUnacknowledged
	if selective { // beyond that the receiver would discard packets, and could name only one at a time
		q.limit = uint64(parameters.Reach)
	}
	if s := &h.Settings.NIC; s.Window > 0 {
		q.limit = min(q.limit, uint64(max(1, s.Window/s.Payload)))
	}
	return q
}

// requesterFor returns the queue pair that a reply is for, or nil. One that is vacant has no transfers.
func (p *queuePairs) requesterFor(f *frame.Frame) *sender {
	i := int(f.QP-firstQP) / 2
	if i >= len(p.requesters) {
		return nil
	}
	if q := p.requesters[i]; q.peer == f.Src || q == &p.vacant && p.records[i].peer == f.Src {
		return q
	}
	return nil
}

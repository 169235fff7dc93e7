package nic

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

const (
	// Immediate data is a message's tag below the number of its other parts.
	partsShift = 24
	// shortPriority is where nic.short_message moves a message.
	shortPriority = 5
)

// part is one queue pair's share of a message: the packets from first up to end.
type part struct {
	links linkPair
	// index counts the queue pairs on those links.
	index      uint8
	first, end units.Bytes
}

type split struct {
	open    int
	failure string
}

// Post implements device.NIC. It deals the message's packets to its queue pairs.
func (n *NIC) Post(now units.Time, m device.Message) {
	switch {
	case len(n.Ports) == 0:
		n.finish(now, m.ID, "the host has no link")
		return
	case m.Operation == device.FetchOp && m.Size != atomicSize:
		n.finish(now, m.ID, "a fetch-op works on 8 bytes; give it that size")
		return
	}
	payload := n.settings.Payload
	n.dealt = n.dealStripes(n.dealt[:0], &m, (m.Size+payload-1)/payload)
	if len(n.dealt) > 1 {
		n.split[m.ID] = split{open: len(n.dealt)}
	}
	for i, p := range n.dealt {
		key := connectionKey{
			peer: m.Dst, reads: m.Operation.Fetches(), atomics: m.Operation == device.FetchOp,
			persistent: n.booker != nil && m.Operation >= device.Put,
		}
		if m.Connection != 0 {
			key.name, key.links, key.part, key.priority = m.Connection, p.links, p.index, m.Priority
		}
		q := n.connect(now, key, PriorityOf(n.settings, m.Priority, m.Size), p.links)
		t := transfer{id: m.ID, verb: verbs[m.Operation], immediate: m.Tag&device.MaxTag | uint32(len(n.dealt)-1)<<partsShift}
		if t.verb == send && i > 0 { // the first stripe takes the receive buffer, and the others write to it
			t.verb = write
		}
		for left := min(m.Size, p.end*payload) - p.first*payload; left > 0; left -= t.size {
			t.size = min(left, frame.MaxMessage)
			t.final = t.size == left
			t.notifies = t.final && m.Notify
			q.add(t, payload)
		}
		n.schedule(now, q)
	}
}

// PriorityOf picks a new connection's priority. A lasting one keeps that of its first message.
func PriorityOf(s *device.NICSettings, priority uint8, size units.Bytes) uint8 {
	if priority == frame.DataPriority && size <= s.ShortMessage {
		return shortPriority
	}
	return priority
}

// complete reports the messages that are acknowledged in full.
func (n *NIC) complete(now units.Time, q *sender) {
	for len(q.transfers) > 0 && q.transfers[0].end <= q.window.Acked {
		t := q.transfers[0]
		q.transfers = q.transfers[:copy(q.transfers, q.transfers[1:])]
		if len(q.transfers) == 0 {
			n.rest(now, q)
			if q.key.name == 0 {
				n.park(q)
			}
		}
		if t.final {
			n.finish(now, t.id, "")
		}
	}
}

func (n *NIC) fail(now units.Time, q *sender, reason string) {
	for _, t := range n.abandon(now, q) {
		if t.final {
			n.finish(now, t.id, reason)
		}
	}
}

// finish ends one part of a message, and with the last the message.
func (n *NIC) finish(now units.Time, id int, failure string) {
	if s, found := n.split[id]; found {
		failure = cmp.Or(s.failure, failure)
		if s.open > 1 {
			n.split[id] = split{open: s.open - 1, failure: failure}
			return
		}
		delete(n.split, id)
	}
	if failure == "" {
		n.stats.MessagesCompleted++
	} else {
		n.stats.MessagesFailed++
	}
	n.app.Completed(now, device.Completion{ID: id, Failure: failure})
}

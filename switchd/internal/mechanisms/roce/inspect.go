package roce

import (
	"slices"

	"gselab/switchd/units"
)

// inspector implements nic.Connections.
type inspector struct {
	queuePairs *queuePairs
	timeouts   *timeouts
	poster     *poster
	clearances *clearances
}

func (i *inspector) EachBusy(visit func(dst uint32, priority uint8, port uint16)) {
	for _, q := range i.queuePairs.requesters {
		if q.waiting != notWaiting || !q.key.reads && q.window.Acked < q.window.Highest {
			visit(q.peer, q.priority, q.port.Index)
		}
	}
	for _, q := range i.queuePairs.answers {
		if q.waiting != notWaiting {
			visit(q.peer, q.priority, q.port.Index)
		}
	}
}

func (i *inspector) RestartTimeouts(now units.Time, peer uint32, atPeer bool) {
	for _, q := range i.queuePairs.requesters {
		if q.peer == peer && q.awaited && (atPeer && q.key.reads || !atPeer && q.waiting == forAdmission) {
			i.timeouts.restart(now, q)
		}
	}
}

func (i *inspector) HoldsAnswer(peer uint32) bool {
	return slices.ContainsFunc(i.queuePairs.answers, func(q *sender) bool { return q.peer == peer && q.waiting == forAdmission })
}

func (i *inspector) Progressed(now units.Time, peerQP uint32) {
	requesters := i.queuePairs.requesters
	if at := int(peerQP-firstQP) / 2; peerQP&1 != 0 && at < len(requesters) && requesters[at].awaited {
		i.timeouts.restart(now, requesters[at])
	}
}

func (i *inspector) FailScheduled(now units.Time, peer uint32, priority uint8, reason string) {
	pending := func(q *sender) bool { return q.peer == peer && q.priority == priority && i.clearances.pending(q) }
	for _, q := range i.queuePairs.answers {
		if pending(q) {
			q.window.End = q.window.Acked
			i.queuePairs.stop(now, q)
		}
	}
	i.failAll(now, pending, reason)
}

func (i *inspector) FailPersistent(now units.Time, peer uint32, reason string) {
	i.failAll(now, func(q *sender) bool { return q.peer == peer && q.key.persistent && len(q.transfers) > 0 }, reason)
}

// failAll chooses first, since the application may post anew when it learns of a failure.
func (i *inspector) failAll(now units.Time, fails func(*sender) bool, reason string) {
	var chosen []*sender
	for _, q := range i.queuePairs.requesters {
		if fails(q) {
			chosen = append(chosen, q)
		}
	}
	for _, q := range chosen {
		i.poster.giveUp(now, q, reason)
	}
}

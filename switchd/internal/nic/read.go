package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// readRequests is the recovery of a queue pair that reads. It has one READ out
// at a time, and recovers by asking again for all from the first packet missing.
type readRequests struct{ out bool }

func (r *readRequests) Next(w *recovery.Window) uint64 {
	if r.out && w.Acked < w.Highest {
		return w.End
	}
	return w.Acked
}

func (r *readRequests) Sent(*recovery.Window, uint64)    { r.out = true }
func (r *readRequests) Missing(*recovery.Window, uint64) { r.out = false }
func (r *readRequests) Rewind(*recovery.Window)          { r.out = false }
func (r *readRequests) Frontier(w *recovery.Window) uint64 {
	if r.out {
		return w.Highest
	}
	return w.Acked
}

// answerRead starts to send what a READ or FetchAdd asks for, in place of any earlier answer.
func (n *NIC) answerRead(now units.Time, r *receiver, request *frame.Frame) {
	if request.Opcode == frame.OpReadRequest {
		n.stats.ReadRequests++
	}
	q := r.answer
	if q == nil && request.PSN != 0 { // the connection began before this NIC did
		n.acknowledge(now, r, uint64(request.PSN), frame.SyndromeInvalidNAK, 0)
		return
	}
	if q == nil {
		q = &sender{peer: r.peer, peerQP: r.peerQP, recovery: n.mechanisms.Recovery.NewSender(), limit: maxUnacknowledged}
		r.answer, n.readResponders = q, append(n.readResponders, q)
	}
	first := uint64(max(0, unwrap(request.PSN, q.window.Highest)))
	answer := transfer{verb: readResponse, size: units.Bytes(request.Arg)}
	if request.Opcode == frame.OpFetchAdd {
		var wanted bool
		if answer, wanted = n.execute(q, request, first); !wanted {
			return
		}
	}
	n.rest(now, q)
	if q.rate == nil || q.sourcePort != request.SrcPort || q.priority != request.Priority {
		n.restart(now, q, request.Priority, request.SrcPort)
	}
	q.transfers, q.window.Acked, q.window.End = q.transfers[:0], first, first
	q.add(answer, n.settings.Payload)
	q.recovery.Rewind(&q.window)
	n.schedule(now, q)
}

// readsSelectively reports whether a reader names each missing packet, in place of asking again for all from the gap.
func (n *NIC) readsSelectively() bool { return n.mechanisms.Recovery.Selective && n.booker == nil }

// answerAgain resends the packet of an answer that its reader names.
func (n *NIC) answerAgain(now units.Time, q *sender, nak *frame.Frame) {
	if q == nil {
		return
	}
	n.stats.NAKsReceived++
	if packet := unwrap(nak.Arg&psnMask, q.window.Highest); packet >= int64(q.window.Acked) && packet < int64(q.window.End) {
		q.recovery.Missing(&q.window, uint64(packet))
		n.schedule(now, q)
	}
}

// takeResponse takes in a packet of a READ's answer, which is also its acknowledgement.
func (n *NIC) takeResponse(now units.Time, in *chassis.Port, q *sender, f *frame.Frame) {
	r := q.responses
	n.heard(now, in, r, f)
	if n.take(now, r, f, r.numberOf(f)) {
		n.stats.GoodputBytes += fetched(f)
	}
	if expected := r.recovery.Expected(); expected > q.window.Acked {
		n.measure(now, q, expected)
		n.advance(now, q, expected)
	}
	n.watchGaps(now, r)
	n.complete(now, q)
	n.schedule(now, q)
}

func (n *NIC) readAgain(now units.Time, q *sender, packet uint64) {
	if packet == q.window.Acked && len(q.transfers) > 0 && n.heeds(now, q, packet, q.responses.probed, false) {
		n.stats.ImpliedNAKs++
		if n.booker != nil && !q.key.persistent {
			n.booker.Release(now, q.peer, q.priority)
		}
		q.recovery.Missing(&q.window, packet)
		n.schedule(now, q)
	}
}

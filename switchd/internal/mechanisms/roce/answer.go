package roce

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// answerer sends what peers read.
type answerer struct {
	counters   *device.Counters
	payload    units.Bytes
	queuePairs *queuePairs
	scheduler  *scheduler
	replier    *replier
	// word is what peers' atomics work on.
	word uint32
}

// answer starts to send what a READ or FetchAdd asks for, in place of any earlier answer.
func (a *answerer) answer(now units.Time, r *receiver, request *frame.Frame) {
	if request.Opcode == frame.OpReadRequest {
		a.counters.NIC.ReadRequests++
	}
	if r.answer == nil && request.PSN != 0 { // the connection began before this NIC did
		a.replier.acknowledge(now, r, uint64(request.PSN), frame.SyndromeInvalidNAK, 0)
		return
	}
	if r.answer == nil {
		r.answer = a.queuePairs.newAnswer(r.peer, r.peerQP)
	}
	q := r.answer
	first := uint64(max(0, unwrap(request.PSN, q.window.Highest)))
	answer, wanted := transfer{verb: readResponse, size: units.Bytes(request.Arg)}, true
	if request.Opcode == frame.OpFetchAdd {
		answer, wanted = a.execute(q, request, first)
	}
	if !wanted {
		return
	}
	a.queuePairs.stop(now, q)
	if q.controller == nil || q.sourcePort != request.SrcPort || q.priority != request.Priority {
		a.queuePairs.startFlow(now, q, request.Priority, request.SrcPort)
	}
	q.transfers, q.window.Acked, q.window.End = q.transfers[:0], first, first
	q.add(answer, a.payload)
	q.recovery.Rewind(&q.window)
	a.scheduler.schedule(now, q)
}

// takeNAK resends the packet of an answer that its reader names.
func (a *answerer) takeNAK(now units.Time, q *sender, nak *frame.Frame) {
	if q == nil {
		return
	}
	a.counters.NIC.NAKsReceived++
	if packet := unwrap(nak.Arg&psnMask, q.window.Highest); packet >= int64(q.window.Acked) && packet < int64(q.window.End) {
		q.recovery.Missing(&q.window, uint64(packet))
		a.scheduler.schedule(now, q)
	}
}

// takeProbe answers a reader's probe with one that follows the answer, or asks for a request that never came.
func (a *answerer) takeProbe(now units.Time, r *receiver, f *frame.Frame) {
	if q := r.answer; q != nil && unwrap(f.Arg, q.window.End) <= int64(q.window.End) {
		q.probe.due = true
		a.scheduler.schedule(now, q)
		return
	}
	r.probed = true
	a.replier.sendNAK(now, r, uint64(f.PSN+1), f.PSN+1)
}

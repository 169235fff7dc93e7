package roce

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// execute returns the answer to the FetchAdd with this packet number, and false
// for one so old that its requester has moved on. A queue pair for atomics
// carries nothing else and has one out at a time, so only the last answer is kept.
func (a *answerer) execute(q *sender, request *frame.Frame, number uint64) (transfer, bool) {
	if number < q.window.End {
		a.counters.NIC.DuplicatePackets++
		return q.transfers[0], number+1 == q.window.End
	}
	original := a.word
	a.word += request.Arg
	a.counters.ST.FetchOps++
	return transfer{verb: atomicAck, size: nic.AtomicSize, immediate: original}, true
}

// fetched returns the message bytes that f carries in its headers.
func fetched(f *frame.Frame) units.Bytes {
	if f.Opcode == frame.OpAtomicAck {
		return nic.AtomicSize
	}
	return 0
}

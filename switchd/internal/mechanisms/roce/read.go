package roce

import (
	"gselab/switchd/device"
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

// reader takes in the answers to this NIC's READs.
type reader struct {
	stats      *device.NICCounters
	settings   *device.NICSettings
	selective  bool
	scheduler  *scheduler
	timeouts   *timeouts
	poster     *poster
	sequencer  *sequencer
	gaps       *gapReporter
	replier    *replier
	clearances *clearances
}

// receive takes in a packet of an answer, which is also the READ's acknowledgement.
func (rd *reader) receive(now units.Time, in *chassis.Port, q *sender, f *frame.Frame) {
	r := q.responses
	if f.IsProbe() {
		rd.takeProbe(now, in, q, f)
		return
	}
	rd.sequencer.noteArrival(now, in, r, f)
	if rd.sequencer.take(now, r, f, r.numberOf(f)) {
		rd.stats.GoodputBytes += fetched(f)
	}
	if expected := r.recovery.Expected(); expected > q.window.Acked {
		rd.timeouts.measure(now, q, expected)
		rd.timeouts.advance(now, q, expected)
	}
	rd.gaps.watch(now, r)
	rd.poster.complete(now, q)
	rd.scheduler.schedule(now, q)
}

// takeProbe takes the probe that follows an answer, which shows that the peer is there and what is missing.
func (rd *reader) takeProbe(now units.Time, in *chassis.Port, q *sender, f *frame.Frame) {
	q.responses.noteWayBack(in, f)
	q.responses.probed = true
	q.peerAlive(rd.settings.RetryLimit)
	rd.gaps.probed(now, q.responses, f)
}

// askAgain names a missing packet, or where that cannot be done asks again for all from the gap.
func (rd *reader) askAgain(now units.Time, q *sender, packet uint64) {
	if r := q.responses; rd.selective && !rd.clearances.needed() {
		rd.stats.ImpliedNAKs++
		q.probe.resent = true
		rd.replier.sendNAK(now, r, r.recovery.Expected(), uint32(packet))
		return
	}
	if packet == q.window.Acked && len(q.transfers) > 0 && rd.timeouts.confirmLoss(now, q, packet, q.responses.probed, false) {
		rd.stats.ImpliedNAKs++
		if rd.clearances.needed() && !q.key.persistent {
			rd.clearances.admission.Release(now, q.peer, q.priority)
		}
		q.recovery.Missing(&q.window, packet)
		rd.scheduler.schedule(now, q)
	}
}

package nic

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// drainedFlag marks a NAK from a NIC to which nothing has come for a while. No queue then explains the gap.
const drainedFlag = frame.FECN

// quietTrips is that while, in idle round trips.
const quietTrips = 2

// gaps are the receivers that still have something to report.
type gaps struct {
	withGaps []*receiver
	gapTimer *chassis.Timer
	// takenAt is when a packet last came.
	takenAt units.Time
}

// watchGaps asks for what is missing, now or when it is overdue.
func (n *NIC) watchGaps(now units.Time, r *receiver) {
	at := r.recovery.ReportAt()
	if at == units.Never || r.refused {
		return
	}
	if at <= now {
		r.recovery.Report(now, func(packet uint64) { n.askAgain(now, r, packet) })
		if at = r.recovery.ReportAt(); at == units.Never {
			return
		}
	}
	if n.gapTimer == nil {
		n.gapTimer = n.NewTimer(n.reportGaps)
	}
	if drainedAt := n.drainedAt(r); drainedAt > now {
		at = min(at, drainedAt)
	}
	n.gapTimer.NoLaterThan(at)
	if !r.listed {
		r.listed = true
		n.withGaps = append(n.withGaps, r)
	}
}

func (n *NIC) drainedAt(r *receiver) units.Time { return n.takenAt + r.quiet }

// reportGaps also names every gap once more as the NIC falls quiet, since senders wait while they see queues.
func (n *NIC) reportGaps(now units.Time) {
	n.withGaps = slices.DeleteFunc(n.withGaps, func(r *receiver) bool {
		if holder, holds := r.recovery.(recovery.Holder); holds && n.drainedAt(r) == now {
			holder.Hurry(now)
		}
		n.watchGaps(now, r)
		r.listed = r.recovery.ReportAt() != units.Never
		return !r.listed
	})
}

func (n *NIC) askAgain(now units.Time, r *receiver, packet uint64) {
	switch {
	case r.reader != nil && !n.readsSelectively():
		n.readAgain(now, r.reader, packet)
	case r.reader != nil:
		n.stats.ImpliedNAKs++
		r.reader.probe.resent = true
		n.sendNAK(now, r, r.recovery.Expected(), uint32(packet))
	case n.mechanisms.Recovery.Selective:
		n.sendNAK(now, r, r.recovery.Expected(), uint32(packet))
	default:
		n.sendNAK(now, r, r.recovery.Expected(), r.messages)
	}
}

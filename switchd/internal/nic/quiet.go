package nic

import (
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// quiet watches the ACKs of the whole NIC. A queue pair that shares a full path with many others
// hears seldom, and learns to probe late. But when all of them fall silent, no queue explains it.
type quiet struct {
	// heardAt is the last news of any queue pair, and least that queue pair's shortest wait before a probe.
	heardAt, least units.Time
	armed          bool
	doublings      uint8
	// delay is what the queues have lately added to the time between two ACKs.
	delay recovery.Peak
}

func (w *quiet) dueAt(now units.Time) units.Time {
	return w.heardAt + min(w.least+silenceMargin*w.delay.At(now), units.MaxTime>>w.doublings)<<w.doublings
}

// noteNews follows an ACK that made progress, or a NAK that was heeded.
func (n *NIC) noteNews(now units.Time, q *sender) {
	w := &n.quiet
	restarts := !w.armed || w.doublings > 0
	w.heardAt, w.least, w.doublings = now, ProbeWait(&q.terms), 0
	if restarts && n.probes {
		w.armed = true
		n.ackTimer.NoLaterThan(w.dueAt(now))
	}
}

// checkQuiet has the queue pairs probe at once if the whole NIC has heard nothing for long.
func (n *NIC) checkQuiet(now units.Time) {
	w := &n.quiet
	if w.dueAt(now) <= now {
		var silent []*sender
		w.armed = false
		for _, c := range n.awaiting {
			if q := c.sender; q.checkAt == c.at && q.awaited && !q.fullWait && !n.timesItself(q) {
				w.armed = true
				silent = append(silent, q)
			}
		}
		for _, q := range silent {
			if q.awaited && (now-q.probe.quietSince)>>q.probe.doublings >= ProbeWait(&q.terms) {
				q.awaited = false
				n.timeOut(now, q)
			}
		}
		for w.dueAt(now) <= now && w.doublings < mostDoublings {
			w.doublings++
		}
	}
	w.armed = w.armed && w.dueAt(now) > now
	if w.armed {
		n.ackTimer.NoLaterThan(w.dueAt(now))
	}
}

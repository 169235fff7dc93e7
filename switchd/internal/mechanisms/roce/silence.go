package roce

import (
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// silence watches the ACKs of the whole NIC. A queue pair that shares a full path with many others
// gets few ACKs, and learns to probe late. But when all of them fall silent, no queue explains it.
type silence struct {
	// newsAt is the last news of any queue pair, and least that queue pair's shortest wait before a probe.
	newsAt, least units.Time
	armed         bool
	doublings     uint8
	// delay is what the queues have lately added to the time between two ACKs.
	delay recovery.Peak
}

func (w *silence) dueAt(now units.Time) units.Time {
	return w.newsAt + min(w.least+silenceMargin*w.delay.At(now), units.MaxTime>>w.doublings)<<w.doublings
}

// noteNews follows an ACK that made progress, or a NAK that shows a loss.
func (t *timeouts) noteNews(now units.Time, q *sender) {
	w := &t.silence
	restarts := !w.armed || w.doublings > 0
	w.newsAt, w.least, w.doublings = now, firstProbeWait(&q.parameters), 0
	if restarts && t.probes {
		w.armed = true
		t.timer.NoLaterThan(w.dueAt(now))
	}
}

// checkSilence has the queue pairs probe at once if the whole NIC has had no news for long.
func (t *timeouts) checkSilence(now units.Time) {
	w := &t.silence
	if w.dueAt(now) <= now {
		var silent []*sender
		w.armed = false
		for _, c := range t.awaiting {
			if q := c.sender; q.checkAt == c.at && q.awaited && !q.fullWait && !t.followsWindow(q) {
				w.armed = true
				silent = append(silent, q)
			}
		}
		for _, q := range silent {
			if q.awaited && (now-q.probe.silentSince)>>q.probe.doublings >= firstProbeWait(&q.parameters) {
				q.awaited = false
				t.expire(now, q)
			}
		}
		for w.dueAt(now) <= now && w.doublings < mostDoublings {
			w.doublings++
		}
	}
	w.armed = w.armed && w.dueAt(now) > now
	if w.armed {
		t.timer.NoLaterThan(w.dueAt(now))
	}
}

package switchside

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// These count reorder waits.
const (
	// askWaits bounds the time between two requests for markers.
	askWaits = 4
	// deadlockWaits is how long a GSP that is full of early packets releases none before it counts as deadlocked.
	deadlockWaits = 8
	// giveUpWaits is the least for which a packet waits for markers that do not come.
	giveUpWaits = 256
)

// longestGap outlasts the queues of the path. It ends a gap when the markers are held up for good.
func longestGap(s *device.Settings, span wiring.Span) units.Time {
	return cmp.Or(s.GSE.ReorderWait, max(giveUpWaits*grant.ReorderWait(s, span), span.Drain(s, span.Links+1)))
}

// LongestWait returns the longest that GSE waits on a span before it tries again or gives up.
func LongestWait(s *device.Settings, span wiring.Span) units.Time {
	return max(longestGap(s, span), grant.LongestBackoff(grant.Timeout(s, span)))
}

// gapTimer watches the streams that miss a packet. It asks for markers, and gives up on a gap that they cannot end.
type gapTimer struct {
	// streams lists those that may have early packets.
	streams  []*inStream
	timer    *chassis.Timer
	router   *router
	releaser *releaser
	// deadlockProneUntil is the end of the time after a deadlock in which the next is not waited for.
	deadlockProneUntil units.Time
}

func newGapTimer(router *router, releaser *releaser) *gapTimer {
	g := &gapTimer{router: router, releaser: releaser}
	g.timer = router.sw.NewTimer(g.checkAll)
	router.sw.Holds(g.countEarly)
	return g
}

// start times a gap that has just opened.
func (g *gapTimer) start(now units.Time, stream *inStream) {
	stream.dueAt = now + stream.wait
	g.timer.NoLaterThan(stream.dueAt)
	if !stream.watched {
		stream.watched = true
		g.streams = append(g.streams, stream)
	}
}

func (g *gapTimer) checkAll(now units.Time) {
	g.streams = slices.DeleteFunc(g.streams, func(stream *inStream) bool {
		if len(stream.early) > 0 && stream.dueAt <= now {
			g.check(now, stream)
		}
		stream.watched = len(stream.early) > 0
		if stream.watched {
			g.timer.NoLaterThan(stream.dueAt)
		}
		return !stream.watched
	})
}

func (g *gapTimer) check(now units.Time, stream *inStream) {
	paused := datapath.ReviewPauses(g.router.sw, now)
	full := paused && g.mostlyEarlyPackets()
	limit := stream.longest
	switch {
	case full && g.stalled(now, stream): // the missing packets must need a link that stays paused, so order gives way
		g.deadlockProneUntil = now + stream.longest
		limit = stream.wait
	case !g.router.reaches(stream.key.Src):
		limit = stream.wait
	}
	g.releaser.giveUpBefore(now, stream, now-limit)

	oldest := now
	for _, p := range stream.early {
		oldest = min(oldest, p.arrived)
	}
	stream.dueAt = oldest + stream.wait
	if stream.dueAt <= now {
		g.requestMarkers(now, stream.key, full)
		stream.dueAt = now + min(now-oldest, askWaits*stream.wait)
	}
}

// requestMarkers also asks the source to stop spraying if this GSP has no memory left to restore order with.
func (g *gapTimer) requestMarkers(now units.Time, key message.Stream, full bool) {
	sw := g.router.sw
	f := message.NewMarkerRequest(sw.Chassis, key, now, full)
	sw.Counters.GSE.MarkerRequests++
	sw.Pass(now, sw.Route(now, f, key.Src), f)
}

// mostlyEarlyPackets reports whether they take more memory than what the hosts are about to take.
func (g *gapTimer) mostlyEarlyPackets() bool {
	sw := g.router.sw
	var leaving units.Bytes
	for i := range sw.Ports {
		if sw.Ports[i].PeerRole == device.Host {
			leaving += sw.Ports[i].Counters.QueueBytes
		}
	}
	return sw.Counters.GSE.ReorderBytes > leaving
}

// stalled reports whether no early packet has left for so long that a full GSP is deadlocked.
func (g *gapTimer) stalled(now units.Time, stream *inStream) bool {
	waits := units.Time(deadlockWaits)
	if now < g.deadlockProneUntil {
		waits = 1
	}
	return now >= max(g.releaser.releasedAt, stream.early[0].arrived)+waits*stream.wait
}

func (g *gapTimer) countEarly() (count int) {
	for _, stream := range g.streams {
		for _, p := range stream.early {
			if p.frame != nil {
				count++
			}
		}
	}
	return count
}

package gse

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// allThatIsFree is a factor that lifts any PFC threshold to the whole free buffer.
const allThatIsFree = 1e4

const (
	// askWaits bounds the time between two requests for markers, in reorder waits.
	askWaits = 4
	// stuckWaits is how long a GSP that is full of early packets releases none before it counts as deadlocked.
	stuckWaits = 8
	// patientWaits is the least for which a packet waits for markers that do not come, in reorder waits.
	patientWaits = 256
)

// inStream restores the order of what one GSP sends here at one priority (3.2.3).
// A missing packet is given up for lost once markers show that it is, or after
// gse.reorder_wait if that is set.
type inStream struct {
	key      streamKey
	listed   bool
	expected uint32
	// early is sorted by seq.
	early []earlyPacket
	// movedAt is when expected last advanced, and dueAt when a gap may have lasted too long.
	movedAt, dueAt units.Time
	// A packet waits for wait before markers are asked for, and for longest in all.
	wait, longest units.Time
}

// earlyPacket repeats the Seq of its frame, so that sorting reads no frames.
type earlyPacket struct {
	// frame is nil once it has overtaken those before it.
	frame   *frame.Frame
	seq     uint32
	arrived units.Time
}

type reordering struct {
	inStreams map[streamKey]*inStream
	// recentStream is indexed by source GSP, and spares most packets the map.
	recentStream []*inStream
	// waiting lists the streams that may have early packets.
	waiting      []*inStream
	reorderTimer *chassis.Timer
	// releasedAt is when an early packet of any stream last left.
	releasedAt units.Time
	// impatientUntil is the end of the time after a deadlock in which the next is not waited for.
	impatientUntil units.Time
	overtaking
}

func (s *stage) startReordering() {
	s.reordering = reordering{
		inStreams: map[streamKey]*inStream{}, recentStream: make([]*inStream, len(s.prefixes)), reorderTimer: s.NewTimer(s.checkGaps),
		overtaking: overtaking{crowdedAt: s.Buffer.Free() / crowdedShare},
	}
	// Pausing a GSF for packets that wait here could hold back the one they wait for.
	for i := range s.Ports {
		if s.Ports[i].PeerRole == device.Switch {
			s.Buffer.Favour(uint16(i), allThatIsFree)
		}
	}
	s.Holds(func() (held int) {
		for _, stream := range s.waiting {
			for _, p := range stream.early {
				if p.frame != nil {
					held++
				}
			}
		}
		return held
	})
}

// ahead returns how far seq lies past the expected packet; the numbers wrap.
func (stream *inStream) ahead(seq uint32) int32 { return int32(seq - stream.expected) }

func (s *stage) streamOf(f *frame.Frame) *inStream {
	key := streamKeyOf(f)
	recent := &s.recentStream[f.GSE.SrcGSP]
	if *recent == nil || (*recent).key != key {
		if *recent = s.inStreams[key]; *recent == nil {
			*recent = s.newStream(key)
			s.inStreams[key] = *recent
		}
	}
	return *recent
}

func (s *stage) newStream(key streamKey) *inStream {
	span := grant.Between(s.Config, key.src)
	return &inStream{key: key, wait: grant.ReorderWait(s.Settings, span), longest: longestGap(s.Settings, span)}
}

// longestGap outlasts the queues of the path. It ends a gap when the markers are held up for good.
func longestGap(s *device.Settings, span wiring.Span) units.Time {
	return cmp.Or(s.GSE.ReorderWait, max(patientWaits*grant.ReorderWait(s, span), span.Drain(s, span.Links+1)))
}

// LongestWait returns the longest that GSE waits on a span before it tries again or gives up.
func LongestWait(s *device.Settings, span wiring.Span) units.Time {
	return max(longestGap(s, span), grant.LongestBackoff(grant.Timeout(s, span)))
}

func (s *stage) reorder(now units.Time, f *frame.Frame) {
	stream := s.streamOf(f)
	switch ahead := stream.ahead(f.GSE.Seq); {
	case ahead > 0:
		s.hold(now, stream, f)
	case ahead < 0 && (len(stream.early) > 0 || now < stream.movedAt+stream.wait):
		s.stats.LatePackets++
		s.deliver(now, f)
	default: // the expected packet, or an old number on a quiet stream: its source has restarted
		stream.expected, stream.movedAt = f.GSE.Seq+1, now
		s.deliverInOrder(now, f)
		s.release(now, stream, 0)
	}
}

func (s *stage) hold(now units.Time, stream *inStream, f *frame.Frame) {
	i := len(stream.early)
	for i > 0 && stream.ahead(stream.early[i-1].seq) > stream.ahead(f.GSE.Seq) {
		i--
	}
	if len(stream.early) == 0 {
		stream.dueAt = now + stream.wait
		s.reorderTimer.NoLaterThan(stream.dueAt)
	}
	stream.early = slices.Insert(stream.early, i, earlyPacket{f, f.GSE.Seq, now})
	if !stream.listed {
		stream.listed = true
		s.waiting = append(s.waiting, stream)
	}
	s.stats.ReorderedPackets++
	s.stats.ReorderBytes += units.Bytes(f.Size)
	s.stats.PeakReorderBytes = max(s.stats.PeakReorderBytes, s.stats.ReorderBytes)
	s.overtake(now, stream, i)
}

// release delivers the first forced early packets whatever is missing, and then those in order.
func (s *stage) release(now units.Time, stream *inStream, forced int) {
	count := 0
	for _, p := range stream.early {
		if stream.ahead(p.seq) > 0 {
			if count >= forced {
				break
			}
			s.stats.ReorderTimeouts++
		}
		count++
		if count < len(stream.early) && stream.early[count].frame != nil {
			prefetch.Of(stream.early[count].frame)
		}
		stream.expected, stream.movedAt = p.seq+1, now
		if p.frame != nil {
			s.stats.ReorderBytes -= units.Bytes(p.frame.Size)
			s.deliverInOrder(now, p.frame)
		}
	}
	if count > 0 {
		stream.early, s.releasedAt = slices.Delete(stream.early, 0, count), now
	}
	if s.nextPSN != nil {
		s.overtake(now, stream, 0)
	}
}

// giveUpBefore delivers the packets that had come by a time, whatever is missing before them.
func (s *stage) giveUpBefore(now units.Time, key streamKey, arrived units.Time) {
	stream := s.inStreams[key]
	if stream == nil {
		return
	}
	overdue := 0
	for i, f := range stream.early {
		if f.arrived <= arrived {
			overdue = i + 1
		}
	}
	s.release(now, stream, overdue)
}

func (s *stage) checkGaps(now units.Time) {
	s.waiting = slices.DeleteFunc(s.waiting, func(stream *inStream) bool {
		if len(stream.early) > 0 && stream.dueAt <= now {
			s.checkGap(now, stream)
		}
		stream.listed = len(stream.early) > 0
		if stream.listed {
			s.reorderTimer.NoLaterThan(stream.dueAt)
		}
		return !stream.listed
	})
}

func (s *stage) checkGap(now units.Time, stream *inStream) {
	full := s.fullOfEarlyPackets(now)
	if full && s.deadlocked(now, stream) || !s.reaches(stream.key.src) {
		s.giveUpBefore(now, stream.key, now-stream.wait)
	} else {
		s.giveUpBefore(now, stream.key, now-stream.longest)
	}
	oldest := now
	for _, f := range stream.early {
		oldest = min(oldest, f.arrived)
	}
	stream.dueAt = oldest + stream.wait
	if stream.dueAt <= now {
		s.askForMarkers(now, stream.key, full)
		stream.dueAt = now + min(now-oldest, askWaits*stream.wait)
	}
}

// fullOfEarlyPackets reports whether a link stays paused for them, more than for what the hosts will take.
func (s *stage) fullOfEarlyPackets(now units.Time) bool {
	if !s.ReviewPauses(now) {
		return false
	}
	var leaving units.Bytes
	for i := range s.Ports {
		if s.Ports[i].PeerRole == device.Host {
			leaving += s.Ports[i].Counters.QueueBytes
		}
	}
	return s.stats.ReorderBytes > leaving
}

// deadlocked reports, of a GSP that is full, whether the missing packets must need a link that stays paused. Order then gives way.
func (s *stage) deadlocked(now units.Time, stream *inStream) bool {
	waits := units.Time(stuckWaits)
	if now < s.impatientUntil {
		waits = 1
	}
	if now < max(s.releasedAt, stream.early[0].arrived)+waits*stream.wait {
		return false
	}
	s.impatientUntil = now + stream.longest
	return true
}

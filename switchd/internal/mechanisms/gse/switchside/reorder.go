package switchside

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// unlimitedShare is a factor that lifts any PFC threshold to the whole free buffer.
const unlimitedShare = 1e4

// inStream is what one GSP sends here at one priority.
type inStream struct {
	key      message.Stream
	expected uint32
	// watched says that the gapTimer lists it.
	watched bool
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

// ahead returns how far seq lies past the expected packet; the numbers wrap.
func (stream *inStream) ahead(seq uint32) int32 { return int32(seq - stream.expected) }

// reorderer restores the order of each stream (3.2.3). A missing packet is given up
// for lost once markers show that it is, or after gse.reorder_wait if that is set.
type reorderer struct {
	streams map[message.Stream]*inStream
	// recent is indexed by source GSP, and spares most packets the map.
	recent   []*inStream
	chassis  *chassis.Chassis
	stats    *device.GSECounters
	releaser releaser
	gaps     *gapTimer
}

func newReorderer(router *router, toHosts *delivery) *reorderer {
	sw := router.sw
	r := &reorderer{
		streams: map[message.Stream]*inStream{}, recent: make([]*inStream, len(router.prefixes)),
		chassis: sw.Chassis, stats: &sw.Counters.GSE,
		releaser: releaser{
			delivery: toHosts, stats: &sw.Counters.GSE, crowdedAt: sw.Buffer.Free() / crowdedShare, unordered: sw.Has(mechanism.Unordered),
		},
	}
	chassis.KeepWarm(sw.Chassis, r)
	chassis.KeepTableWarm(sw.Chassis, r.recent)
	r.gaps = newGapTimer(router, &r.releaser)
	// Pausing a GSF for packets that wait here could hold back the one they wait for.
	for i := range sw.Ports {
		if sw.Ports[i].PeerRole == device.Switch {
			buffer.Favour(sw.Buffer, uint16(i), unlimitedShare)
		}
	}
	return r
}

// take receives an admitted packet.
func (r *reorderer) take(now units.Time, f *frame.Frame) {
	stream := r.streamOf(f)
	switch ahead := stream.ahead(f.GSE.Seq); {
	case ahead > 0:
		r.hold(now, stream, f)
	case ahead < 0 && (len(stream.early) > 0 || now < stream.movedAt+stream.wait):
		r.stats.LatePackets++
		r.releaser.delivery.deliver(now, f)
	default: // the expected packet, or an old number on a quiet stream: its source has restarted
		stream.expected, stream.movedAt = f.GSE.Seq+1, now
		r.releaser.deliver(now, f)
		r.releaser.release(now, stream, 0)
	}
}

func (r *reorderer) streamOf(f *frame.Frame) *inStream {
	key := message.StreamOf(f)
	recent := &r.recent[key.Src]
	if *recent == nil || (*recent).key != key {
		*recent = r.findOrAdd(key)
	}
	return *recent
}

func (r *reorderer) findOrAdd(key message.Stream) *inStream {
	stream := r.streams[key]
	if stream == nil {
		s, span := r.chassis.Settings, grant.Between(r.chassis.Config, key.Src)
		stream = &inStream{key: key, wait: grant.ReorderWait(s, span), longest: longestGap(s, span)}
		r.streams[key] = stream
		chassis.KeepWarm(r.chassis, stream)
	}
	return stream
}

// hold keeps a packet that has come before its turn.
func (r *reorderer) hold(now units.Time, stream *inStream, f *frame.Frame) {
	i := len(stream.early)
	for i > 0 && stream.ahead(stream.early[i-1].seq) > stream.ahead(f.GSE.Seq) {
		i--
	}
	if len(stream.early) == 0 {
		r.gaps.start(now, stream)
	}
	stream.early = slices.Insert(stream.early, i, earlyPacket{f, f.GSE.Seq, now})
	r.stats.ReorderedPackets++
	r.stats.ReorderBytes += units.Bytes(f.Size)
	r.stats.PeakReorderBytes = max(r.stats.PeakReorderBytes, r.stats.ReorderBytes)
	r.releaser.overtake(now, stream, i)
}

// markedAt is told that nothing which left a stream's source before a time is still on its way.
func (r *reorderer) markedAt(now units.Time, key message.Stream, stamp units.Time) {
	if stream := r.streams[key]; stream != nil {
		r.releaser.giveUpBefore(now, stream, stamp)
	}
}

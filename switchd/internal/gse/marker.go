package gse

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// markers tell a lost packet from a late one, which no timer can.
//
// An egress GSP that has waited for a packet asks the stream's source for markers. The source
// queues one behind its data on every way. A GSF passes them on, again on every way, once it has
// one from each neighbour on the source's side. Each link keeps order, so when the egress has them
// all, what left before its request and has not come is lost. A marker carries the time of the
// request, and so makes up for any earlier one.
type markers struct {
	// stamps has the latest time that came by each port, for the streams that lack a marker.
	stamps map[streamKey][]units.Time
}

// streamKey names what one GSP sends to another at one priority.
type streamKey struct {
	src, dst uint16
	// priority is wide, so that a key is compared as one word.
	priority uint32
}

func streamKeyOf(f *frame.Frame) streamKey {
	return streamKey{f.GSE.SrcGSP, f.GSE.DstGSP, uint32(f.Priority)}
}

func (s *stage) newMarker(kind frame.Kind, key streamKey, stamp units.Time) *frame.Frame {
	f := s.Control(kind, s.prefixes[key.dst].Node, nil)
	f.Priority = uint8(key.priority)
	f.GSE = frame.GSEHeader{SrcGSP: key.src, DstGSP: key.dst, Seq: uint32(stamp >> 32), Offset: uint32(stamp)}
	return f
}

// askForMarkers also tells the source if this GSP has no memory left to restore order with.
func (s *stage) askForMarkers(now units.Time, key streamKey, full bool) {
	f := s.newMarker(frame.MarkerRequest, key, now)
	if full {
		f.Flags = frame.BECN
	}
	f.Dst = s.prefixes[key.src].Node
	s.stats.MarkerRequests++
	s.Pass(now, s.Route(now, f, key.src), f)
}

func (s *stage) takeMarker(now units.Time, in *chassis.Port, f *frame.Frame) {
	key, stamp := streamKeyOf(f), units.Time(f.GSE.Seq)<<32|units.Time(f.GSE.Offset)
	switch {
	case int(max(key.src, key.dst)) >= len(s.prefixes):
		s.Drop(f, nil, device.DropNoRoute)
	case f.Kind == frame.Marker:
		s.Consume(f)
		s.gatherMarker(now, in, key, stamp)
	case s.isLocal(key.src):
		if f.Flags&frame.BECN != 0 {
			s.stopSpraying(now, key)
		}
		s.Consume(f)
		s.sendMarkers(now, key, stamp)
	default:
		s.Pass(now, s.Route(now, f, key.src), f)
	}
}

func (s *stage) sendMarkers(now units.Time, key streamKey, stamp units.Time) {
	for _, port := range s.Table.Live(key.dst) {
		s.Ports[port].Send(now, s.newMarker(frame.Marker, key, stamp))
	}
}

func (s *stage) gatherMarker(now units.Time, in *chassis.Port, key streamKey, stamp units.Time) {
	if s.stamps == nil {
		s.stamps = map[streamKey][]units.Time{}
	}
	if s.stamps[key] == nil {
		s.stamps[key] = make([]units.Time, len(s.Ports))
	}
	stamps := s.stamps[key]
	before, _ := s.stampRange(key)
	stamps[in.Index] = max(stamps[in.Index], stamp)
	earliest, latest := s.stampRange(key)
	if earliest == latest {
		delete(s.stamps, key)
	}
	switch {
	case earliest <= before:
	case s.isLocal(key.dst):
		s.giveUpBefore(now, key, earliest)
	default:
		s.sendMarkers(now, key, earliest)
	}
}

// stampRange looks at the ways that the stream can come by.
func (s *stage) stampRange(key streamKey) (earliest, latest units.Time) {
	stamps := s.stamps[key]
	for i, port := range s.Table.Live(key.src) {
		if i == 0 || stamps[port] < earliest {
			earliest = stamps[port]
		}
		latest = max(latest, stamps[port])
	}
	return earliest, latest
}

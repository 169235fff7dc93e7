package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/message"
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
	router *router
	// stamps has the latest time that came by each port, for the streams that lack a marker.
	stamps map[message.Stream][]units.Time
	// pktcs and reorderer are the two ends of streams, and nil in a switch without hosts.
	pktcs     *pktcMaker
	reorderer *reorderer
}

func newMarkers(r *router) *markers {
	return &markers{router: r, stamps: map[message.Stream][]units.Time{}}
}

// take receives a marker, or a request for them.
func (m *markers) take(now units.Time, in *chassis.Port, f *frame.Frame) {
	sw := m.router.sw
	key, stamp := message.StreamOf(f), message.Stamp(f)
	switch {
	case !m.router.knowsGSPs(f):
		sw.Drop(f, nil, device.DropNoRoute)
	case f.Kind == frame.Marker:
		sw.Consume(f)
		m.gather(now, in, key, stamp)
	case m.router.isLocal(key.Src):
		if message.StopsSpraying(f) {
			m.pktcs.stopSpraying(now, key)
		}
		sw.Consume(f)
		m.send(now, key, stamp)
	default:
		sw.Pass(now, sw.Route(now, f, key.Src), f)
	}
}

// send queues a marker on every way of a stream.
func (m *markers) send(now units.Time, key message.Stream, stamp units.Time) {
	sw := m.router.sw
	for _, port := range sw.Table.Live(key.Dst) {
		sw.Ports[port].Send(now, message.NewMarker(sw.Chassis, key, stamp))
	}
}

// gather notes a marker, and acts once every way has brought one.
func (m *markers) gather(now units.Time, in *chassis.Port, key message.Stream, stamp units.Time) {
	if m.stamps[key] == nil {
		m.stamps[key] = make([]units.Time, len(m.router.sw.Ports))
	}
	stamps := m.stamps[key]
	before, _ := m.stampRange(key)
	stamps[in.Index] = max(stamps[in.Index], stamp)
	earliest, latest := m.stampRange(key)
	if earliest == latest {
		delete(m.stamps, key)
	}
	switch {
	case earliest <= before:
	case m.router.isLocal(key.Dst):
		m.reorderer.markedAt(now, key, earliest)
	default:
		m.send(now, key, earliest)
	}
}

// stampRange looks at the ways that the stream can come by.
func (m *markers) stampRange(key message.Stream) (earliest, latest units.Time) {
	stamps := m.stamps[key]
	for i, port := range m.router.sw.Table.Live(key.Src) {
		if i == 0 || stamps[port] < earliest {
			earliest = stamps[port]
		}
		latest = max(latest, stamps[port])
	}
	return earliest, latest
}

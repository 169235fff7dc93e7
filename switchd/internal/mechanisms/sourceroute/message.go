// Package sourceroute is ASI's centrally managed fabric: source routes, and
// admission, from a fabric manager in one of the hosts.
//
//	client.go  a NIC asks for a route, and puts it into its packets
//	upkeep.go  it asks again, renews the route, and gives it back
//	server.go  the manager books routes, and lets flows wait for room
//	paths.go   it finds the least loaded shortest path
//	follow.go  a switch follows the turns
//
// A booking is a lease, so whatever either side forgets is put right in time.
package sourceroute

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// The Opcode of a Path frame.
const (
	// ask wants a route. With turns it renews the one that the NIC has.
	ask = iota
	giveBack
	// granted without turns says that the manager knows no path.
	granted
	deferred
	// readWaits goes from NIC to NIC: the answer to a READ waits for its route.
	readWaits
)

// way is what a NIC needs one route for.
type way struct {
	dst uint16
	// link is the NIC's port.
	link     uint16
	priority uint16
}

type message struct {
	opcode   uint8
	from, to uint32
	way
	turns balance.Turns
	// lease is how long the manager is to remember an ask.
	lease units.Time
}

// pathFields are the way in the scratch bytes of a frame.Path, between the words of its turns.
type pathFields struct {
	_, _                uint32
	link, dst, priority uint16
}

var pathView = frame.NewView[pathFields]()

func (m message) put(f *frame.Frame) {
	f.Opcode, f.Arg = m.opcode, uint32((m.lease+units.Microsecond-1)/units.Microsecond)
	fields := pathView.Of(f)
	fields.dst, fields.link, fields.priority = m.dst, m.link, m.priority
	m.turns.Put(f)
}

func messageIn(f *frame.Frame) message {
	fields := pathView.Of(f)
	return message{
		opcode: f.Opcode, from: f.Src, to: f.Dst, way: way{fields.dst, fields.link, fields.priority},
		turns: balance.TurnsOf(f), lease: units.Time(f.Arg) * units.Microsecond,
	}
}

// roundTrip is the idle round trip from a host to the manager.
func roundTrip(c *device.Config) units.Time {
	trip := wiring.ToHost(c, uint32(c.Settings.Manager.Host)).RoundTrip
	for _, port := range c.Ports { // the manager's own host counts as its neighbour
		trip = max(trip, 2*wiring.LinkRoundTrip(port))
	}
	return trip
}

// longestTrip is that of the farthest host, whose link is taken to be like the manager's.
func longestTrip(c *device.Config) units.Time {
	trip := c.Directory.RoundTrip
	for _, ports := range [][]device.Port{c.Ports, c.Wiring[c.Settings.Manager.Host]} {
		var longest units.Time
		for _, port := range ports {
			longest = max(longest, 2*(port.LongestDelay()+port.Rate.TimeFor(c.Settings.NIC.Payload)))
		}
		trip += longest
	}
	return trip + 2*units.Time(c.Directory.Hops+1)*c.Settings.Switch.Latency
}

// roundOfAsks is the time that the manager's link takes for one message from every host.
func roundOfAsks(c *device.Config) (round units.Time) {
	for _, port := range c.Wiring[c.Settings.Manager.Host] {
		round = max(round, port.Rate.TimeFor(frame.MinSize+frame.PreambleAndGap))
	}
	return round * units.Time(len(c.Directory.Hosts))
}

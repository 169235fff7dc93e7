package link

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Channels is the number of virtual channels.
const Channels = 4

// leastTail is what a frame keeps for its last turn. A frame is handed to the
// cable as that turn begins, and lock-step counts on a shortest frame's notice.
const leastTail = frame.MinSize + frame.PreambleAndGap

// channelMap ties a port's lanes to virtual channels. The fabric's own messages are on the first.
type channelMap struct {
	channelOf [chassis.LinkLane]uint8
	lanesOf   [Channels]uint16
}

func newChannelMap(channelOf [frame.Priorities]uint8) *channelMap {
	m := new(channelMap)
	copy(m.channelOf[:], channelOf[:])
	for lane, channel := range m.channelOf {
		m.lanesOf[channel] |= 1 << lane
	}
	return m
}

// channels has each virtual channel with a frame under way send a micropacket
// in turn. The turns are counted when something changes, so a frame costs one event.
type channels struct {
	*channelMap
	size units.Bytes
	// ring has the active channels, in the order of their next turns.
	ring   [Channels]underWay
	active int
	// bytes is what those have left, and busyLanes has their lanes.
	bytes     units.Bytes
	busyLanes uint16
	// The next turn begins at since. Each takes turnTime, until the first tail's, which is turnsToTail away.
	since, turnTime units.Time
	turnsToTail     int64
	timer           *chassis.Timer
	// behind has the frames that must not overtake those under way. No other begins meanwhile.
	behind frame.Queue
}

// tellsTotal reports whether f is a Credit frame with the total that its port has begun to
// send. The receiver takes whatever has not arrived by then for lost.
func tellsTotal(f *frame.Frame) bool { return f.Kind == frame.Credit && f.Opcode != 0 }

type underWay struct {
	frame *frame.Frame
	// micropackets are left before the tail.
	micropackets int64
	tail         units.Bytes
	channel      uint8
}

// begin gives a frame to its channel, which is idle. Its first turn is the last of this round.
func (e *end) begin(now units.Time, f *frame.Frame, lane uint8) {
	c := &e.channels
	c.advance(now)
	if c.active > 0 {
		e.stats.InterleavedFrames++
	}
	wire := f.Wire()
	micropackets, channel := (wire-leastTail)/c.size, c.channelOf[lane]
	c.ring[c.active] = underWay{frame: f, micropackets: int64(micropackets), tail: wire - micropackets*c.size, channel: channel}
	c.active++
	c.bytes += wire
	c.busyLanes |= c.lanesOf[channel]
}

// advance counts the turns that began before now, and returns when the wire is next free.
func (c *channels) advance(now units.Time) units.Time {
	if c.active > 0 && now > c.since {
		// Only the timer of a frozen node is late enough to reach the bound.
		turns := min(int64((now-c.since+c.turnTime-1)/c.turnTime), c.turnsToTail)
		rounds, more := turns/int64(c.active), int(turns%int64(c.active))
		before := c.ring
		for i, u := range before[:c.active] {
			u.micropackets -= rounds
			if i < more {
				u.micropackets--
			}
			c.ring[(i+c.active-more)%c.active] = u
		}
		c.since += units.Time(turns) * c.turnTime
		c.bytes -= units.Bytes(turns) * c.size
		c.turnsToTail -= turns
	}
	c.since = max(c.since, now)
	return c.since
}

// plan sets the timer for the first tail.
func (e *end) plan() {
	c := &e.channels
	if c.active == 0 {
		return
	}
	c.turnsToTail = c.ring[0].micropackets * int64(c.active)
	for i, u := range c.ring[:c.active] {
		c.turnsToTail = min(c.turnsToTail, u.micropackets*int64(c.active)+int64(i))
	}
	c.turnTime = e.port.TimeFor(c.size)
	c.timer.Set(c.since + units.Time(c.turnsToTail)*c.turnTime)
}

// finish sends the tail whose turn has come.
func (e *end) finish(now units.Time) {
	c := &e.channels
	c.advance(now)
	done := c.ring[0]
	copy(c.ring[:], c.ring[1:])
	c.active--
	c.bytes -= done.tail
	c.busyLanes &^= c.lanesOf[done.channel]
	e.send(now, done.frame, done.frame.Wire()-done.tail)
	e.settle(now)
}

package lanes

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

const (
	// framesInLoop are what a lane needs beyond the cable: the frame that frees credit, the one that
	// the update waits behind, the one that the sender must have credit for, and one for rounding.
	framesInLoop = 4
	// roomyLane is about a lane's default memory, in multiples of what line rate needs. What is
	// beyond the first lets a queue form, and be marked, before the link upstream stops.
	roomyLane = 4
	// laneShare is the most of a switch's memory that lanes take by default.
	laneShare = 0.75
	// smallMemory holds an ACK or a READ request with any framing.
	smallMemory = 160
	// mostCredits keeps a difference of two counters from wrapping.
	mostCredits = 1 << 30
)

// Lanes is what both ends of a link know of its credits: which lane a frame
// takes, how many credits it costs, and how many a receiver has.
type Lanes struct {
	settings *device.Settings
	hardware chassis.Hardware
	// of is indexed by priority, and priorities by lane. Lanes are numbered without gaps.
	of, priorities [frame.Priorities]uint8
	count          int
	// controlled has the priorities that need credit.
	controlled uint8
	// perFrame says that a frame of any size costs one credit.
	perFrame bool
	// unit is the memory behind a credit.
	unit, header units.Bytes
	// largest is what the largest frame costs, and given a lane's credits if the settings fix them.
	largest, given int32
	// requests is each lane's credits for READ requests, or zero if they have none of their own.
	requests int32
}

// VirtualLanes returns lanes whose credits are blocks of bytes.
func VirtualLanes(s *device.Settings, h chassis.Hardware) *Lanes {
	l := newLanes(s, h, s.Credits.Lanes)
	l.unit, l.requests = s.Credits.Block, int32(s.Credits.Bypass)
	l.largest = int32((h.LargestFrame(s) - frame.PreambleAndGap + l.unit - 1) / l.unit)
	l.given = int32((s.Credits.Buffer + l.unit - 1) / l.unit)
	return l
}

// frameBuffers returns one lane for all priorities, whose credits are frames.
func frameBuffers(s *device.Settings, h chassis.Hardware) *Lanes {
	l := newLanes(s, h, make([]int, frame.Priorities))
	l.perFrame, l.unit = true, h.LargestFrame(s)-frame.PreambleAndGap
	l.largest, l.given = 1, int32(s.Credits.Frames)
	return l
}

func newLanes(s *device.Settings, h chassis.Hardware, laneOf []int) *Lanes {
	l := &Lanes{settings: s, hardware: h, controlled: ^h.Reserved, header: units.Bytes(h.Header.Overhead())}
	used := slices.Compact(slices.Sorted(slices.Values(laneOf)))
	l.count = len(used)
	for priority, lane := range laneOf {
		l.of[priority] = uint8(slices.Index(used, lane))
		l.priorities[l.of[priority]] |= 1 << priority & l.controlled
	}
	return l
}

// sharingWith returns the priorities that are in a lane with any of these.
func (l *Lanes) sharingWith(priorities uint8) (sharing uint8) {
	for _, lane := range l.priorities {
		if lane&priorities != 0 {
			sharing |= lane
		}
	}
	return sharing
}

// accounts returns how many a port has: one per lane, and then one per lane for its READ requests.
func (l *Lanes) accounts() int {
	if l.requests > 0 {
		return 2 * l.count
	}
	return l.count
}

func (l *Lanes) covers(f *frame.Frame) bool { return l.controlled>>chassis.Lane(f)&1 != 0 }

// charge returns the account of a covered frame and its credits, which are the same with and without a GSE header.
func (l *Lanes) charge(f *frame.Frame) (account int, credits int32) {
	lane := int(l.of[f.Priority])
	switch {
	case l.perFrame:
		return lane, 1
	case l.requests > 0 && f.Kind == frame.RoCE && f.Opcode == frame.OpReadRequest:
		return l.count + lane, 1
	}
	size := uint32(f.Size-f.GSE.Placement.Overhead()) + uint32(l.header)
	return lane, int32((size + uint32(l.unit) - 1) / uint32(l.unit))
}

// least returns the credits without which an account's next frame might not fit.
func (l *Lanes) least(account int) int32 {
	if account >= l.count {
		return 1
	}
	return l.largest
}

// pipeline returns the longest time from a frame's arrival at a switch to its admission.
func (l *Lanes) pipeline() units.Time { return l.settings.Switch.Latency + l.settings.GSE.ParseDelay }

// forLineRate returns the credits that keep a link busy for as long as they take to come back.
func (l *Lanes) forLineRate(port device.Port) int32 {
	underWay := port.Rate.BytesIn(2*port.LongestDelay() + l.pipeline())
	frames := int64(underWay/l.hardware.FullFrame(l.settings)) + 1 + framesInLoop
	return int32(min(frames*int64(l.largest), mostCredits/(2*roomyLane)))
}

// Allotment divides a node's memory among its ports and lanes.
type Allotment struct {
	*Lanes
	// data and others say how far the lane of RoCE's usual priority, and every other lane, is
	// from room for one frame (0) to line rate (1), or beyond.
	data, others float64
}

// Allot sizes the lanes of a node. Where memory is short, the lane of RoCE's usual priority comes first.
func (l *Lanes) Allot(role device.Role, ports []device.Port, memory units.Bytes) Allotment {
	a := Allotment{Lanes: l}
	if role != device.Switch || l.given > 0 {
		return Allotment{l, roomyLane, roomyLane}
	}
	spare := max(0, laneShare*float64(memory)-float64(a.Memory(ports)))
	var step float64
	for _, port := range ports {
		step += float64(l.forLineRate(port)-l.largest) * float64(l.unit)
	}
	steps := spare / max(1, step)
	a.data = min(roomyLane, max(steps/float64(l.count), min(1, steps)))
	a.others = min(a.data, (steps-a.data)/float64(max(1, l.count-1)))
	return a
}

func (a Allotment) credits(port device.Port, account int) int32 {
	share := a.others
	switch {
	case account >= a.count:
		return a.requests
	case a.given > 0:
		return a.given
	case account == int(a.of[frame.DataPriority]):
		share = a.data
	}
	floor, lineRate := a.largest, a.forLineRate(port)
	if !a.perFrame && account == int(a.of[frame.CNPPriority]) {
		// Room for just one frame would pass one ACK per round trip.
		floor += a.largest + lineRate/a.largest*int32((smallMemory+a.unit-1)/a.unit)
	}
	return floor + int32(share*float64(lineRate-a.largest))
}

func (a Allotment) memory(port device.Port, account int) units.Bytes {
	if account >= a.count {
		return units.Bytes(a.requests) * smallMemory
	}
	return units.Bytes(a.credits(port, account)) * a.unit
}

// Memory returns what the lanes of these ports take together.
func (a Allotment) Memory(ports []device.Port) (sum units.Bytes) {
	for _, port := range ports {
		for account := range a.accounts() {
			sum += a.memory(port, account)
		}
	}
	return sum
}

// Short reports whether the lane of RoCE's usual priority has too little for line rate
// by default, and the switch.buffer with which it has enough.
func (a Allotment) Short(ports []device.Port) (short bool, enough units.Bytes) {
	return a.data < 1, units.Bytes(float64(Allotment{a.Lanes, 1, 0}.Memory(ports))/laneShare) + 1
}

// DataLane returns a port's memory for the lane of RoCE's usual priority.
func (a Allotment) DataLane(port device.Port) units.Bytes {
	return a.memory(port, int(a.of[frame.DataPriority]))
}

// dataCredits returns the credits of that lane.
func (a Allotment) dataCredits(port device.Port) int {
	return int(a.credits(port, int(a.of[frame.DataPriority])))
}

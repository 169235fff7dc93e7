package fibrechannel

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/units"
)

// circuitStage is a switch's part in connections. A request reserves a link at each
// hop; its answer comes back the same way, and if it is a refusal frees them.
// A connection that is not renewed runs out.
type circuitStage struct {
	*datapath.Switch
	reservations reservations
	trees        trees
	circuits     map[uint64]*circuit
	inOrder      []*circuit
	spares       chassis.Spares[circuit]
	timer        *chassis.Timer
}

type circuit struct {
	request
	attempt       uint8
	in, out       *chassis.Port
	trip, expires units.Time
}

// newCircuits returns the stage of connections and multicast trees.
func newCircuits(s *datapath.Switch) datapath.Stage {
	x := &circuitStage{Switch: s, reservations: newReservations(s.Chassis), circuits: map[uint64]*circuit{}}
	x.trees = trees{Switch: s, byGroup: map[groupKey]*tree{}}
	x.timer = s.NewTimer(x.expire)
	s.OnCarrier(x.cut)
	return x
}

func (x *circuitStage) Take(now units.Time, in *chassis.Port, f *frame.Frame) bool {
	switch {
	case isPacket(f) && isGroup(f.Dst):
		x.trees.replicate(now, in, f)
	case isPacket(f) && has(x.reservations.connected, f.Priority):
		c := x.circuits[pair{f.Src, f.Dst, f.Priority}.number()]
		if c == nil { // what a broken connection leaves under way is routed as usual
			return false
		}
		x.Pass(now, c.out, f)
	case f.Kind != frame.Circuit:
		return false
	case f.Opcode == opConnect:
		x.connect(now, in, f)
	case isAnswer(f) || f.Opcode == opRelease:
		x.relay(now, in, f)
	case f.Opcode == opJoin || f.Opcode == opRejoin:
		x.trees.join(now, in, f)
	default:
		return false
	}
	return true
}

// waysTo returns the ports that lead to a host now. It may use spare to hold them.
func waysTo(s *datapath.Switch, host uint32, spare *[1]uint16) []uint16 {
	if int(host) >= len(s.Directory.Hosts) {
		return nil
	}
	entry := s.Directory.Hosts[host]
	if int(entry.Prefix) != s.Prefix {
		return s.Table.Live(entry.Prefix)
	}
	spare[0] = entry.Port
	if !s.Ports[entry.Port].Up {
		return nil
	}
	return spare[:]
}

func (x *circuitStage) connect(now units.Time, in *chassis.Port, f *frame.Frame) {
	r, attempt := requestOf(f), connectionView.Of(f).attempt
	ways := waysTo(x.Switch, f.Dst, new([1]uint16))
	c := x.circuits[r.number()]
	if c != nil && (c.attempt != attempt || !slices.Contains(ways, c.out.Index)) {
		x.Pass(now, c.out, x.reservations.signal(opRelease, c.pair, c.attempt))
		x.remove(now, c)
		c = nil
	}
	if c == nil {
		out, refusal := x.reserve(now, r, f, ways)
		if out == nil {
			x.Consume(f)
			x.Pass(now, in, x.reservations.signal(refusal, r.pair, attempt))
			return
		}
		c = x.spares.Take()
		*c = circuit{request: r, attempt: attempt, out: out, trip: tripOf(f)}
		x.circuits[r.number()], x.inOrder = c, append(x.inOrder, c)
	}
	c.in, c.expires = in, now+leaseTrips*c.trip
	x.timer.NoLaterThan(c.expires)
	fields := connectionView.Of(f)
	fields.kilobits = min(fields.kilobits, kilobits(c.out.Rate))
	x.Pass(now, c.out, f)
}

// reserve returns the first of the ways that has room, from one that the request's salt picks, or else a refusal.
func (x *circuitStage) reserve(now units.Time, r request, f *frame.Frame, ways []uint16) (out *chassis.Port, refusal uint8) {
	if len(ways) == 0 {
		return nil, opUnreachable
	}
	first := int(chassis.Mix(chassis.Mix(r.number())^uint64(x.ID)<<16^uint64(f.SrcPort)) % uint64(len(ways)))
	for i := 0; i < len(ways) && (i == 0 || !r.insists); i++ {
		out = &x.Ports[ways[(first+i)%len(ways)]]
		if x.reservations.reserve(now, out, r) {
			return out, 0
		}
	}
	x.Counters.FibreChannel.Busy++
	x.reservations.claim(now, &x.Ports[ways[first]], r, tripOf(f))
	return nil, opBusy
}

// relay passes an answer towards the source, or a release away from it.
func (x *circuitStage) relay(now units.Time, in *chassis.Port, f *frame.Frame) {
	c := x.circuits[pairOf(f).number()]
	if c == nil || c.attempt != connectionView.Of(f).attempt || isAnswer(f) && in != c.out || !isAnswer(f) && in != c.in {
		x.Consume(f)
		return
	}
	onward := c.in
	switch f.Opcode {
	case opAccept:
		x.reservations.confirm(now, c.out, c.priority)
	case opRelease:
		onward = c.out
		x.remove(now, c)
	default:
		if c.insists {
			x.reservations.claim(now, c.out, c.request, c.trip)
		}
		x.remove(now, c)
	}
	x.Pass(now, onward, f)
}

func (x *circuitStage) remove(now units.Time, c *circuit) {
	x.reservations.release(now, c.out, c.priority)
	delete(x.circuits, c.number())
	i := slices.Index(x.inOrder, c)
	x.inOrder = slices.Delete(x.inOrder, i, i+1)
	x.spares.Keep(c)
}

func (x *circuitStage) expire(now units.Time) {
	for _, c := range slices.Backward(x.inOrder) {
		if c.expires <= now {
			x.remove(now, c)
		} else {
			x.timer.NoLaterThan(c.expires)
		}
	}
}

// cut ends the connections over a link that has failed, and tells the rest of their paths.
func (x *circuitStage) cut(now units.Time, port *chassis.Port) {
	for _, c := range slices.Backward(x.inOrder) {
		switch {
		case port.Up:
		case port == c.out:
			x.Pass(now, c.in, x.reservations.signal(opUnreachable, c.pair, c.attempt))
			x.remove(now, c)
		case port == c.in:
			x.Pass(now, c.out, x.reservations.signal(opRelease, c.pair, c.attempt))
			x.remove(now, c)
		}
	}
}

// Package ideal computes how long each flow would take alone on an idle fabric,
// from the posting of its first packet to the arrival of its last ACK, with
// plain RoCEv2 framing and the least latency of each link's FEC. It is arithmetic
// on the topology and shares no logic with the devices, so the two check each other.
//
// The time is exact on a single path, and a lower bound where a flow could be
// spread over several. Where a rate holds a flow back, it may be a packet short.
package ideal

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// alone returns each flow's ideal time on the fabric, or zero if no path joins its hosts.
func alone(nodes []node.Spec, flows []traffic.Flow) (times, returns []units.Time) {
	g := newGraph(nodes)
	// Taking one last switch at a time keeps just one set of distances in memory.
	type ending struct {
		flow int
		down *access
	}
	byTarget := map[uint32][]ending{}
	for i, flow := range flows {
		for _, down := range g.accesses(flow.Dst) {
			byTarget[down.edge] = append(byTarget[down.edge], ending{i, down})
		}
	}
	times = make([]units.Time, len(flows))
	// returns has the trip against the bytes: the last ACK's, or a READ's request's.
	returns = make([]units.Time, len(flows))
	spreads := map[int]spread{}
	var way route
	for target, endings := range byTarget {
		g.aimAt(target)
		for _, e := range endings {
			flow := &flows[e.flow]
			ups, nic := g.accesses(flow.Src), &nodes[flow.Src].Settings.NIC
			t := transfer{flow.Size, nic.Payload, flow.Operation}
			for _, up := range ups {
				switch {
				case !g.find(up, e.down, &way):
				case len(ups) == 1 && len(g.accesses(flow.Dst)) == 1:
					returns[e.flow] = way.back(flow.Operation)
					times[e.flow] = max(way.time(t), way.heldByHosts(flow, nic)) + returns[e.flow]
				default:
					spreads[e.flow] = spreads[e.flow].with(&way, t, way.heldByHosts(flow, nic))
				}
			}
		}
	}
	for i, s := range spreads {
		src, dst := &nodes[flows[i].Src], &nodes[flows[i].Dst]
		times[i] = s.time(measure(transfer{flows[i].Size, src.Settings.NIC.Payload, flows[i].Operation}), min(hostRate(src), hostRate(dst)))
		returns[i] = s.back
	}
	// A message takes nic.latency to reach the NIC, and the news of its end as long to come back.
	for i := range flows {
		if times[i] > 0 {
			times[i] += 2 * nodes[flows[i].Src].Settings.NIC.Latency
		}
	}
	return times, returns
}

// A burst is a number of packets in a row with the same size on the wire.
type burst struct {
	count int64
	wire  units.Bytes
}

func wireSize(opcode uint8, payload units.Bytes) units.Bytes {
	return units.Bytes(frame.RoCESize(opcode, int(payload))) + frame.PreambleAndGap
}

// A transfer is a message as a NIC cuts it into packets.
type transfer struct {
	size, payload units.Bytes
	operation     device.Operation
}

// opcodes has each operation's first, middle and last packet. An only packet is as long as a first.
var opcodes = [...]struct{ first, middle, last uint8 }{
	device.Write: {frame.OpWriteFirst, frame.OpWriteMiddle, frame.OpWriteLast},
	device.Send:  {frame.OpSendFirst, frame.OpSendMiddle, frame.OpSendLast},
	device.Read:  {frame.OpReadResponseFirst, frame.OpReadResponseMiddle, frame.OpReadResponseLast},
	device.Put:   {frame.OpWriteFirst, frame.OpWriteMiddle, frame.OpWriteLast},
	device.Get:   {frame.OpReadResponseFirst, frame.OpReadResponseMiddle, frame.OpReadResponseLast},
	// Its answer is as long as a READ's of 8 bytes. Its request is 12 bytes longer, which is left out.
	device.FetchOp: {first: frame.OpReadResponseOnly},
}

// bursts yields the packets of a transfer, in order.
func bursts(t transfer) func(yield func(burst) bool) {
	op := opcodes[t.operation]
	return func(yield func(burst) bool) {
		for left := t.size; left > 0; left -= frame.MaxMessage {
			message := min(left, frame.MaxMessage)
			first := min(message, t.payload)
			middles := max(0, message-first-1) / t.payload
			last := message - first - middles*t.payload
			for _, b := range [...]burst{
				{1, wireSize(op.first, first)},
				{int64(middles), wireSize(op.middle, t.payload)},
				{int64(min(last, 1)), wireSize(op.last, last)},
			} {
				if b.count > 0 && !yield(b) {
					return
				}
			}
		}
	}
}

// A load sums up the packets of a transfer, by their sizes on the wire.
type load struct {
	packets                  int64
	total, smallest, largest units.Bytes
}

func measure(t transfer) load {
	l := load{smallest: wireSize(frame.OpWriteFirst, t.payload)}
	if whole := t.size / frame.MaxMessage; whole > 0 {
		l.add(transfer{frame.MaxMessage, t.payload, t.operation}, int64(whole))
	}
	l.add(transfer{t.size % frame.MaxMessage, t.payload, t.operation}, 1)
	return l
}

func (l *load) add(t transfer, times int64) {
	for b := range bursts(t) {
		l.packets += times * b.count
		l.total += units.Bytes(times*b.count) * b.wire
		l.smallest, l.largest = min(l.smallest, b.wire), max(l.largest, b.wire)
	}
}

// busy returns how long links of this summed rate need. A link rounds each
// packet's time down, by less than a picosecond.
func (l load) busy(capacity units.Rate) units.Time {
	return capacity.TimeFor(l.total) - units.Time(l.packets)
}

// time returns how long a transfer takes to arrive. Delays are the same for every
// packet, so they are left out until the end.
func (r *route) time(t transfer) units.Time {
	delivered := r.extrapolate(t)
	// No hop is crossed faster than all its links together allow.
	l := measure(t)
	crossing := r.crossing(l.smallest)
	for _, h := range r.hops {
		delivered = max(delivered, crossing-h.fastest.TimeFor(l.smallest)+l.busy(h.capacity))
	}
	return delivered + r.delay
}

// playedMessages is how many whole messages it takes for the slowest hop to set the pace.
const playedMessages = 3

// extrapolate is play in constant time: each further message adds as much as the last that is played.
// That is exact on one path, and where paths fork it stays a lower bound.
func (r *route) extrapolate(t transfer) units.Time {
	further := t.size/frame.MaxMessage - playedMessages
	if further <= 0 {
		return r.play(t)
	}
	t.size -= further * frame.MaxMessage
	played := r.play(t)
	t.size -= frame.MaxMessage
	return played + units.Time(further)*(played-r.play(t))
}

// play returns when the last of a transfer's bursts has crossed the idle route.
func (r *route) play(t transfer) units.Time {
	for i := range r.hops {
		r.hops[i].freeAt = 0
	}
	var few [3]arrival
	arrivals := few[:0]
	for b := range bursts(t) {
		arrivals = append(arrivals, r.send(b))
	}
	return lastHop(arrivals)
}

// crossing returns the least time for which a packet is being sent, over all hops.
func (r *route) crossing(wire units.Bytes) (sum units.Time) {
	for _, h := range r.hops {
		sum += h.fastest.TimeFor(wire)
	}
	return sum
}

// An arrival is a burst before the last hop.
type arrival struct {
	// first and last are when those packets are there, and each is how long one takes to cross.
	first, last, each units.Time
	// busy is how long the burst keeps all others from crossing: zero if the hop has several links.
	busy units.Time
}

// send stores and forwards a burst behind the earlier ones, up to the last hop.
func (r *route) send(b burst) arrival {
	var first, last units.Time
	onePath, end := true, len(r.hops)-1
	for i := range r.hops[:end] {
		h := &r.hops[i]
		each := h.fastest.TimeFor(b.wire)
		// Once paths have forked, packets may pass each other.
		if onePath = onePath && h.capacity == h.fastest; onePath {
			first = max(first, h.freeAt) + each
			last = max(last+each, first+units.Time(b.count-1)*each)
			h.freeAt = last
		} else {
			first, last = first+each, last+each
		}
	}
	a := arrival{first: first, last: last, each: r.hops[end].fastest.TimeFor(b.wire)}
	if r.hops[end].capacity == r.hops[end].fastest {
		a.busy = units.Time(b.count) * a.each
	}
	return a
}

// lastHop returns when all have crossed, in whatever order they came: after any
// packet's arrival, the link still has that one to send, and all that come later.
func lastHop(arrivals []arrival) (done units.Time) {
	for i, a := range arrivals {
		fromFirst, fromLast := a.first+max(a.busy, a.each), a.last+a.each
		for j, other := range arrivals {
			if j != i && other.first >= a.first {
				fromFirst += other.busy
			}
			if j != i && other.first >= a.last {
				fromLast += other.busy
			}
		}
		done = max(done, fromFirst, fromLast)
	}
	return done
}

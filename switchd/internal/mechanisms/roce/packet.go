package roce

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/feed"
	"gselab/switchd/units"
)

const psnMask = 1<<24 - 1

// unwrap returns the packet number with this PSN that is nearest to near. It
// is negative for a PSN that would lie before the first packet.
func unwrap(psn uint32, near uint64) int64 {
	return int64(near) + int64(int32((psn-uint32(near))<<8)>>8)
}

// verb is what a transfer is on the wire.
type verb uint8

const (
	write verb = iota
	send
	read
	readResponse
	fetchAdd
	atomicAck
)

var verbs = [...]verb{
	device.Write: write, device.Send: send, device.Read: read, device.Put: write, device.Get: read, device.FetchOp: fetchAdd,
}

// transfer is one RDMA message: the packets from first up to end.
type transfer struct {
	first, end uint64
	size       units.Bytes
	// budget is nil unless the message has a rate.
	budget *feed.Budget
	// id is the application's message, whose part on this queue pair is complete with its final transfer.
	id              int
	immediate       uint32
	verb            verb
	final, notifies bool
}

// opcodes is indexed by verb, and then by: middle, first, last, only, last and only with immediate data.
var opcodes = [...][6]uint8{
	write: {
		frame.OpWriteMiddle, frame.OpWriteFirst, frame.OpWriteLast, frame.OpWriteOnly, frame.OpWriteLastImm, frame.OpWriteOnlyImm,
	},
	send:         {frame.OpSendMiddle, frame.OpSendFirst, frame.OpSendLast, frame.OpSendOnly, frame.OpSendLastImm, frame.OpSendOnlyImm},
	readResponse: {frame.OpReadResponseMiddle, frame.OpReadResponseFirst, frame.OpReadResponseLast, frame.OpReadResponseOnly},
}

// shape is what sets one packet of a transfer apart from another.
type shape struct {
	opcode  uint8
	payload uint16
	arg     uint32
}

// packetizer makes RoCE frames, and knows their sizes beforehand.
type packetizer struct {
	chassis *chassis.Chassis
	payload units.Bytes
	// framing is the flags that all packets have, which add framingSize to them.
	framing     frame.Flags
	framingSize uint16
	// extensionSize is what telemetry adds to data packets, or zero.
	extensionSize uint16
}

func newPacketizer(c *chassis.Chassis) packetizer {
	return packetizer{
		chassis: c, payload: c.Settings.NIC.Payload, framing: c.Framing(), framingSize: c.FramingSize(),
		extensionSize: frame.ExtensionSize(c.ExtensionBytes),
	}
}

func (p *packetizer) shapeOf(q *sender, number uint64) shape {
	t := &q.transfers[0]
	for i := 1; number >= t.end; i++ {
		t = &q.transfers[i]
	}
	left := t.size - units.Bytes(number-t.first)*p.payload
	switch t.verb {
	case read:
		return shape{opcode: frame.OpReadRequest, arg: uint32(left)}
	case fetchAdd:
		return shape{opcode: frame.OpFetchAdd, arg: 1}
	case atomicAck:
		return shape{opcode: frame.OpAtomicAck, arg: frame.SyndromeAck<<24 | t.immediate&psnMask}
	case write, send, readResponse:
	}
	s, place := shape{payload: uint16(min(left, p.payload))}, 0
	if number == t.first {
		place++
		if t.verb == write {
			s.arg = uint32(t.size)
		}
	}
	if number+1 == t.end {
		place += 2
		if t.notifies {
			place, s.arg = place+2, t.immediate
		}
	}
	if t.verb == readResponse && place != 0 {
		s.arg = frame.SyndromeAck << 24
	}
	s.opcode = opcodes[t.verb][place]
	return s
}

// packet returns a new RoCE frame.
func (p *packetizer) packet(s shape, peer, qp uint32) *frame.Frame {
	f := p.chassis.Originate(frame.RoCE)
	f.Opcode, f.Payload, f.Arg, f.Dst, f.QP = s.opcode, s.payload, s.arg, peer, qp
	f.Size = p.sizeOf(s)
	f.Flags = p.framing
	return f
}

func (p *packetizer) sizeOf(s shape) uint16 {
	return frame.RoCESize(s.opcode, int(s.payload)) + p.framingSize
}

func (p *packetizer) wireOf(q *sender, number uint64) units.Bytes {
	return units.Bytes(p.sizeOf(p.shapeOf(q, number))+p.extensionSize) + frame.PreambleAndGap
}

func (p *packetizer) probeWire() units.Bytes {
	return units.Bytes(p.sizeOf(shape{opcode: frame.OpWriteOnlyImm})) + frame.PreambleAndGap
}

// wireFrom returns the wire bytes of what a sender has to send, from this packet on.
func (p *packetizer) wireFrom(q *sender, number uint64) (wire units.Bytes) {
	if q.key.reads {
		return p.wireOf(q, number)
	}
	for _, t := range q.transfers {
		if first, end := max(number, t.first), min(t.end, q.window.End); first < end {
			wire += p.wireOf(q, first)
			if rest := units.Bytes(end - first - 1); rest > 0 {
				wire += (rest-1)*p.wireOf(q, first+1) + p.wireOf(q, end-1)
			}
		}
	}
	return wire
}

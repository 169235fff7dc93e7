package realtime

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const shortestPacket = frame.MinSize - frame.FCSSize

type port struct {
	up bool
	// freeAt is when the last bit of the latest frame to come in left the neighbour.
	freeAt units.Time
}

// receive takes a packet that came at a time of the node's.
func (r *Runner) receive(index int, packet []byte, came units.Time) {
	// A node that is behind takes it as soon as it can.
	soonest, latest := r.reached, r.reached+r.stride
	if packet == nil {
		r.node.Lose(index, device.DropOversize, 1)
		return
	}
	if index == len(r.ports) {
		r.node.FromKernel(min(max(came, soonest), latest), packet)
		return
	}
	f, reason := r.decode(index, packet)
	if f == nil {
		r.node.Lose(index, reason, 1)
		return
	}
	// A neighbour sends a round's packets at once. They get their spacing back, as far as the stride allows.
	p, spec := &r.ports[index], r.node.Spec()
	spaced := max(came, p.freeAt) + spec.Ports[index].Rate.TimeFor(f.Wire())
	p.freeAt = min(max(spaced, soonest), latest+r.stride)
	r.node.Arrive(index, f, p.freeAt-spec.Lateness)
}

// decode returns nil, and why, for a packet that the device cannot take. A host may be any Ethernet station.
func (r *Runner) decode(index int, packet []byte) (*frame.Frame, device.DropReason) {
	if len(packet) < shortestPacket {
		var padded [shortestPacket]byte
		copy(padded[:], packet)
		packet = padded[:]
	}
	f, err := r.pool.DecodeAny(packet)
	if err != nil {
		return nil, device.DropNoRoute
	}
	if reason, refused := refusal(r.node.Spec(), index, f, len(packet)); refused {
		r.pool.Free(f)
		return nil, reason
	}
	return f, 0
}

// refusal does at a host's port what the host's NIC would have done, had it been ours.
func refusal(spec *node.Spec, port int, f *frame.Frame, length int) (_ device.DropReason, refused bool) {
	link, opaque := &spec.Ports[port], f.Kind == frame.Opaque
	switch {
	case link.PeerRole != device.Host || !opaque && !f.Kind.IsTransport():
		return 0, false
	case opaque && length > spec.LongestFrame():
		return device.DropOversize, true
	}
	return device.DropNoRoute, f.Src != link.Peer || opaque && (f.Dst == link.Peer || f.GSE.Placement != frame.NoHeader)
}

// outbox has the packets of one round.
type outbox struct {
	bytes   []byte
	packets []outgoing
}

type outgoing struct{ port, end int }

// wires is a Runner as its node sees it.
type wires Runner

// Carry implements node.Wires. The frame goes at once, and its receiver adds its time on the wire.
func (w *wires) Carry(port int, f *frame.Frame, _ units.Time) {
	out := &w.outbox
	out.bytes = w.pool.Encode(out.bytes, f)
	out.packets = append(out.packets, outgoing{port, len(out.bytes)})
	w.pool.Free(f)
}

func (r *Runner) flush() {
	out, start := &r.outbox, 0
	for _, packet := range out.packets {
		r.links.Send(packet.port, out.bytes[start:packet.end])
		start = packet.end
	}
	r.batcher.moved += units.Bytes(len(out.bytes))
	out.bytes, out.packets = out.bytes[:0], out.packets[:0]
	for _, packet := range r.node.LendToKernel() {
		r.links.Send(len(r.ports), packet)
	}
	r.links.Flush(r.countRefused)
}

func (r *Runner) countRefused(port int, tooLong bool) {
	if tooLong {
		r.node.Lose(port, device.DropOversize, 1)
	} else {
		r.node.Lose(port, device.DropLinkDown, 1)
	}
}

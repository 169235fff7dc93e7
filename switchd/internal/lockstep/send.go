package lockstep

import (
	"fmt"

	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Outlet takes a node's packets to its links.
type Outlet interface {
	// Send queues a packet, whose bytes are valid until Flush returns.
	Send(port int, packet []byte)
	Flush() error
}

type outgoing struct{ port, end int }

// Carry implements node.Wires.
func (s *Stepper) Carry(index int, f *frame.Frame, doneAt units.Time) {
	p := &s.ports[index]
	if doneAt < p.promised {
		s.broken = fmt.Errorf("port %d sends at %d ps, after a promise of %d ps", index, doneAt, p.promised)
	}
	if largest := MaxPacket - trailerSize + frame.FCSSize; int(f.Size) > largest {
		s.broken = fmt.Errorf("port %d sends a %s frame of %d bytes, and a link between containers carries %d at most; "+
			"split its body or its payload", index, f.Kind.Name(), f.Size, largest)
	}
	p.busyUntil, p.promised = doneAt, max(p.promised, min(doneAt, s.now()+p.longest))
	s.outbox = s.pool.Encode(s.outbox, f)
	s.pool.Free(f)
	s.seal(index, doneAt, 0)
	trailer(s.outbox[p.unsent-trailerSize:]).setPromise(p.promised)
}

// now is zero while the node is being built.
func (s *Stepper) now() units.Time {
	if s.node == nil {
		return 0
	}
	return s.node.Now()
}

// promise tells a neighbour what follows from this node's having no event before earliest.
func (s *Stepper) promise(index int, earliest units.Time) {
	p := &s.ports[index]
	promise := max(p.promised, min(max(earliest, p.busyUntil)+p.shortest, earliest+p.longest))
	if p.unsent == 0 {
		// Holding back less than half a lookahead cannot stop the slowest node,
		// and it bounds the number of syncs that can be waiting.
		if !s.finished && promise-p.promised <= p.lookahead/2 {
			return
		}
		s.outbox = append(s.outbox, syncHeader[:]...)
		s.seal(index, promise, flagSync)
	}
	t := trailer(s.outbox[p.unsent-trailerSize : p.unsent])
	t.setPromise(promise)
	if s.finished {
		t.set(flagLast)
	}
	p.promised, p.unsent = promise, 0
}

// seal ends the packet at the tail of the outbox.
func (s *Stepper) seal(index int, departure units.Time, flags byte) {
	p := &s.ports[index]
	s.outbox = appendTrailer(s.outbox, departure, p.Sent, flags)
	p.Sent++
	p.unsent = len(s.outbox)
	s.packets = append(s.packets, outgoing{index, p.unsent})
}

func (s *Stepper) flush(out Outlet) error {
	start := 0
	for _, packet := range s.packets {
		out.Send(packet.port, s.outbox[start:packet.end])
		start = packet.end
	}
	s.outbox, s.packets = s.outbox[:0], s.packets[:0]
	return out.Flush()
}

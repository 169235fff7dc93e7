package node

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Mesh is a whole fabric in one goroutine, in virtual time.
//
// It has no queue of events. Its nodes are on two sides, which leapfrog: each
// runs until one link delay past the other, as nothing new can reach it before
// then. That is the containers' lock-step without the waiting, and it keeps a
// node's state in the cache for many events.
type Mesh struct {
	nodes []*Node
	sides [2]side
	// delay is that of the shortest link.
	delay   units.Time
	pool    frame.Pool
	encoded []byte
}

// NewMesh wires up the nodes of specs, which is indexed by node ID, as apps is
// by host. With throughCodec every frame is encoded and decoded at every hop,
// which shows that no device leans on a field that is not on the wire.
func NewMesh(specs []Spec, apps []device.Application, throughCodec bool) (*Mesh, error) {
	if len(specs) > device.MaxNodes {
		return nil, fmt.Errorf("the fabric has %d nodes; the limit is %d", len(specs), device.MaxNodes)
	}
	m := &Mesh{nodes: make([]*Node, len(specs)), delay: units.MaxTime}
	for id := range specs {
		var app device.Application
		if id < len(apps) {
			app = apps[id]
		}
		var err error
		if m.nodes[id], err = prepare(&specs[id], &m.pool, app, &meshWires{m, specs[id].Ports, throughCodec}, 0); err != nil {
			return nil, err
		}
	}
	// A device may send as it is built, so every cable is in place first.
	for _, n := range m.nodes {
		for i, port := range n.spec.Ports {
			m.delay = min(m.delay, port.Delay)
			if !throughCodec {
				n.cables[i].far = &m.nodes[port.Peer].cables[port.PeerPort]
			}
		}
		if err := n.build((*world)(n)); err != nil {
			return nil, fmt.Errorf("%s: %w", n.spec.Name, err)
		}
	}
	m.takeSides()
	return m, nil
}

func (m *Mesh) takeSides() {
	for i, nodes := range split(m.nodes) {
		m.sides[i] = newSide(nodes)
	}
}

// Nodes returns the nodes, indexed by ID.
func (m *Mesh) Nodes() []*Node { return m.nodes }

// RunBefore handles every event before limit.
func (m *Mesh) RunBefore(limit units.Time) { m.RunBeforeWhile(limit, func() bool { return true }) }

// RunBeforeWhile is RunBefore, but gives up once goOn is false. It asks every link delay or two.
func (m *Mesh) RunBeforeWhile(limit units.Time, goOn func() bool) {
	for goOn() {
		behind, first, others := &m.sides[0], m.sides[0].first(), m.sides[1].first()
		if len(m.sides[1].nodes) == 0 { // its nodes send to one another
			others = first
		} else if others < first {
			behind, first, others = &m.sides[1], others, first
		}
		if first >= limit {
			return
		}
		// The other side sends nothing before its own next event, or before it hears from this one.
		behind.runBefore(min(limit, min(others, first+m.delay)+m.delay))
	}
}

// meshWires carry the frames that cannot be handed straight to the far cable.
type meshWires struct {
	mesh         *Mesh
	ports        []device.Port
	throughCodec bool
}

func (w *meshWires) Carry(port int, f *frame.Frame, doneAt units.Time) {
	m := w.mesh
	if w.throughCodec {
		m.encoded = m.pool.Encode(m.encoded[:0], f)
		m.pool.Free(f)
		var err error
		if f, err = m.pool.Decode(m.encoded); err != nil {
			panic(fmt.Sprintf("a device sent a frame that does not decode: %v", err))
		}
	}
	m.nodes[w.ports[port].Peer].Arrive(w.ports[port].PeerPort, f, doneAt)
}

package node

import (
	"cmp"
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Mesh is a whole fabric in one process, in virtual time. Its methods are for one goroutine, which may have threads help it.
//
// It has no queue of events. Its nodes are on sides, two in a Clos fabric, which leapfrog: each
// runs until one link delay past the others, as nothing new can reach it before
// then. That is the containers' lock-step without the waiting, and it keeps a
// node's state in the cache for many events. No link joins two nodes of a side, so they can run in any order, or at once.
type Mesh struct {
	nodes []*Node
	// sides is nil until the mesh runs. Those of nodes with a short link come last.
	sides []side
	team  team
}

// NewMesh wires up the nodes of specs, which is indexed by node ID, as apps is
// by host. With throughCodec every frame is encoded and decoded at every hop,
// which shows that no device leans on a field that is not on the wire.
func NewMesh(specs []Spec, apps []device.Application, throughCodec bool) (*Mesh, error) {
	return NewThreadedMesh(specs, apps, throughCodec, Threads{})
}

// NewThreadedMesh is NewMesh for a mesh that may use several threads, which changes no result.
// Applications, couplings and traces of different nodes must then share nothing that they write.
func NewThreadedMesh(specs []Spec, apps []device.Application, throughCodec bool, threads Threads) (*Mesh, error) {
	if len(specs) > device.MaxFabricNodes {
		return nil, fmt.Errorf("the fabric has %d nodes; the limit is %d", len(specs), device.MaxFabricNodes)
	}
	m := &Mesh{nodes: make([]*Node, len(specs))}
	m.team.init(threads)
	for id := range specs {
		var app device.Application
		if id < len(apps) {
			app = apps[id]
		}
		n, err := prepare(&specs[id], nil, app, nil, 0)
		if err != nil {
			return nil, err
		}
		n.lent, n.pool, n.wires = m.team.workers[0].pool, &n.lent, &meshWires{m, n, throughCodec}
		m.nodes[id] = n
	}
	m.packCables()
	// A device may send as it is built, so every cable is in place first.
	for _, n := range m.nodes {
		for i, port := range n.spec.Ports {
			if !throughCodec {
				n.cables[i].far = &m.nodes[port.Peer].cables[port.PeerPort]
			}
		}
		if err := n.build((*world)(n)); err != nil {
			return nil, fmt.Errorf("%s: %w", n.spec.Name, err)
		}
	}
	return m, nil
}

// packCables moves all cables into one block, where each has a cache line of its own. The allocator would have it straddle two.
func (m *Mesh) packCables() {
	var count int
	for _, n := range m.nodes {
		count += len(n.cables)
	}
	block := make([]cable, count)
	for _, n := range m.nodes {
		own := copy(block, n.cables)
		n.cables, block = block[:own:own], block[own:]
	}
}

// Nodes returns the nodes, indexed by ID.
func (m *Mesh) Nodes() []*Node { return m.nodes }

// RunBefore handles every event before limit.
func (m *Mesh) RunBefore(limit units.Time) { m.RunBeforeWhile(limit, func() bool { return true }) }

// RunBeforeWhile is RunBefore, but gives up once goOn is false. It asks every link delay or two.
func (m *Mesh) RunBeforeWhile(limit units.Time, goOn func() bool) {
	defer m.team.crew.Rest()
	for goOn() {
		s, until := m.nextWindow(limit)
		if s == nil {
			return
		}
		m.team.run(s, until)
	}
}

func (m *Mesh) layOut() {
	if m.sides == nil {
		m.sides = takeSides(m.nodes, len(m.team.workers))
	}
}

// nextWindow returns the side to run next and how far, or nil if no event is left before limit.
func (m *Mesh) nextWindow(limit units.Time) (behind *side, until units.Time) {
	m.layOut()
	first := limit
	for i := range m.sides {
		s := &m.sides[i]
		s.findFirst()
		if s.first < first {
			behind, first = s, s.first
		}
	}
	if behind == nil {
		return nil, limit
	}
	// Nodes with a short link go as far as they can first, so that they hold the others back least.
	for i := len(m.sides) - 1; i >= 0 && !behind.short && m.sides[i].short; i-- {
		if s := &m.sides[i]; s.first < m.horizon(s, limit) {
			behind = s
		}
	}
	return behind, m.horizon(behind, limit)
}

// horizon returns the time before which nothing new can reach a side, or limit if that is sooner.
func (m *Mesh) horizon(s *side, limit units.Time) units.Time {
	for i, delay := range s.delayFrom {
		limit = min(limit, m.sides[i].first+delay)
	}
	return limit
}

// meshWires carry the frames that cannot be handed straight to the far cable.
type meshWires struct {
	mesh         *Mesh
	node         *Node
	throughCodec bool
}

func (w *meshWires) Carry(port int, f *frame.Frame, doneAt units.Time) {
	n := w.node
	if w.throughCodec {
		encoded := &cmp.Or(n.worker, w.mesh.team.workers[0]).encoded
		*encoded = n.pool.Encode((*encoded)[:0], f)
		n.pool.Free(f)
		var err error
		if f, err = n.pool.Decode(*encoded); err != nil {
			panic(fmt.Sprintf("a device sent a frame that does not decode: %v", err))
		}
	}
	far := &n.spec.Ports[port]
	w.mesh.nodes[far.Peer].arrive(far.PeerPort, f, doneAt, n.worker)
}

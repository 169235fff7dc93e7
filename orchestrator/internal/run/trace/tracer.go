// Package trace follows the packets of a run in virtual time, and finds where each flow's time went.
//
// A flow ends when its last packet has been sent, has arrived, and has been acknowledged. So its time is
// what the sender waited between packets, what that last packet waited on its way, and what the reply did.
// Each packet carries those waits as a trail (packet.go, trail.go), in a record beside its frame (packets.go):
//
//	application.go  a flow is posted (flow.go, pair.go), and will keep a table of its hops (table.go)
//	sender.go       a packet takes its sender's waits so far, with the gap before it, but for what its host's limits take (hosts.go)
//	fabric.go       it adds what it waits in each switch, whose ports (port.go) know their pauses and who began them (pause.go)
//	loss.go         or it is lost or trimmed
//	receiver.go     its flow keeps the trail of the latest that counted, by their order (order.go), and adds the reply's
//	outcome.go      the waits are fitted to the flow's time, and each is put down to a link (bottleneck.go, hops.go, fault.go)
//	signal.go       a message that only tells another host of a trigger is followed in the same way
//	program.go      the messages of programs, which may be countless, are summed
//
// It knows no mechanism: only the events of a device's core, and what a transport says of its packets (batch.go).
// In a large fabric it follows only some of them through the switches (sample.go).
package trace

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// Tracer follows one plan. It implements virtual.Tracer.
type Tracer struct {
	plan  *engine.Plan
	ideal []units.Time
	nodes []node
	// ports is indexed by Port.
	ports   []*port
	packets packets
	// underWay has the pairs of hosts with a flow under way.
	underWay    map[Hosts]*pair
	connections map[connectionKey]*connection

	// unordered and credited are the scheme's traits Unordered and ReceiverCredits.
	unordered, credited bool
	nic                 *device.NICSettings

	batch   batch
	spares  []spare
	sampler sampler

	outcomes []Outcome
	details  details
	signals  map[Arrival]Signal
	// repeated is by flow.
	repeated  map[int]*Repeated
	histories map[Stream]*history
	// joinedUses is by Port: how many of its uses were left when they were last joined.
	joinedUses []int
	// faults has those of each link, and of the nodes at its ends.
	faults  map[int][]*engine.Fault
	sources map[Source]*PauseTotal
}

// node is what the tracer keeps of a switch or a host.
type node struct {
	id    uint32
	ports []port
	loads []load
	// punctual says that every frame reaches it after just its link's delay.
	punctual bool
	// host is nil for a switch.
	host *host
}

// New returns a tracer that keeps the details of the flows in keep, and of the slowest of each group.
func New(plan *engine.Plan, keep []int) *Tracer {
	t := &Tracer{
		plan: plan, nodes: make([]node, len(plan.Nodes)), ports: make([]*port, 2*len(plan.Links)),
		packets:  packets{pages: map[uintptr]page{}, replies: map[*frame.Frame]*packet{}},
		underWay: map[Hosts]*pair{}, connections: map[connectionKey]*connection{},
		outcomes: make([]Outcome, len(plan.Flows)), details: newDetails(len(plan.Groups), keep), sources: map[Source]*PauseTotal{},
		signals: map[Arrival]Signal{}, repeated: map[int]*Repeated{}, histories: map[Stream]*history{},
		joinedUses: make([]int, 2*len(plan.Links)),
	}
	t.addNodes()
	t.addPorts()
	t.addFaults()
	return t
}

func (t *Tracer) addNodes() {
	plan := t.plan
	scheme := mechanism.Resolve(plan.Nodes[0].Settings)
	t.unordered, t.credited = scheme.Has(mechanism.Unordered), scheme.Has(mechanism.ReceiverCredits)
	t.nic = &plan.Nodes[0].Settings.NIC
	ports, loads := make([]port, len(t.ports)), slices.Repeat([]load{{sender: noSender}}, len(t.ports))
	for id := range plan.Nodes {
		spec, n := &plan.Nodes[id], &t.nodes[id]
		n.id, n.ports, n.loads = uint32(id), ports[:len(spec.Ports)], loads[:len(spec.Ports)]
		ports, loads = ports[len(spec.Ports):], loads[len(spec.Ports):]
		n.punctual = len(spec.Faults) == 0 && !scheme.Retries && !scheme.Interleaves &&
			!slices.ContainsFunc(spec.Ports, func(p device.Port) bool { return p.ShortestDelay() != p.Delay })
		if spec.Role != device.Switch {
			n.host = &host{flows: map[int]*flow{}}
		}
	}
	t.sampler.used = len(plan.Links) >= sampledFromLinks && !scheme.Has(mechanism.Circuits) &&
		!slices.ContainsFunc(t.nodes, func(n node) bool { return !n.punctual })
	t.sampler.on = t.sampler.used
}

func (t *Tracer) addPorts() {
	plan := t.plan
	for i, link := range plan.Links {
		t.ports[2*i], t.ports[2*i+1] = &t.nodes[link.A.Node].ports[link.A.Port], &t.nodes[link.B.Node].ports[link.B.Port]
		for side, end := range [...]engine.End{link.A, link.B} {
			id, spec := 2*i+side, &plan.Nodes[end.Node]
			wire := &spec.Ports[end.Port]
			*t.ports[id] = port{
				id: Port(id), reverse: t.ports[id^1], nominalRate: wire.Rate, delay: wire.ShortestDelay(),
				load:     &t.nodes[end.Node].loads[end.Port],
				fromHost: spec.Role != device.Switch, toHost: wire.PeerRole != device.Switch,
			}
			if wire.PeerRole == device.Switch {
				t.ports[id].farLatency = plan.Nodes[wire.Peer].Settings.Switch.Latency
			}
		}
	}
}

// Start takes the flows' ideal times from the record of the run, before that begins.
func (t *Tracer) Start(r *results.Record) { t.ideal = r.Ideal }

// Plan returns the plan that is followed.
func (t *Tracer) Plan() *engine.Plan { return t.plan }

// Node returns the Config.Trace of a node.
func (t *Tracer) Node(id int) func(*device.Event) {
	n := &t.nodes[id]
	return func(e *device.Event) {
		if e.Kind == device.Arrived && n.punctual {
			e.NoArrivals = true
			return
		}
		t.note(n, e)
	}
}

func (t *Tracer) handle(e *event) {
	switch n := e.node; e.Kind {
	case device.Departed:
		t.departed(n, e)
	case device.Arrived:
		t.arrived(e)
	case device.Released:
		t.released(n, e)
	case device.Produced:
		n.host.produced, n.host.explanation, n.host.hold = e.original, e.Packet, e.Hold
	case device.Taking:
		t.taking(n, e)
	case device.Taken:
		t.taken(n, e)
	case device.Blocked:
		t.blocked(&n.ports[e.Port], e.Now, e.Priorities)
	case device.SetAside:
		t.setAside(e)
	case device.Dropped, device.Lost:
		t.lost(n, e)
	case device.Trimmed:
		t.trimmed(n, e)
	case device.Copied:
		t.copied(e)
	}
}

// downlink returns the port that leads to a host: the first, if it has several.
func (t *Tracer) downlink(host uint32) *port {
	if int(host) >= len(t.nodes) || len(t.nodes[host].ports) == 0 {
		return nil
	}
	return t.nodes[host].ports[0].reverse
}

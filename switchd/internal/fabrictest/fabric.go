package fabrictest

import (
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// T is the part of testing.T that rapid.T has too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Scheme returns the settings of a preset.
func Scheme(name string) *device.Settings {
	for _, preset := range switchd.Presets() {
		if preset.Name == name {
			return &preset.Settings
		}
	}
	panic("no scheme " + name)
}

// Hop is a frame on a link.
type Hop struct {
	*frame.Frame
	From, To string
	Port     int
	DoneAt   units.Time
	Body     []byte
	// Encoded is the whole frame, until the next is sent.
	Encoded []byte
}

// Fabric is a topology running one scheme.
type Fabric struct {
	*Topology
	// Lose, if set, sees every frame sent, and destroys it by returning true.
	Lose func(Hop) bool
	// Lost counts the frames that Lose destroyed.
	Lost int64
	Now  units.Time
	// NoCodec hands frames over as they are, as virtual time does, and Backwards runs the nodes in the opposite order.
	NoCodec, Backwards bool
	// Paths is what the controller, if there is one, has recorded so far.
	Paths []device.PathRecord

	t       T
	pool    frame.Pool
	encoded []byte
	nodes   []*node.Node
	flows   []*Flow
	hosts   []*host
}

// New returns a fabric to add flows to and then run.
func New(t T, topology *Topology, settings *device.Settings, seed uint64) *Fabric {
	t.Helper()
	f := &Fabric{Topology: topology, t: t}
	var configs []*device.Config
	for i := range f.Specs {
		spec := &f.Specs[i]
		spec.Settings, spec.Seed = settings, seed
		configs = append(configs, &spec.Config)
		if spec.Role == device.Host {
			f.hosts = append(f.hosts, &host{fabric: f})
		}
	}
	if err := switchd.Converge(configs); err != nil {
		t.Fatalf("%v", err)
	}
	return f
}

func (f *Fabric) start() {
	f.t.Helper()
	for id := range f.Specs {
		var app device.Application
		if id < len(f.hosts) {
			app = f.hosts[id]
		}
		n, err := node.New(&f.Specs[id], &f.pool, app, wires{f, &f.Specs[id]})
		if err != nil {
			f.t.Fatalf("%v", err)
		}
		f.nodes = append(f.nodes, n)
	}
}

// RunUntil handles every event before limit, and checks the books.
func (f *Fabric) RunUntil(limit units.Time) { f.t.Helper(); f.run(limit, func() bool { return false }) }

// Finish runs until every flow has ended, and returns the time of the last. It
// fails the test unless all complete within limit, with each byte delivered once.
func (f *Fabric) Finish(limit units.Time) units.Time {
	f.t.Helper()
	ended := 0
	f.run(limit, func() bool {
		for ended < len(f.flows) && f.flows[ended].End > 0 {
			ended++
		}
		return ended == len(f.flows)
	})
	var last units.Time
	var offered units.Bytes
	for _, flow := range f.flows {
		if flow.End == 0 || flow.Failure != "" {
			f.t.Fatalf("flow h%d to h%d has not completed by %v %s", flow.Src, flow.Dst, limit, flow.Failure)
		}
		if flow.Notify && (flow.DeliveredAt == 0 || flow.DeliveredAt > flow.End) {
			f.t.Fatalf("flow %d ended at %v and was delivered at %v", flow.ID, flow.End, flow.DeliveredAt)
		}
		last, offered = max(last, flow.End), offered+flow.Size
	}
	if got := f.Sum(func(c *device.Counters) int64 { return int64(c.NIC.GoodputBytes) }); got != int64(offered) {
		f.t.Fatalf("%d bytes delivered of %d offered", got, offered)
	}
	return last
}

// RequireQuiet runs for a while, and fails the test if a node then holds a frame or has an event.
func (f *Fabric) RequireQuiet(after units.Time) {
	f.t.Helper()
	f.RunUntil(f.Now + after)
	for _, spec := range f.Specs {
		n, stored := f.Node(spec.Name), f.Counters(spec.Name).BufferBytes
		if n.InFlight() != 0 || stored != 0 || n.Next() != units.Never {
			f.t.Fatalf("%s holds %d frames and %v of its buffer, and has an event at %v", spec.Name, n.InFlight(), stored, n.Next())
		}
	}
}

// Settle stops losing frames, and then is RequireQuiet.
func (f *Fabric) Settle(within units.Time) {
	f.t.Helper()
	f.Lose = nil
	f.RequireQuiet(within)
}

func (f *Fabric) run(limit units.Time, done func() bool) {
	f.t.Helper()
	if f.nodes == nil {
		f.start()
	}
	for f.Now < limit && !done() {
		next := units.Never
		for _, n := range f.nodes {
			next = min(next, n.Next())
		}
		f.Now = min(limit, next+Delay)
		for i := range f.nodes {
			if f.Backwards {
				i = len(f.nodes) - 1 - i
			}
			f.nodes[i].RunBefore(f.Now)
		}
	}
	open := f.Sum(func(c *device.Counters) int64 { return c.Originated - c.Delivered }) - f.Drops() - f.Lost
	for _, n := range f.nodes {
		open -= int64(n.InFlight())
	}
	if open != 0 {
		f.t.Fatalf("the books are out by %d frames at %v; each frame that a mechanism makes or takes must be sent on, "+
			"ended with Consume or Drop, or counted by Holds while it is kept", open, f.Now)
	}
}

// Node returns a node, once the fabric has begun to run.
func (f *Fabric) Node(name string) *node.Node { return f.nodes[f.ID(name)] }

// Counters returns a node's counters.
func (f *Fabric) Counters(name string) *device.Counters {
	var status node.Status
	f.nodes[f.ID(name)].Status(f.Now, &status)
	f.Paths = append(f.Paths, status.Paths...)
	return &status.Counters
}

// PortCounters returns the counters of a's first port to b.
func (f *Fabric) PortCounters(a, b string) device.PortCounters {
	return f.Counters(a).Ports[f.Port(a, b)]
}

// Sum adds up a figure over all nodes.
func (f *Fabric) Sum(figure func(*device.Counters) int64) (sum int64) {
	for i := range f.Specs {
		sum += figure(f.Counters(f.Specs[i].Name))
	}
	return sum
}

// Drops counts the frames that devices and faults lost.
func (f *Fabric) Drops() int64 {
	return f.Sum(func(c *device.Counters) (drops int64) {
		for _, count := range c.Drops {
			drops += count
		}
		return drops
	})
}

// OutOfOrder counts the packets that NICs received after a gap.
func (f *Fabric) OutOfOrder() int64 {
	return f.Sum(func(c *device.Counters) int64 { return c.NIC.OutOfOrderPackets })
}

// FabricPauses counts the pause frames between switches.
func (f *Fabric) FabricPauses() (pauses int64) {
	for _, spec := range f.Specs[len(f.hosts):] {
		for i, port := range f.Counters(spec.Name).Ports {
			if spec.Ports[i].PeerRole == device.Switch {
				pauses += port.TxPauseFrames
			}
		}
	}
	return pauses
}

// LoseNth returns a hook that loses the nth frame, from 1, that matches.
func LoseNth(n int, matches func(Hop) bool) func(Hop) bool {
	return func(h Hop) bool {
		if !matches(h) {
			return false
		}
		n--
		return n == 0
	}
}

type wires struct {
	*Fabric
	from *node.Spec
}

func (w wires) Carry(port int, f *frame.Frame, doneAt units.Time) {
	w.encoded = w.pool.Encode(w.encoded[:0], f)
	if !w.NoCodec {
		w.pool.Free(f)
		var err error
		if f, err = w.pool.DecodeAny(w.encoded); err != nil {
			w.t.Fatalf("%s sent a frame that does not decode: %v", w.from.Name, err)
		}
	}
	end := w.from.Ports[port]
	hop := Hop{Frame: f, From: w.from.Name, To: w.Specs[end.Peer].Name, Port: port, DoneAt: doneAt, Body: w.pool.Body(f), Encoded: w.encoded}
	if w.Lose != nil && w.Lose(hop) {
		w.Lost++
		w.pool.Free(f)
		return
	}
	w.nodes[end.Peer].Arrive(end.PeerPort, f, doneAt)
}

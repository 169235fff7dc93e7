// Package virtual is the engine that runs every node in this process, in virtual time.
package virtual

import (
	"context"
	"runtime"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/fast"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// A long step is taken in slices, between which an interruption is noticed.
const (
	slicesPerStep = 64
	shortestSlice = 20 * units.Microsecond
)

// Engine is the virtual engine. It can run several plans at once.
type Engine struct {
	// ThroughCodec encodes and decodes every frame at every hop, which shows
	// that no device leans on a field that is not on the wire.
	ThroughCodec bool
	// Tracer, if set, follows the frames of its plan. Other plans run untraced.
	Tracer Tracer
	// Threads is the most that one run uses. With zero, the runs under way share the cores. It changes no result.
	Threads int
	// AlwaysThreads uses them even in windows that are too small to pay, for tests.
	AlwaysThreads bool
}

// Tracer is told what the nodes of one plan do.
type Tracer interface {
	Plan() *engine.Plan
	// Node returns the Config.Trace of a node, and Application what a host runs in the place of its player.
	Node(id int) func(*device.Event)
	Application(host int, player *traffic.Player) device.Application
}

// Start implements engine.Engine.
func (e Engine) Start(_ context.Context, plan *engine.Plan) (engine.Fabric, error) {
	if err := plan.CheckRunnable(); err != nil {
		return nil, err
	}
	f := &fabric{state: engine.State{Nodes: make([]node.Status, len(plan.Nodes)), Idle: make([]bool, len(plan.Scripts)), Lasts: true}}
	// One block holds all ports' counters, in the order in which every step reads them.
	ports := make([]device.PortCounters, 2*len(plan.Links))
	for id := range plan.Nodes {
		count := min(len(plan.Nodes[id].Ports), len(ports))
		f.state.Nodes[id].Ports, ports = ports[:count:count], ports[count:]
	}
	apps := make([]device.Application, len(plan.Scripts))
	for host, script := range plan.Scripts {
		player := traffic.NewPlayer(script)
		f.players = append(f.players, player)
		apps[host] = player
	}
	specs := plan.Nodes
	if e.traces(plan) {
		specs = slices.Clone(specs)
		for id := range specs {
			specs[id].Trace = e.Tracer.Node(id)
		}
		for host, player := range f.players {
			apps[host] = e.Tracer.Application(host, player)
		}
	}
	if plan.Fast {
		f.forwarder = fast.New(plan, f.players)
		specs, apps = f.forwarder.Specs(), f.forwarder.Applications()
	}
	var err error
	if f.mesh, err = node.NewThreadedMesh(specs, apps, e.ThroughCodec, e.threadsFor(plan)); err != nil {
		return nil, err
	}
	f.joinServers(plan.Servers)
	running.Add(1)
	if plan.Fast {
		f.forwarder.Drive(f.mesh)
	}
	return f, nil
}

// Close implements engine.Engine.
func (Engine) Close() error { return nil }

type fabric struct {
	mesh    *node.Mesh
	players []*traffic.Player
	servers []*server
	now     units.Time
	state   engine.State
	// forwarder is nil in an exact run.
	forwarder *fast.Forwarder
}

func (f *fabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	// Go preempts a goroutine every 10 ms, and would often resume it on a core whose cache is cold.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	run := f.runExactly
	if f.forwarder != nil {
		run = f.runFast
	}
	if err := run(ctx, to); err != nil {
		return nil, err
	}
	f.state.Threads = f.mesh.ThreadsUsed()
	f.state.Clear()
	f.state.Working = slices.ContainsFunc(f.servers, func(s *server) bool { return s.Next() < units.Never })
	f.state.Serving = f.state.Working
	for host, player := range f.players {
		f.state.Collect(host, player)
	}
	return &f.state, nil
}

func (f *fabric) runExactly(ctx context.Context, to units.Time) error {
	slice := max((to-f.now)/slicesPerStep, shortestSlice)
	for f.now < to {
		f.now = min(f.now+slice, to)
		// In a large fabric, one slice can queue more frames than the memory has room for.
		f.mesh.RunBeforeWhile(f.now, func() bool { return ctx.Err() == nil })
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	f.mesh.Statuses(to, f.state.Nodes)
	return nil
}

func (f *fabric) runFast(ctx context.Context, to units.Time) error {
	if err := f.forwarder.RunBefore(ctx, to); err != nil {
		return err
	}
	f.forwarder.Status(&f.state)
	return nil
}

// Change implements engine.Changeable.
func (f *fabric) Change(_ context.Context, c engine.Change) error {
	for host, sequel := range c.Sequels {
		f.players[host].Extend(sequel)
	}
	return f.mesh.Change(f.now, c.Nodes)
}

func (f *fabric) InFlight(context.Context) (int, error) {
	frames := 0
	for _, n := range f.mesh.Nodes() {
		frames += n.InFlight()
	}
	return frames, nil
}

// Close frees the devices, which a State that is kept would otherwise hold.
func (f *fabric) Close() error {
	if f.mesh != nil {
		running.Add(-1)
	}
	f.mesh, f.players, f.servers, f.forwarder = nil, nil, nil, nil
	return nil
}

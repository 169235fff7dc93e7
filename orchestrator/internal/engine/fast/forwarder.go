package fast

import (
	"context"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Forwarder runs a mesh in ticks, and between them looks for something to skip.
type Forwarder struct {
	observer
	mesh     *node.Mesh
	specs    []node.Spec
	servers  []*server
	counters counters
	barred   barred
	shifts   shifts

	now units.Time
	// tick is the usual time between two looks. While bursts may be withheld it is shortTick, within which nothing is delivered.
	tick, shortTick units.Time
	// coveredUntil is when the last stale pieces cease to stand for messages.
	coveredUntil units.Time
	// steady and repeated are the latest samples of the counters, for the two kinds of skip. The next begin at ofWindows and ofBursts.
	steady, repeated    *sample
	ofWindows, ofBursts reading
	// inEvidence says that ofWindows was read since the evidence began. Until a whole sample lies within that, steady is nil.
	inEvidence bool
	// The fabric has been idle from idleSince on. After skips that came to nothing, it must stay so for backoff.
	idleSince, backoff units.Time
}

// New returns a forwarder of a plan's players. The mesh is to be made of its Specs and Applications.
func New(plan *engine.Plan, players []*traffic.Player) *Forwarder {
	f := &Forwarder{specs: slices.Clone(plan.Nodes), barred: findBarred(plan), tick: 2 * longestTrip(plan)}
	f.shared = &shared{hasNews: make([]bool, len(players)), due: make([]units.Time, len(players))}
	f.loads, f.settling.controlTimer = newLoads(plan), controlTimerOf(plan.Nodes[0].Settings)
	f.signals, f.deliveries = map[*connection]bool{}, deliveries{}
	f.bursts = bursts{shared: f.shared, recording: true}
	f.settling.restart(0)
	for id := range f.specs {
		f.specs[id].Changeable = len(f.specs[id].Faults) > 0
	}
	for id, player := range players {
		f.hosts = append(f.hosts, newHost(f.shared, &f.specs[id].Config, player))
	}
	f.shortTick = f.tick
	for _, link := range plan.Links {
		if link.A.Node < len(players) || link.B.Node < len(players) {
			f.shortTick = min(f.shortTick, 2*plan.Nodes[link.A.Node].Ports[link.A.Port].Delay)
		}
	}
	f.shortTick = max(f.shortTick, units.Microsecond)
	return f
}

// LongestStep bounds the time between two reports of a plan's hosts. Skipping is so quick that their news would fill the memory.
func LongestStep(plan *engine.Plan) units.Time {
	const mostBytes = 1 << 44
	if len(plan.Scripts) == 0 || len(plan.Nodes[0].Ports) == 0 {
		return units.MaxTime
	}
	seconds := 8 * mostBytes / float64(len(plan.Scripts)) / float64(plan.Nodes[0].Ports[0].Rate)
	return max(units.Millisecond, units.Time(min(seconds, units.MaxTime.Seconds())*1e3)*units.Millisecond)
}

// Specs returns the plan's nodes, whose faults the forwarder moves.
func (f *Forwarder) Specs() []node.Spec { return f.specs }

// Applications returns what the hosts run in the place of their players.
func (f *Forwarder) Applications() (all []device.Application) {
	for _, h := range f.hosts {
		all = append(all, h.asApplication())
	}
	return all
}

// Drive gives it the mesh, before that first runs.
func (f *Forwarder) Drive(mesh *node.Mesh) {
	f.mesh, f.counters = mesh, counters{layout: theLayout(), mesh: mesh, added: make([]addition, len(f.specs))}
}

// RunBefore handles every event before limit.
func (f *Forwarder) RunBefore(ctx context.Context, limit units.Time) (err error) {
	for f.now < limit && err == nil {
		if f.skip == nil {
			err = f.simulate(ctx, limit)
		} else {
			err = f.skipOn(ctx, limit)
		}
	}
	return err
}

func (f *Forwarder) fabricNow() units.Time { return f.now - f.behind }

// runMesh brings the fabric up to now.
func (f *Forwarder) runMesh(ctx context.Context) error {
	f.mesh.RunBeforeWhile(f.fabricNow(), func() bool { return ctx.Err() == nil })
	if ctx.Err() == nil && f.collect(f.now) {
		return f.noticeTimers()
	}
	return ctx.Err()
}

func (f *Forwarder) noticeTimers() error { return f.mesh.Change(f.fabricNow(), nil) }

// Status overwrites the state's nodes and skips, as of the last limit.
func (f *Forwarder) Status(state *engine.State) {
	f.countSpans(f.now)
	f.counters.status(f.fabricNow(), state.Nodes)
	for id, h := range f.hosts {
		h.books.correct(&state.Nodes[id].NIC)
	}
	for id := range state.Nodes {
		for i := range state.Nodes[id].Paths {
			path := &state.Nodes[id].Paths[i]
			path.At, path.RecordedAt = f.shifts.labTime(path.At), f.shifts.labTime(path.RecordedAt)
		}
	}
	state.Skips = f.skips.report()
}

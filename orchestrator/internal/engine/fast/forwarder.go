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
	// coveredUntil is the latest of any connection.
	coveredUntil units.Time
	// ofWindows and ofBursts are where the next sample of each kind begins. steady is nil unless one lies within the evidence.
	ofWindows, ofBursts reading
	inEvidence          bool
	steady, repeated    *sample
	// The fabric has been idle from idleSince on. After skips that came to nothing, it must stay so for patience.
	idleSince, patience units.Time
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

// simulate runs the mesh for a tick.
func (f *Forwarder) simulate(ctx context.Context, limit units.Time) error {
	bar := f.barred.next(f.now)
	isBarred := bar.At <= f.now
	if isBarred == f.bursts.recording {
		f.bursts.forget(f.now, !isBarred)
	}
	from := f.now
	if len(f.modelled) > 0 {
		f.replayBeside(f.now, f.now+f.shortTick)
		if err := f.noticeTimers(); err != nil {
			return err
		}
	}
	if isBarred {
		f.now = min(limit, bar.Until, max(f.now, f.nextPost())+marginTrips*f.tick)
	} else {
		f.now = min(limit, bar.At, f.nextLook())
	}
	if err := f.runMesh(ctx); err != nil {
		return err
	}
	if len(f.modelled) > 0 {
		f.skips.add(from, f.now)
	}
	switch {
	case isBarred:
		f.skips.blame(faulty)
		f.restartEvidence()
		return nil
	case f.settling.windows < mostWindows/2:
		f.skips.blame(changing)
	default:
		f.skips.blame(unsettled)
	}
	return f.look(bar.At)
}

// nextPost returns a time before which the fabric gets nothing to do, if it is idle.
func (f *Forwarder) nextPost() units.Time {
	if !f.isIdle() || f.busy > 0 {
		return f.now
	}
	next := min(slices.Min(f.due), units.MaxTime)
	for _, s := range f.servers {
		next = min(next, s.Server.Next())
	}
	return next
}

// isIdle says that no burst is being simulated.
func (f *Forwarder) isIdle() bool { return f.stale == 0 && f.bursts.simulated == 0 }

func (f *Forwarder) nextLook() units.Time {
	tick := max(f.tick, f.settling.length/4)
	if f.mayReplay || f.now < f.coveredUntil { // deliveries without packets are passed on between ticks
		tick = f.shortTick
	}
	if !f.isIdle() {
		// The window is long over if a burst has just been released into an idle fabric.
		return min(f.now+tick, max(min(f.settling.closesAt, units.MaxTime)+f.behind, f.now+1))
	}
	next := max(f.now, f.nextPost()) + min(tick, f.tick)
	if f.mayReplay {
		next = min(next, max(f.now+tick, f.idleSince+f.patience))
	}
	return next
}

func (f *Forwarder) restartEvidence() {
	f.settling.restart(f.fabricNow())
	f.hasNewcomer, f.inEvidence, f.steady = false, false, nil
}

// look begins a skip if it can, which ends by a time.
func (f *Forwarder) look(until units.Time) error {
	if f.hasNewcomer || f.settling.closesAt == units.Never && len(f.settling.connections) > 0 {
		f.restartEvidence()
	}
	if f.isIdle() {
		f.judgeBursts()
		if f.mayReplay && f.now >= f.idleSince+f.patience && f.now < until && f.knowsSignals() {
			return f.beginSkip(verdict{}, until)
		}
		return nil
	}
	f.idleSince = f.now
	if f.settling.closesAt > f.fabricNow() {
		return nil
	}
	for f.settling.closesAt <= f.fabricNow() { // several, after an idle time
		f.settling.close()
	}
	f.sampleWindows()
	if f.steady == nil || f.steady.lossy || f.steady.filling || f.now < f.coveredUntil || !f.knowsSignals() {
		return nil
	}
	v := f.settling.judge(f.now, f.steady.waiting)
	until -= f.settling.longestDrain(v) // a fault must meet messages, and not stale pieces
	if v.skip == 0 || min(until-f.now, f.settling.untilEnd(v)) < units.Time(v.windows)*f.settling.length {
		return nil
	}
	return f.beginSkip(v, min(until, f.now+v.skip))
}

func (f *Forwarder) sampleWindows() {
	if carried := f.skips.carried(); f.counters.isDue(&f.ofWindows, carried) {
		sampled := f.counters.sampleSince(&f.ofWindows, f.fabricNow(), carried)
		f.settling.noteSample(sampled, f.inEvidence)
		f.bursts.isControlled = f.settling.wasControlled && f.settling.controlTimer > f.settling.trip
		if f.inEvidence {
			f.steady = sampled
		}
		f.inEvidence = true
	}
}

// judgeBursts is called while the fabric is idle, so that a sample covers whole bursts.
func (f *Forwarder) judgeBursts() {
	carried := f.skips.carried()
	if f.counters.isDue(&f.ofBursts, carried) || f.repeated == nil && f.bursts.awaitJudgement() {
		f.repeated = f.counters.sampleSince(&f.ofBursts, f.fabricNow(), carried)
	}
	if f.bursts.awaitJudgement() {
		f.bursts.judge(f.now, f.repeated)
		f.misfit = 0
	}
}

func (f *Forwarder) beginSkip(v verdict, until units.Time) error {
	s := &skip{observer: &f.observer, from: f.now, until: until, verdict: v, sample: f.steady, firstServed: units.Never}
	s.takeOver(f.now)
	return f.noticeTimers()
}

// skipOn runs the skip until it ends, or to limit.
func (f *Forwarder) skipOn(ctx context.Context, limit units.Time) error {
	s := f.skip
	if s.runBefore(ctx, limit); ctx.Err() != nil {
		return ctx.Err()
	}
	from, ends := f.now, s.until < limit
	f.now = min(limit, s.until)
	if s.freezes() {
		f.behind += f.now - from
		f.shifts.add(f.fabricNow(), f.behind)
		f.skips.add(from, f.now)
	} else {
		if err := f.runMesh(ctx); err != nil {
			return err
		}
		f.noteReplays(s, from)
	}
	if !ends {
		return nil
	}
	return f.endSkip(ctx, s)
}

// noteReplays adds the time since from in which a skip has replayed bursts.
func (f *Forwarder) noteReplays(s *skip, from units.Time) {
	until := min(f.now, s.lastServed)
	if f.busy > 0 {
		until = f.now
	}
	f.skips.add(max(from, s.firstServed), until)
}

// drain runs the fabric for a time while the lab's clock stands still.
func (f *Forwarder) drain(ctx context.Context, time units.Time) error {
	f.behind -= time
	f.shifts.add(f.fabricNow(), f.behind)
	for _, c := range f.modelled {
		c.staleFor -= time
	}
	return f.runMesh(ctx)
}

func (f *Forwarder) endSkip(ctx context.Context, s *skip) error {
	var drained units.Time
	if s.freezes() && s.changed {
		drained = s.timeToDrain()
	}
	if drained > 0 {
		if err := f.drain(ctx, drained); err != nil {
			return err
		}
	}
	f.coveredUntil = s.handBack(f.now)
	f.collect(f.now)
	f.replayBeside(f.now, f.now)
	if s.freezes() {
		if err := hastenFaults(f.mesh, f.fabricNow(), f.now-s.from-drained); err != nil {
			return err
		}
		if f.settling.noteSkip(s.verdict, f.now-s.from, s.changed) || drained > 0 {
			f.restartEvidence()
		}
	} else {
		f.restartEvidence()
		f.patience = 2*f.patience + f.tick
		if s.firstServed < units.Never {
			f.patience = 0
		}
	}
	f.idleSince = f.now
	return f.noticeTimers()
}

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

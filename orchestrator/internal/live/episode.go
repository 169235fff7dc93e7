package live

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
	"gselab/traffic"
)

// episode lasts from the arrival of traffic in a lab that has none, until all flows have ended in every scheme.
// It begins on new devices, and so inherits nothing but faults: it is the run of a lab file, which write writes.
// Only in real time, or with Linux hosts, does it begin on the devices that run (linux.go).
type episode struct {
	number int
	// origin is the lab time of its time zero.
	origin units.Time
	// from is where the devices were at its time zero, and is zero if they were new.
	from midway
	seed uint64
	// byHand says that a user gave it traffic, or that it repeats one that was given some.
	byHand bool
	// settings is the lab with the settings of the episode, which the first so many of episodes.assignments made.
	settings    *lab.Lab
	assignments int

	postings []posting
	extent   traffic.Extent
	faults   []fault
	// Flows are unfinished at stop.
	stop units.Time
	// scripts has what each host was given last.
	scripts []traffic.Script

	// recorders and costs are indexed by scheme.
	recorders []*run.Recorder
	costs     []costsFound
	// measured is closed after ended, once the costs of any faults are known. Only then may they be read.
	ended, measured chan struct{}
	cutShort        bool
}

// A posting is traffic with its flows, whose times count from its Delay.
type posting struct {
	lab.Traffic
	plan *engine.Plan
}

type costsFound struct {
	run.Costs
	err error
}

func newEpisode(l *lab.Lab, all *fabrics, engineName string) *episode {
	e := &episode{settings: l, seed: all.seed, scripts: all.emptyScripts()}
	e.ended, e.measured = make(chan struct{}), make(chan struct{})
	for _, f := range all.copies {
		e.recorders = append(e.recorders, run.NewRecorder(f.plan.Seeded(e.seed, nil), engineName))
	}
	return e
}

func (e *episode) open() bool { return !closed(e.ended) }

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// plan has the episode's flows and groups so far.
func (e *episode) plan() *engine.Plan { return e.recorders[0].Plan() }

// post takes in traffic, and returns what each host is to be given for it, after all that the devices have played.
func (e *episode) post(after *played, postings []posting) []traffic.Script {
	var more traffic.Traffic
	for _, p := range postings {
		for _, r := range e.recorders {
			r.Add(p.plan, p.Delay)
		}
		after.Append(&more, p.plan.Part(p.Delay), e.from.at)
		e.extent, after.extent = e.extent.Plus(p.Lab.Extent()), after.extent.Plus(p.Lab.Extent())
	}
	e.postings = append(e.postings, postings...)
	e.scripts = more.Sequels(e.scripts)
	return e.scripts
}

// setFaults takes in all the devices' faults, and puts off the stop to a time of theirs. It does nothing once the episode has ended.
func (e *episode) setFaults(faults []fault, stop units.Time) {
	if !e.open() {
		return
	}
	e.faults, e.stop = e.from.faults(faults), min(max(e.stop, stop-e.from.at), units.MaxTime)
	for _, r := range e.recorders {
		r.SetFaults(planned(written(e.faults, e.stop)), e.stop)
	}
}

// complete says that the episode ran to its end.
func (e *episode) complete() bool { return !e.open() && !e.cutShort }

// playsSame says that two episodes have the same traffic, faults and seed.
func (e *episode) playsSame(other *episode) bool {
	return slices.Equal(e.postings, other.postings) && e.hasFaultsOf(other)
}

func (e *episode) hasFaultsOf(other *episode) bool {
	same := func(a, b fault) bool { return a.Target == b.Target && a.Met == b.Met }
	return slices.EqualFunc(written(e.faults, 0), written(other.faults, 0), same)
}

// wait returns the time until which new devices only get ready for the episode's traffic, or zero.
func (e *episode) wait() units.Time {
	if !e.open() || e.plan().Incomparable() != "" {
		return 0
	}
	return slices.MinFunc(e.postings, func(a, b posting) int { return cmp.Compare(a.Delay, b.Delay) }).Delay
}

// next returns the latest time at which the next step may end.
func (e *episode) next() units.Time {
	next := units.Never
	for _, r := range e.recorders {
		if e.open() {
			next = min(next, later(r.Next(), e.from.at))
		}
	}
	return next
}

func (e *episode) observe(ctx context.Context, all *fabrics) error {
	over := true
	for i, r := range e.recorders {
		if err := r.Observe(ctx, all.now-e.from.at, all.copies[i].fabric, e.from.state(i, all.copies[i].state)); err != nil {
			return err
		}
		over = over && r.Closed()
	}
	if !over {
		return nil
	}
	for _, r := range e.recorders {
		r.Finish()
	}
	close(e.ended)
	return nil
}

func (e *episode) abandon(reason string) {
	if e.open() {
		for _, r := range e.recorders {
			r.Abandon(reason)
		}
		e.cutShort = true
		close(e.ended)
		close(e.measured)
	}
}

// measure finds what the faults of an episode that has ended cost, while the lab goes on. It starts once earlier,
// unless that is nil, is closed. It returns what the next one should wait for.
func (e *episode) measure(ctx context.Context, earlier <-chan struct{}) <-chan struct{} {
	if plan := e.plan(); len(plan.Faults) == 0 || plan.Incomparable() != "" {
		close(e.measured)
		return earlier
	}
	e.costs = make([]costsFound, len(e.recorders))
	go func() {
		defer close(e.measured)
		if earlier != nil {
			<-earlier
		}
		for i, r := range e.recorders {
			e.costs[i].Costs, e.costs[i].err = run.FindCosts(ctx, r.Plan())
		}
	}()
	return e.measured
}

// takeCosts fills in what the faults cost, if that has become known.
func (e *episode) takeCosts() {
	if !closed(e.measured) {
		return
	}
	for i, found := range e.costs {
		if found.err != nil {
			e.recorders[i].Abandon("in finding what its faults cost: " + found.err.Error())
		} else {
			e.recorders[i].TakeCosts(found.Costs)
		}
	}
	e.costs = nil
}

func (e *episode) describe(version string) (results.Run, results.Fabric) {
	described, fabric := results.Describe(e.plan())
	described.Version, described.Engine = version, e.recorders[0].Record().Engine
	for _, r := range e.recorders {
		described.Schemes = append(described.Schemes, r.Plan().Scheme)
		fabric.NoteBuffer(r.Plan().Scheme, r.Plan().Nodes[0].Settings)
	}
	return described, fabric
}

func (e *episode) summaries() (all []*results.Summary) {
	e.takeCosts()
	for _, r := range e.recorders {
		all = append(all, r.Record().Summarize())
	}
	return all
}

// lab returns the lab whose run the episode is.
func (e *episode) lab() *lab.Lab {
	var posted []lab.Traffic
	for _, p := range e.postings {
		posted = append(posted, p.Traffic)
	}
	var faults []lab.Fault
	for _, f := range written(e.faults, e.stop) {
		faults = append(faults, f.Fault)
	}
	return e.settings.Compose(posted, faults, e.stop, e.seed)
}

// write writes a result folder without its report. An episode that goes on is marked as invalid if unfinished gives a reason.
func (e *episode) write(dir, version, unfinished string) error {
	e.takeCosts()
	described, fabric := e.describe(version)
	failures := []error{e.lab().WriteResolved(dir), results.WriteRun(dir, &described, &fabric)}
	for _, r := range e.recorders {
		record := *r.Record()
		if e.open() {
			record.Invalid = cmp.Or(record.Invalid, unfinished)
		}
		folder := filepath.Join(dir, record.Plan.Scheme)
		failures = append(failures, os.MkdirAll(folder, 0o777), record.Write(folder, record.Summarize()), r.WriteCollectives(folder))
	}
	return errors.Join(failures...)
}

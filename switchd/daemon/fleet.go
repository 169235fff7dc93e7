package daemon

import (
	"context"
	"slices"
	"time"

	"gselab/switchd/internal/control"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// patience is how long a daemon may be silent: twenty heartbeats.
const patience = 10 * time.Second

// Job is what a Fleet runs. Its lists are indexed by node ID.
type Job struct {
	// Lab and Scheme label the metrics.
	Lab, Scheme string
	Nodes       []node.Spec
	// Dirs are the daemons' folders.
	Dirs []string
	// Scripts go to the hosts' applications.
	Scripts [][]byte
	// Machinery makes outages real. It may be nil only if no node goes down.
	Machinery Machinery
	// Coupled is no such list. It has the hosts that are also joined outside the fabric.
	Coupled []Coupled
}

// Fleet drives the daemons of one lab. It serves one goroutine. No method
// hangs, and after any error only Close is of use.
type Fleet struct {
	job      Job
	patience time.Duration
	// members has nil for a node that is down.
	members []*member
	replies []control.Reply
	// unreported is what has been read of each node since the last Advance.
	unreported []Step
	outages    timetable
	coupled    couplings
	// sequels has what each host has been given since its script.
	sequels [][][]byte

	// now is the end of the last step, and quiet the time of the earliest event anywhere.
	// Until a step begins, that leaves out the events that coupled hosts have before them.
	now, quiet units.Time
	broken     error
	// began is zero unless the nodes run on the wall clock, and have begun to.
	began time.Time
}

// Start connects to the daemons and gives each its node, at time zero.
func Start(ctx context.Context, job Job) (*Fleet, error) { return start(ctx, job, patience) }

func start(ctx context.Context, job Job, patience time.Duration) (*Fleet, error) {
	nodes := len(job.Nodes)
	job.Nodes = slices.Clone(job.Nodes)
	f := &Fleet{
		job: job, patience: patience, outages: newTimetable(&job), coupled: newCouplings(&job), sequels: make([][][]byte, nodes),
		members: make([]*member, nodes), replies: make([]control.Reply, nodes), unreported: make([]Step, nodes),
	}
	if err := f.enact(ctx); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Fleet) load(id int) *control.Request {
	job := &f.job
	load := &control.Load{
		Version: control.Version, Lab: job.Lab, Scheme: job.Scheme, Spec: job.Nodes[id],
		At: f.now, Last: f.unreported[id].Status, Sequels: f.sequels[id], Coupled: f.coupled.hosts[id] != nil,
	}
	for _, key := range load.Groups.Keys() {
		load.Groups.Make(key)
	}
	for _, port := range load.Spec.Ports {
		load.Peers = append(load.Peers, job.Nodes[port.Peer].Name)
	}
	if id < len(job.Scripts) {
		load.Script = job.Scripts[id]
	}
	return &control.Request{Load: load}
}

// InFlight has each node walk its queues and incoming links, and returns the number of frames found.
func (f *Fleet) InFlight(ctx context.Context) (int, error) {
	if err := f.exchange(ctx, func(int) *control.Request { return &control.Request{Count: true} }); err != nil {
		return 0, err
	}
	frames := 0
	for id := range f.replies {
		frames += f.replies[id].InFlight
	}
	return frames, nil
}

// Close hangs up. The daemons sleep, and serve their last metrics, until the next Start.
func (f *Fleet) Close() {
	for _, m := range f.members {
		m.hangUp()
	}
}

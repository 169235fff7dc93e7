package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gselab/switchd/internal/control"
	"gselab/switchd/internal/lockstep"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Machinery is the processes and links that a Fleet runs on.
type Machinery interface {
	// Arrange kills the nodes that are down and takes away the links that are,
	// and restores all others. It is called before the first step and between
	// steps. The links of a node that is down are down.
	Arrange(ctx context.Context, nodeDown func(id int) bool, linkDown func(id, port int) bool) error
}

// timetable says when nodes and links are really gone: from a picosecond after
// an outage begins, by when the nodes have counted what it destroyed, to its end.
type timetable struct {
	nodes []node.Outages
	links [][]node.Outages
	// changes are in order.
	changes []units.Time
}

func newTimetable(job *Job) timetable {
	specs := job.Nodes
	t := timetable{nodes: make([]node.Outages, len(specs)), links: make([][]node.Outages, len(specs))}
	note := func(outages node.Outages) node.Outages {
		if job.inRealTime() {
			return nil
		}
		for _, o := range outages {
			t.changes = append(t.changes, o.At+1, o.Until)
		}
		return outages
	}
	for id := range specs {
		t.nodes[id] = note(specs[id].NodeOutages())
		for port := range specs[id].Ports {
			t.links[id] = append(t.links[id], note(specs[id].LinkOutages(port)))
		}
	}
	slices.Sort(t.changes)
	t.changes = slices.Compact(t.changes)
	return t
}

func (t *timetable) nodeDown(id int, now units.Time) bool { return t.nodes[id].Span(now, now+1) }

func (t *timetable) changesAt(now units.Time) bool {
	_, found := slices.BinarySearch(t.changes, now)
	return found
}

// after returns the first change after now, or units.Never.
func (t *timetable) after(now units.Time) units.Time {
	if i, _ := slices.BinarySearch(t.changes, now+1); i < len(t.changes) {
		return t.changes[i]
	}
	return units.Never
}

// enact arranges the machinery for the step that begins now, and loads the
// nodes that have no daemon yet.
func (f *Fleet) enact(ctx context.Context) error {
	nodeDown := func(id int) bool { return f.outages.nodeDown(id, f.now) }
	linkDown := func(id, port int) bool { return f.outages.links[id][port].Span(f.now, f.now+1) }
	if f.job.Machinery != nil {
		if err := f.job.Machinery.Arrange(ctx, nodeDown, linkDown); err != nil {
			return fmt.Errorf("arranging the nodes and links at %v: %w", f.now, err)
		}
	} else if slices.ContainsFunc(f.outages.nodes, func(o node.Outages) bool { return len(o) > 0 }) {
		return errors.New("a node is to go down, and the job has no machinery to kill it")
	}

	fresh := make([]bool, len(f.members))
	for id, m := range f.members {
		switch {
		case nodeDown(id):
			m.hangUp()
			f.members[id] = nil
			f.coupled.hosts[id].goDown()
			f.replies[id] = control.Reply{Done: true, Tallies: make([]lockstep.Tally, len(f.job.Nodes[id].Ports))}
		case m == nil:
			var err error
			if f.members[id], err = dial(ctx, f.job.Dirs[id], f.patience); err != nil {
				return f.blame(ctx, id, err)
			}
			fresh[id], f.quiet = true, f.now
		}
	}
	return f.exchange(ctx, func(id int) *control.Request {
		if !fresh[id] {
			return &control.Request{Rewired: true}
		}
		return f.load(id)
	})
}

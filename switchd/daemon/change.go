package daemon

import (
	"context"

	"gselab/switchd/internal/control"
	"gselab/switchd/node"
)

// Change gives the nodes their changes, and the hosts' applications any sequels
// to their scripts, between two steps. Both lists are indexed by node ID, and
// sequels may be nil. A node that is down gets its share when it returns.
func (f *Fleet) Change(ctx context.Context, changes []node.Change, sequels [][]byte) error {
	for id := range changes {
		f.job.Nodes[id].Apply(changes[id])
	}
	for id, sequel := range sequels {
		f.sequels[id] = append(f.sequels[id], sequel)
	}
	f.outages, f.quiet = newTimetable(&f.job), f.now
	return f.exchange(ctx, func(id int) *control.Request {
		change := &control.Change{Change: changes[id], At: f.now}
		if id < len(sequels) {
			change.Sequel = sequels[id]
		}
		return &control.Request{Change: change}
	})
}

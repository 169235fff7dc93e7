package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gselab/switchd/internal/control"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// stalledBeats is the number of heartbeats in which no packet moves
// anywhere, after which a missing packet is not late but lost.
const stalledBeats = 4

// Step is one node's state after a step.
type Step struct {
	Status node.Status
	// Reports are from a host's application: several if the host has restarted, or is coupled.
	Reports [][]byte
}

func (s *Step) addReport(report []byte) {
	if len(report) > 0 {
		s.Reports = append(s.Reports, report)
	}
}

// Advance has every node handle each event before to. Afterwards no packet is on any link.
// Nodes on the wall clock are only read, once that time has come.
func (f *Fleet) Advance(ctx context.Context, to units.Time) ([]Step, error) {
	for f.broken == nil && f.now < to {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.broken = f.stepTowards(ctx, to)
	}
	if f.broken != nil {
		return nil, f.broken
	}
	steps := f.unreported
	f.unreported = make([]Step, len(steps))
	for id := range steps {
		if f.outages.nodeDown(id, to) || f.members[id] == nil {
			f.unreported[id].Status = steps[id].Status.Later()
		}
	}
	return steps, nil
}

// stepTowards takes the longest step that outages and couplings allow.
func (f *Fleet) stepTowards(ctx context.Context, to units.Time) error {
	if f.job.inRealTime() {
		return f.sampleAt(ctx, to)
	}
	if f.outages.changesAt(f.now) {
		if err := f.enact(ctx); err != nil {
			return err
		}
	}
	end, err := f.runAhead(ctx, min(to, f.outages.after(f.now)))
	if err != nil {
		return err
	}
	if err := f.step(ctx, end, end == to); err != nil || end < to || len(f.coupled.all) == 0 {
		return err
	}
	return f.reportNotices(ctx)
}

// step samples every node if all is set, and otherwise those about to be killed.
func (f *Fleet) step(ctx context.Context, to units.Time, all bool) error {
	sampled := func(id int) bool { return all || f.outages.nodeDown(id, to) }
	if err := f.exchange(ctx, func(id int) *control.Request {
		return &control.Request{Advance: &control.Advance{To: to, Quiet: f.quiet, Sample: sampled(id)}}
	}); err != nil {
		return err
	}
	if err := f.finishStep(ctx); err != nil {
		return err
	}
	f.now, f.quiet = to, units.Never
	for id, m := range f.members {
		if m == nil {
			continue
		}
		reply, step := &f.replies[id], &f.unreported[id]
		if f.coupled.hosts[id] == nil {
			f.quiet = min(f.quiet, reply.Next)
		}
		if reply.Status != nil {
			step.Status = *reply.Status
		}
		step.addReport(reply.Report)
	}
	for _, coupled := range f.coupled.all {
		f.runCoupling(coupled.Coupling, to)
	}
	return nil
}

// finishStep resumes the nodes that are not done, for as long as packets move.
func (f *Fleet) finishStep(ctx context.Context) error {
	resume := func(id int) *control.Request {
		if f.replies[id].Done {
			return nil
		}
		return &control.Request{Resume: true}
	}
	for still := 0; slices.ContainsFunc(f.replies, func(r control.Reply) bool { return !r.Done }); still++ {
		if still == stalledBeats {
			return f.explainStall()
		}
		before := slices.Clone(f.replies)
		if err := f.exchange(ctx, resume); err != nil {
			return err
		}
		if !slices.EqualFunc(before, f.replies, func(a, b control.Reply) bool { return slices.Equal(a.Tallies, b.Tallies) }) {
			still = -1
		}
	}
	return nil
}

func (f *Fleet) explainStall() error {
	for id := range f.job.Nodes {
		for index, port := range f.job.Nodes[id].Ports {
			sent, received := f.replies[id].Tallies[index].Sent, f.replies[port.Peer].Tallies[port.PeerPort].Received
			if sent != received {
				return fmt.Errorf("the kernel dropped a packet from %s to %s: number %d of %d never arrived",
					f.job.Nodes[id].Name, f.job.Nodes[port.Peer].Name, received+1, sent)
			}
		}
	}
	return errors.New("lab time stands still although no packet is missing")
}

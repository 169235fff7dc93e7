package daemon

import (
	"context"

	"gselab/switchd/internal/control"
	"gselab/switchd/internal/lockstep"
	"gselab/switchd/units"
)

// Coupled is Count hosts from the ID First on. What one posts reaches the others through Coupling, after Delay or more.
// Their applications have the methods TakePosted() any and TakeNotice(any) error, for types that are registered with encoding/gob.
type Coupled struct {
	First, Count int
	Delay        units.Time
	Coupling     Coupling
}

// Coupling is the orchestrator's part in what joins some hosts outside the fabric, as a server's links do.
type Coupling interface {
	// Post takes what a host's application has posted.
	Post(posted any) error
	// Next returns the time of its own next event, or units.Never.
	Next() units.Time
	// RunBefore is called when it has all that was posted before limit.
	RunBefore(limit units.Time) []Notice
}

// Notice is news for a host's application, which acts on it At a time. A host that is down gets none.
type Notice struct {
	Host int
	At   units.Time
	Body any
}

// coupledHost is what a Fleet knows of one between two of its replies.
type coupledHost struct {
	coupling Coupling
	// next is its next event, or the time of a notice if that is earlier. Those go with the next request.
	next    units.Time
	notices []any
}

// couplings has a fleet's coupled hosts.
type couplings struct {
	all []Coupled
	// hosts is indexed by node ID, and has nil for other nodes.
	hosts []*coupledHost
	// reach is how long after any event a frame can first arrive at one of them, and delay is the shortest of all.
	reach, delay units.Time
}

func newCouplings(job *Job) couplings {
	c := couplings{all: job.Coupled, hosts: make([]*coupledHost, len(job.Nodes)), reach: units.MaxTime, delay: units.MaxTime}
	for _, coupled := range job.Coupled {
		c.delay = min(c.delay, coupled.Delay)
		for id := coupled.First; id < coupled.First+coupled.Count; id++ {
			c.hosts[id] = &coupledHost{coupling: coupled.Coupling}
			c.reach = min(c.reach, lockstep.Reach(job.Nodes[id].Ports))
		}
	}
	return c
}

func (c *couplings) hostsOf(coupled *Coupled) []*coupledHost {
	return c.hosts[coupled.First:][:coupled.Count]
}

// first returns the next event of some coupled hosts, or of their coupling.
func (c *couplings) first(coupled *Coupled) units.Time {
	first := coupled.Coupling.Next()
	for _, h := range c.hostsOf(coupled) {
		first = min(first, h.next)
	}
	return first
}

// earliest is first for all of them.
func (c *couplings) earliest() units.Time {
	earliest := units.Never
	for i := range c.all {
		earliest = min(earliest, c.first(&c.all[i]))
	}
	return earliest
}

func (h *coupledHost) takeNotices() (notices []any) {
	if h != nil {
		notices, h.notices = h.notices, nil
	}
	return notices
}

func (h *coupledHost) takeReply(reply *control.Reply) error {
	if h == nil {
		return nil
	}
	h.next = reply.Next
	if reply.Posted == nil {
		return nil
	}
	return h.coupling.Post(reply.Posted)
}

func (h *coupledHost) goDown() {
	if h != nil {
		h.next, h.notices = units.Never, nil
	}
}

// runCoupling is called when the hosts have handled every event before limit.
func (f *Fleet) runCoupling(coupling Coupling, limit units.Time) {
	for _, notice := range coupling.RunBefore(limit) {
		if h := f.coupled.hosts[notice.Host]; f.members[notice.Host] != nil {
			h.next, h.notices = min(h.next, notice.At), append(h.notices, notice.Body)
		}
	}
}

// runAhead prepares a step, and returns its end, which is to at the latest.
//
// No notice that arises in a step may be due in it, so it ends one delay after a coupled host can first act. To put that off, the hosts
// first run alone, a delay at a time, for as long as no frame can reach them. That needs no packet, and wakes only those with an event.
func (f *Fleet) runAhead(ctx context.Context, to units.Time) (end units.Time, err error) {
	c := &f.coupled
	if len(c.all) == 0 {
		return to, nil
	}
	limits := make([]units.Time, len(f.members))
	for {
		earliest := c.earliest()
		reach := min(f.quiet, earliest, to) + c.reach
		end = min(to, reach+c.delay)
		if earliest >= end-c.delay {
			f.quiet = min(f.quiet, earliest)
			return end, nil
		}
		for i := range c.all {
			coupled := &c.all[i]
			limit := min(min(c.first(coupled), end)+coupled.Delay, reach, end)
			for id := coupled.First; id < coupled.First+coupled.Count; id++ {
				limits[id] = limit
			}
		}
		if err := f.runAlone(ctx, limits); err != nil {
			return 0, err
		}
	}
}

// runAlone has the coupled hosts, and then their couplings, handle the events before their limits.
func (f *Fleet) runAlone(ctx context.Context, limits []units.Time) error {
	began := map[int]units.Time{}
	if err := f.exchange(ctx, func(id int) *control.Request {
		h := f.coupled.hosts[id]
		if h == nil || h.next >= limits[id] {
			return nil
		}
		began[id] = h.next
		return &control.Request{Alone: &control.Alone{Before: limits[id]}}
	}); err != nil {
		return err
	}
	for id, at := range began {
		if f.replies[id].Sent {
			f.quiet = min(f.quiet, at)
		}
	}
	for _, coupled := range f.coupled.all {
		f.runCoupling(coupled.Coupling, limits[coupled.First])
	}
	return nil
}

// reportNotices has the hosts report again that got notices as the last step ended, since they are no longer idle.
func (f *Fleet) reportNotices(ctx context.Context) error {
	var asked []int
	err := f.exchange(ctx, func(id int) *control.Request {
		if h := f.coupled.hosts[id]; h == nil || len(h.notices) == 0 {
			return nil
		}
		asked = append(asked, id)
		return &control.Request{Alone: &control.Alone{Before: f.now, Report: true}}
	})
	for _, id := range asked {
		f.unreported[id].addReport(f.replies[id].Report)
	}
	return err
}

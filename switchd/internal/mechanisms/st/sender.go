package st

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// maxAhead keeps totals that wrap at 32 bits comparable.
const maxAhead = 1 << 30

// ahead returns by how much the total a is past b.
func ahead(a, b uint32) int32 { return int32(a - b) }

// request is what this host has to send to one peer at one priority.
type request struct {
	lane
	retry
	// waiting counts the packets requested and not sent.
	waiting int64
	// The totals: asked for, cleared, used up, and of those given back unsent.
	asked, cleared, used, waived uint32
	// epoch tells these totals from those before a restart.
	epoch  uint16
	listed bool
}

type requests struct {
	requestOf map[lane]*request
	// asking has those with packets waiting, in an order that repeats from run to run.
	asking []*request
}

// Request implements nic.ScheduledAdmission.
func (g *scheduledTransfer) Request(now units.Time, dst uint32, priority uint8, packets int64) {
	l := lane{dst, priority}
	r := g.requestOf[l]
	if r == nil {
		r = &request{lane: l, retry: retry{timeout: g.timeout(dst)}, epoch: uint16(chassis.Mix(uint64(now)))}
		g.requestOf[l] = r
	}
	if r.waiting == 0 {
		r.progress(now)
	}
	if !r.listed {
		r.listed, g.asking = true, append(g.asking, r)
		g.sweepSoon(now)
	}
	r.waiting += packets
	if surplus := int64(ahead(r.asked, r.used)) - r.waiting; surplus > 0 {
		r.waive(int32(surplus))
	}
	g.ask(now, r)
}

// waive gives up the next packets, cleared or not, so that the receiver frees their memory.
func (r *request) waive(packets int32) {
	r.used += uint32(packets)
	r.waived += uint32(packets)
}

func (g *scheduledTransfer) ask(now units.Time, r *request) {
	r.asked = r.used + uint32(min(r.waiting, maxAhead))
	f := g.message(opRequestToSend, r.lane, r.repeats)
	fields := scheduleView.Of(f)
	fields.epoch, fields.total, fields.used, f.Arg = r.epoch, r.asked, r.used, r.waived
	if r.repeats > 0 {
		f.Flags |= frame.AckRequest
	}
	g.stats.Requests++
	g.nic.SendControl(now, f)
}

// Cleared implements nic.ScheduledAdmission.
func (g *scheduledTransfer) Cleared(dst uint32, priority uint8) bool {
	r := g.requestOf[lane{dst, priority}]
	return ahead(r.cleared, r.used) > 0
}

func (g *scheduledTransfer) Sent(now units.Time, f *frame.Frame) {
	if nic.IsScheduled(f) {
		r := g.requestOf[lane{f.Dst, f.Priority}]
		r.used++
		r.waiting--
		r.progress(now)
	}
}

func (g *scheduledTransfer) takeAnswer(now units.Time, f *frame.Frame) {
	fields := scheduleView.Of(f)
	r := g.requestOf[lane{f.Src, fields.priority}]
	if r == nil || r.epoch != fields.epoch || ahead(fields.total, r.asked) > 0 {
		return
	}
	r.unanswered = 0
	if f.Opcode == opClearToSend && ahead(fields.total, r.cleared) > 0 {
		r.cleared = fields.total
		r.progress(now)
		g.nic.Resume(now, f.Src)
	}
}

// sweepRequests repeats the requests that make no progress. What is cleared and
// could not be sent goes back first: others may use it, and the receiver will not keep it for ever.
func (g *scheduledTransfer) sweepRequests(now units.Time) {
	for _, r := range g.asking {
		switch {
		case r.waiting == 0 || !r.due(now):
		case r.hopeless(now, g.nic, r.dst):
			nic.ConnectionsOf(g.nic).FailScheduled(now, r.dst, r.priority, "retry limit exceeded: no answer to Request_To_Send")
		default:
			r.waive(max(0, ahead(r.cleared, r.used)))
			g.ask(now, r)
		}
	}
	g.asking = slices.DeleteFunc(g.asking, func(r *request) bool {
		r.listed = r.waiting > 0
		return !r.listed
	})
}

package unordered

import (
	"math/rand/v2"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/uec"
	"gselab/switchd/internal/unordered/header"
	"gselab/switchd/units"
)

// queueLimits has each port's uet.queue in bytes, which follows its rate when a fault changes that.
type queueLimits struct {
	sizes *uec.Sizes
	ports []portLimit
}

type portLimit struct {
	rate  units.Rate
	bytes units.Bytes
}

func newQueueLimits(c *chassis.Chassis) queueLimits {
	return queueLimits{uec.SizesOf(c.Config, c.Hardware), make([]portLimit, len(c.Ports))}
}

func (l *queueLimits) at(out *chassis.Port) units.Bytes {
	limit := &l.ports[out.Index]
	if limit.rate != out.Rate {
		*limit = portLimit{out.Rate, l.sizes.QueueLimit(out.Port)}
	}
	return limit.bytes
}

// shortQueues is the stage that keeps a switch's lossy queues within their limits, though its memory could hold more.
type shortQueues struct {
	*datapath.Switch
	kind frame.Kind
	// trimmer has the limits.
	trimmer *trimmer
	random  *rand.Rand
}

func newShortQueues(s *datapath.Switch, kind frame.Kind) *shortQueues {
	q := &shortQueues{Switch: s, kind: kind, trimmer: datapath.OverflowOf(s).(*trimmer), random: s.Random("trimming")}
	chassis.KeepWarm(s.Chassis, q)
	chassis.KeepWarm(s.Chassis, q.trimmer)
	chassis.KeepTableWarm(s.Chassis, q.trimmer.limits.ports)
	return q
}

func (q *shortQueues) Take(now units.Time, _ *chassis.Port, f *frame.Frame) bool {
	if f.Kind != q.kind || datapath.IsLossless(q.Switch, f) {
		return false
	}
	out := q.RouteToHost(now, f, f.Dst)
	switch {
	case out == nil || q.fits(now, out, f):
		q.Pass(now, out, f)
	case q.givesWay(out, f):
		last := chassis.TakeLast(out, f.Priority)
		q.Release(now, last)
		datapath.TurnAway(q.Switch, now, out, last)
		q.Pass(now, out, f)
	default:
		datapath.TurnAway(q.Switch, now, out, f)
	}
	return true
}

func (q *shortQueues) fits(now units.Time, out *chassis.Port, f *frame.Frame) bool {
	switch {
	case f.Payload > 0:
		return out.Queued(f.Priority)+units.Bytes(f.Size) <= q.trimmer.limits.at(out)
	case len(q.Body(f)) <= header.TrimmedBytes:
		return q.trimmer.takeRoom(now, out, f.Priority)
	}
	return true // a read's request
}

// givesWay tosses a coin for whether the last packet in a full queue is cut in the place of f.
// Otherwise senders in step with the port would always win.
func (q *shortQueues) givesWay(out *chassis.Port, f *frame.Frame) bool {
	last := chassis.LastQueued(out, f.Priority)
	return f.Payload > 0 && last != nil && last.Kind == q.kind && last.Size >= f.Size && q.random.Uint32()&1 == 0
}

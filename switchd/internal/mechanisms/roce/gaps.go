package roce

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// gapReporter asks for the packets that receivers miss.
type gapReporter struct {
	host    *nic.Host
	replier *replier
	reader  *reader

	// listed are the receivers that still have something to report.
	listed []*receiver
	timer  *chassis.Timer
}

// watch asks for what is missing, now or when it is overdue.
func (g *gapReporter) watch(now units.Time, r *receiver) {
	at := r.recovery.ReportAt()
	if at == units.Never || r.refused {
		return
	}
	if at <= now {
		r.recovery.Report(now, func(packet uint64) { g.askAgain(now, r, packet) })
		at = r.recovery.ReportAt()
	}
	if at == units.Never {
		return
	}
	if g.timer == nil {
		g.timer = g.host.NewTimer(g.report)
	}
	if drainedAt := g.replier.drainedAt(r); drainedAt > now {
		at = min(at, drainedAt)
	}
	g.timer.NoLaterThan(at)
	if !r.listed {
		r.listed = true
		g.listed = append(g.listed, r)
	}
}

// probed takes in how far the sender of a probe has got.
func (g *gapReporter) probed(now units.Time, r *receiver, probe *frame.Frame) {
	r.recovery.Probed(now, uint64(max(0, unwrap(probe.Arg, r.recovery.Expected()))))
	g.watch(now, r)
}

// report also names every gap once more as the NIC falls quiet, since senders wait while they see queues.
func (g *gapReporter) report(now units.Time) {
	g.listed = slices.DeleteFunc(g.listed, func(r *receiver) bool {
		if holder, holds := r.recovery.(recovery.Holder); holds && g.replier.drainedAt(r) == now {
			holder.Hurry(now)
		}
		g.watch(now, r)
		r.listed = r.recovery.ReportAt() != units.Never
		return !r.listed
	})
}

func (g *gapReporter) askAgain(now units.Time, r *receiver, packet uint64) {
	switch {
	case r.reader != nil:
		g.reader.askAgain(now, r.reader, packet)
	case g.replier.selective:
		g.replier.sendNAK(now, r, r.recovery.Expected(), uint32(packet))
	default:
		g.replier.sendNAK(now, r, r.recovery.Expected(), r.messages)
	}
}

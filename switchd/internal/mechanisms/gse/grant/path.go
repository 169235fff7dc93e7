package grant

import (
	"math"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// sharedPushes is how many sources of one port may each have a whole extra push. More share as much.
const sharedPushes = 4

// path has an Issuer's limits for the sources that are equally far away.
type path struct {
	span                wiring.Span
	inRoundTrip, window units.Bytes
	timeout             units.Time
	// busy counts its claims that await a grant or its data.
	busy int
	// push is the extra push while the link has so many sources.
	sources int
	push    uint16
}

func (i *Issuer) pathOf(f *frame.Frame) *path {
	span := i.SpanOf(f)
	for _, p := range i.paths {
		if p.span == span {
			return p
		}
	}
	s := i.chassis.Settings
	p := &path{span: span, inRoundTrip: InRoundTrip(i.Rate, span, i.quantum), timeout: Timeout(s, span)}
	p.window = min(units.Bytes(s.GSE.Window*float64(p.inRoundTrip))+i.backlog, p.inRoundTrip+i.Memory)
	i.paths = append(i.paths, p)
	if i.longest == nil {
		i.longest = p
		chassis.KeepWarm(i.chassis, p)
	}
	return p
}

// countBusy keeps the whole link's window that of the farthest source at work.
func (i *Issuer) countBusy(of *path, more int) {
	i.busy += more
	of.busy += more
	for _, p := range i.paths {
		if p.busy > 0 && (i.longest.busy == 0 || p.window > i.longest.window) {
			i.longest = p
		}
	}
}

// extraPush returns the quanta that a source may send ahead of its grants, and so without
// waiting a round trip for them. Only one that has the link to itself gets any, and all who
// have lately used the link share one budget, so no number of sources can flood it.
func (i *Issuer) extraPush(c *claim) uint16 {
	if i.busy > 1 {
		return 0
	}
	p := c.path
	if p.sources != len(i.all) {
		p.sources, p.push = len(i.all), ExtraPush(&i.chassis.Settings.GSE, i.quantum, p.inRoundTrip, i.Memory, len(i.all))
	}
	return p.push
}

// InRoundTrip returns what a link carries while a grant crosses the span and its data comes back.
func InRoundTrip(rate units.Rate, span wiring.Span, quantum units.Bytes) units.Bytes {
	return rate.BytesIn(span.RoundTrip) + quantum
}

// ExtraPush returns the quanta for one of so many recent sources of a link with this memory.
func ExtraPush(s *device.GSESettings, quantum, inRoundTrip, memory units.Bytes, sources int) uint16 {
	if s.Push == 0 {
		return 0
	}
	whole := units.Bytes(s.ExtraPush * float64(inRoundTrip))
	share := min(sharedPushes*whole, memory) / units.Bytes(sources)
	return uint16(min(min(whole, share)/quantum, math.MaxUint16))
}

package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// overflow holds all arrivals while its first finds no DGSQ to be had. That
// keeps their order, and lets the DGSQs in use drain so that one comes free.
type overflow struct {
	frames frame.Queue
	bytes  units.Bytes

	router *router
	dgsqs  *dgsqTable
	// push takes a packet whose DGSQ now exists.
	push func(now units.Time, q *dgsq, f *frame.Frame)
}

func (o *overflow) empty() bool { return o.frames.Head() == nil }

// take receives an admitted packet that needs a new DGSQ, or is behind one that does.
func (o *overflow) take(now units.Time, f *frame.Frame) {
	first := o.empty()
	o.frames.Push(f)
	o.bytes += units.Bytes(f.Size)
	if first {
		o.place(now)
	}
	if !o.empty() {
		o.router.sw.Counters.GSE.OverflowPackets++
	}
}

// place makes DGSQs for the waiting packets, oldest first, while there is room.
// Each then takes all the packets that waited for it, so that its turn is worth the round trip.
func (o *overflow) place(now units.Time) {
	if o.empty() {
		return
	}
	full := o.provide(now, o.dgsqs.keyOf(o.frames.Head()))
	if full {
		return
	}
	waiting := o.frames
	o.frames = frame.Queue{}
	for waiting.Head() != nil {
		f := waiting.Pop()
		key := o.dgsqs.keyOf(f)
		if !full {
			full = o.provide(now, key)
		}
		q := o.dgsqs.byKey[key]
		if q == nil && full {
			o.frames.Push(f)
			continue
		}
		o.bytes -= units.Bytes(f.Size)
		if q != nil {
			o.push(now, q, f)
		} else {
			o.router.sw.Discard(now, f, nil, device.DropNoRoute)
		}
	}
}

// provide makes a DGSQ if it is missing and its GSP can be reached, and reports whether the table had no room for it.
func (o *overflow) provide(now units.Time, key dgsqKey) (full bool) {
	if o.dgsqs.byKey[key] != nil || !o.router.reaches(key.gsp) {
		return false
	}
	q := o.dgsqs.create(now, key)
	return q == nil
}

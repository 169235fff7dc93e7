package switchside

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/units"
)

// egress takes in the data packets that have crossed the fabric.
type egress struct {
	sw *datapath.Switch
	// reorderer is nil unless PKTCs are on.
	reorderer *reorderer
	delivery  *delivery
}

func (e *egress) take(now units.Time, in *chassis.Port, f *frame.Frame) {
	if !e.sw.Admit(now, f, in, e.sw.Counters.GSE.ReorderBytes) {
		return
	}
	if e.reorderer != nil {
		e.reorderer.take(now, f)
	} else {
		e.delivery.deliver(now, f)
	}
}

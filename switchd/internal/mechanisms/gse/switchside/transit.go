package switchside

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/units"
)

// transit forwards data packets as a GSF. The switch's balancer keeps each PKTC to one link.
type transit struct {
	sw           *datapath.Switch
	backpressure *backpressure
}

func (t *transit) take(now units.Time, in *chassis.Port, f *frame.Frame) {
	gsp := f.GSE.DstGSP
	out := t.sw.Route(now, f, gsp)
	t.sw.Pass(now, out, f)
	if out == nil {
		return
	}
	if until := t.backpressure.clearAt(now, gsp, out.Index); until > now {
		t.backpressure.report(now, in, gsp, until)
	}
}

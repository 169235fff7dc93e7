package switchside

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/units"
)

// directIngress sends the packets of a GSP's hosts on at once: the DGSQs are in the NICs, or there are none.
type directIngress struct {
	sw           *datapath.Switch
	backpressure *backpressure
	sender       *sender
	// tellsNICs passes backpressure on as feedback, since only the NIC can hold packets back.
	tellsNICs bool
}

func (d *directIngress) take(now units.Time, in *chassis.Port, f *frame.Frame) {
	if d.tellsNICs {
		if until := d.backpressure.heldUntil(now, f); until > now {
			class := grant.Class(&d.sw.Settings.GSE, f.Priority)
			sendFeedback(now, d.sw, in, message.Feedback{Dst: f.Dst, Class: class, Within: until - now})
		}
	}
	if d.sw.Admit(now, f, in, 0) {
		d.sender.send(now, f)
	}
}

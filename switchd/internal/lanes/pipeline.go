package lanes

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

type inPipeline struct {
	until   units.Time
	port    *chassis.Port
	account int
	credits int32
}

// followAdmission returns the credit of frames that are never admitted, such as those without a route.
func (r *receiver) followAdmission() {
	if r.pipeline() > 0 {
		r.timer = r.chassis.NewTimer(r.leavePipeline)
		return
	}
	dispatch := chassis.DispatchOf(r.chassis)
	forward := dispatch.Forward
	dispatch.Forward = func(now units.Time, in *chassis.Port, f *frame.Frame) {
		if !r.covers(f) {
			forward(now, in, f)
			return
		}
		account, _ := r.charge(f)
		forward(now, in, f)
		r.offer(now, in, account)
	}
}

func (r *receiver) leavePipeline(now units.Time) {
	for p := &r.nextOut; p.credits > 0 || !r.passing.Empty(); p.credits = 0 {
		if p.credits == 0 {
			*p = r.passing.Pop()
		}
		if p.until > now {
			r.timer.Set(p.until)
			return
		}
		r.state(p.port.Index, p.account).held -= p.credits
		r.offer(now, p.port, p.account)
	}
}

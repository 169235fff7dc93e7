package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/gse"
	"gselab/switchd/internal/mechanisms/status"
)

var statusBased = withStatus(laneCredits)

func withStatus(credits linkControl) linkControl {
	with := credits
	with.stage, with.admission = status.NewStage, status.NewAdmission
	with.check = func(p *problems, s *device.Settings) {
		credits.check(p, s)
		if gseMode(s) != (gse.Mode{}) {
			p.refuse("flow_control", "status lets packets pass others in the fabric, and GSE numbers them to keep their order; use credits")
		}
		if limit := s.Credits.Buffer; limit > 0 && s.Status.Threshold >= limit {
			p.warn("status.threshold", "%v is not below credits.buffer, %v, so a lane can fill and stop before its port is reported; lower it, or set it to auto",
				s.Status.Threshold, limit)
		}
	}
	return with
}

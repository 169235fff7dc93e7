package status

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/lanes"
	"gselab/switchd/mechanism"
)

func init() {
	d := lanes.PerLane("status", "ASI's credits, with reports of congested ports so that other traffic passes")
	d.Settings = device.NewSection("status", device.StatusSettings{})
	d.Frames = append(d.Frames, frame.PortStatus)
	d.Stage, d.Admission, d.Check = newStage, newAdmission, check
	ofLanes := d.Automatic
	d.Automatic = func(f mechanism.Fabric, report func(string, any)) {
		ofLanes(f, report)
		reportThresholds(f, report)
	}
	mechanism.Register(d)
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	lanes.Check(s, p)
	if s.Has(mechanism.Grants | mechanism.PKTCs) {
		p.Refuse("flow_control", "status lets packets pass others in the fabric, and GSE numbers them to keep their order; use credits")
	}
	if limit := s.Credits.Buffer; limit > 0 && s.Status.Threshold >= limit {
		p.Warn("status.threshold",
			"%v is not below credits.buffer, %v, so a lane can fill and stop before its port is reported; lower it, or set it to auto",
			s.Status.Threshold, limit)
	}
}

func reportThresholds(f mechanism.Fabric, report func(string, any)) {
	if f.Status.Threshold != 0 {
		return
	}
	for c := range f.Nodes(device.Switch) {
		for _, thresholds := range thresholdsOf(c, f.Hardware) {
			report("status.threshold", thresholds.XOFF)
		}
	}
}

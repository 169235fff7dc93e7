package gse

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/mechanisms/gse/nicside"
	"gselab/switchd/internal/mechanisms/gse/switchside"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

var (
	settings = device.NewSection("gse", device.GSESettings{
		Header:       "after-mac",
		Priorities:   frame.Priorities,
		DGSQs:        "on-demand",
		MaxDGSQs:     16384,
		Push:         4300,
		ExtraPush:    1.25,
		MeterGrants:  true,
		Backpressure: "port",
		PKTCSize:     8500,
		LevelStep:    500 * units.Nanosecond,
		Window:       2.5,
	})
	counters = device.NewCounterGroup[device.GSECounters]("gse")
)

var schedulings = map[string]switchside.Scheduling{
	"gsp": switchside.InGSP, "gsp-feedback": switchside.InGSPWithFeedback, "nic": switchside.InNIC,
}

var placements = map[string]frame.Placement{
	"after-mac": frame.AfterMAC, "after-ip": frame.AfterIP, "outer": frame.Outer, "in-mac": frame.InMAC,
}

func modeOf(s *device.Settings) switchside.Mode {
	return switchside.Mode{Scheduling: schedulings[s.FabricScheduling], PKTCs: s.LoadBalancing == "pktc"}
}

func init() {
	mechanism.Register(spraying())
	mechanism.Register(scheduling("gsp", "GSE: DGSQs in the ingress switch wait for grants from the egress"))

	feedback := scheduling("gsp-feedback", "gsp, with each DGSQ's depth fed back to its NIC")
	feedback.Admission = nicside.NewFeedback
	feedback.Frames = append(feedback.Frames, frame.Feedback)
	mechanism.Register(feedback)

	inNIC := scheduling("nic", "GSE end to end: the NICs request and grant")
	inNIC.Admission = nicside.NewGrants
	inNIC.Frames = append(inNIC.Frames, frame.Feedback)
	mechanism.Register(inNIC)
}

// common has what spraying and scheduling share. What both of a scheme's mechanisms find is reported once.
func common(axis mechanism.Axis, name, summary string) mechanism.Description {
	return mechanism.Description{
		Axis:      axis,
		Name:      name,
		Summary:   summary,
		Settings:  settings,
		Counters:  counters,
		Frames:    []frame.Kind{frame.Notice},
		Fit:       func(s *device.Settings, h *mechanism.Hardware) { h.Header = placements[s.GSE.Header] },
		Stage:     newStage,
		Check:     check,
		CheckNode: checkLinuxHost,
		Automatic: automatic,
		Tuning:    tuning,
		LongestWait: func(host *device.Config, peer uint32) units.Time {
			return switchside.LongestWait(host.Settings, wiring.ToHost(host, peer))
		},
		Leak: leak,
	}
}

func spraying() mechanism.Description {
	d := common(mechanism.LoadBalancing, "pktc", "GSE: PKTCs are sprayed, and put back in order at the egress")
	d.Frames = append(d.Frames, frame.MarkerRequest, frame.Marker)
	d.Traits = mechanism.PKTCs
	d.Balancer = switchside.NewSprayer
	d.Stage = func(sw *mechanism.Switch) mechanism.Stage {
		if sw.Has(mechanism.Grants) { // one stage does both
			return nil
		}
		return newStage(sw)
	}
	d.Memory.Enough = func(f mechanism.Fabric, least units.Bytes) units.Bytes {
		needed, _ := fabric{f}.bufferForOrder()
		return max(least, needed)
	}
	d.Memory.CheckBuffer = func(f mechanism.Fabric, enough units.Bytes, p *mechanism.Problems) {
		fabric{f}.checkBufferForOrder(p, enough)
	}
	return d
}

func scheduling(name, summary string) mechanism.Description {
	d := common(mechanism.FabricScheduling, name, summary)
	d.Frames = append(d.Frames, frame.Request, frame.Grant)
	d.Traits = mechanism.WaitsForControl | mechanism.Grants
	d.CheckFabric = func(f mechanism.Fabric, p *mechanism.Problems) { fabric{f}.checkGrantTimeout(p) }
	d.IdleWait = func(f mechanism.Fabric, t mechanism.Transfer) (units.Time, string) {
		return fabric{f}.grantTrip(t), "a grant"
	}
	d.Memory = mechanism.Memory{
		Enough: func(f mechanism.Fabric, least units.Bytes) units.Bytes {
			return fabric{f}.withBuffer(least).bufferForGrants()
		},
		CheckBuffer: func(f mechanism.Fabric, enough units.Bytes, p *mechanism.Problems) {
			fabric{f}.checkBufferForGrants(p, enough)
		},
		CheckLimits: func(_, advised mechanism.Fabric, p *mechanism.Problems) { fabric{advised}.checkIngressLimit(p) },
	}
	return d
}

func newStage(sw *mechanism.Switch) mechanism.Stage { return modeOf(sw.Settings).NewStage(sw) }

func tuning(s mechanism.Scheme) (ranges []mechanism.Range) {
	if s.Has(mechanism.Grants) {
		ranges = []mechanism.Range{{Key: "gse.window", Values: "1..8"}, {Key: "gse.push", Values: "0 4300..1bdp"}}
	}
	if s.Has(mechanism.PKTCs) {
		ranges = append(ranges, mechanism.Range{Key: "gse.pktc_size", Values: "4300..0.5bdp"})
	}
	return ranges
}

func leak(c *device.Counters) string {
	if own := counters.Of(c); own.PendingBytes != 0 || own.DGSQs != 0 {
		return fmt.Sprintf("keeps %d DGSQs and awaits %d granted bytes", own.DGSQs, own.PendingBytes)
	}
	return ""
}

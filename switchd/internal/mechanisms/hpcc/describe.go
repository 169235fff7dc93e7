// Package hpcc is HPCC (Li et al., SIGCOMM 2019): switches write their load into each packet, and senders aim at a load just below full.
//
//	telemetry.go  the bytes in a packet
//	switch.go     a switch writes them
//	load.go       a sender turns them into the load of its path
//	sender.go     and sets its rate and window by that
package hpcc

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/pacing"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// Settings are the section hpcc.
type Settings struct {
	Target           units.Fraction `yaml:"target" min:"1%" max:"100%" tune:"85%..99%" help:"Load that senders aim at on the busiest link: the paper's eta."`
	MaxStage         int            `yaml:"max_stage" min:"0" max:"1000" tune:"0 1 5" help:"Rounds of additive increase before a rate is scaled up to the target."`
	AdditiveIncrease units.Rate     `yaml:"additive_increase" min:"1Kbps" max:"1600Gbps" auto:"true" tune:"0.0001rate..0.02rate" help:"Added to the rate in each round; auto is 40Mbps for each 100 Gb/s of the path."`
	MinRate          units.Rate     `yaml:"min_rate" min:"1Kbps" max:"1600Gbps" auto:"true" help:"Least rate; auto is 1% of the path's, over nic.queue_pairs."`
	BaseRTT          units.Time     `yaml:"base_rtt" min:"100ns" max:"1s" auto:"true" help:"The paper's T: the window is what the rate sends in it; auto is the path's round trip, as if it crossed all tiers."`
	Hops             int            `yaml:"hops" min:"1" max:"15" help:"Switches that a packet's telemetry has room for, at 8 bytes each."`
}

// Counters are the group hpcc.
type Counters struct {
	Records            int64 `json:"records" help:"Telemetry records that a switch wrote into packets."`
	OverwrittenRecords int64 `json:"overwritten_records" help:"Telemetry records that replaced another, on a path of more than hpcc.hops switches."`
	Rounds             int64 `json:"rounds" help:"Times that an HPCC sender moved its reference rate."`
	Cuts               int64 `json:"cuts" help:"Times that an HPCC sender lowered its reference rate."`
	PathChanges        int64 `json:"path_changes" help:"ACKs whose telemetry came by another path than the last."`
}

// The defaults are those of the HPCC ns-3 model's script, at 100 Gb/s.
const referenceIncrease = 40 * units.Mbps

var (
	settings = device.NewSection("hpcc", Settings{Target: 0.95, Hops: 5})
	counters = device.NewCounterGroup[Counters]("hpcc")
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:        mechanism.CongestionControl,
		Name:        "hpcc",
		Summary:     "HPCC: a rate and a window from the load that each switch writes into packets",
		Settings:    settings,
		Counters:    counters,
		Traits:      mechanism.NeedsRoCE,
		Fit:         func(s *device.Settings, h *mechanism.Hardware) { h.ExtensionBytes = extensionSize(s) },
		Congestion:  newControl,
		Stage:       newStamper,
		CheckFabric: checkFabric,
		Automatic:   automatic,
	})
}

// extensionSize keeps to the bounds itself, as Fit is called before they are checked.
func extensionSize(s *device.Settings) int {
	return telemetrySize(min(max(1, settings.Of(s).Hops), mostHops))
}

func (s Settings) windowed() pacing.Windowed {
	return pacing.Windowed{AdditiveIncrease: s.AdditiveIncrease, MinRate: s.MinRate, BaseRTT: s.BaseRTT}
}

// on returns the settings with what is automatic worked out for a flow.
func (s Settings) on(defaults *pacing.Defaults, flow *mechanism.Flow) Settings {
	used := s.windowed().On(defaults, flow, referenceIncrease)
	s.AdditiveIncrease, s.MinRate, s.BaseRTT = used.AdditiveIncrease, used.MinRate, used.BaseRTT
	return s
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	settings.Of(f.Settings).windowed().Report(f, "hpcc", referenceIncrease, report)
}

func checkFabric(f mechanism.Fabric, p *mechanism.Problems) {
	own := settings.Of(f.Settings)
	pacing.CheckReads(f, p)
	pacing.CheckBaseRoundTrip(f, "hpcc.base_rtt", own.BaseRTT, p)
	var longest mechanism.Transfer
	most := 0
	for _, t := range f.Transfers {
		if switches := wiring.ToHost(f.Node(t.Src), t.Dst).Links - 1; switches > most {
			longest, most = t, switches
		}
	}
	if most > own.Hops {
		p.Warn("hpcc.hops", "the path %s has %d switches and the telemetry has room for %d, so congestion at the others goes unseen; use %d",
			f.Describe(longest), most, own.Hops, min(most, mostHops))
	}
}

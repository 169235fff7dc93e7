// Package dctcp is DCTCP (Alizadeh et al., SIGCOMM 2010) as the HPCC ns-3 model has it for RDMA:
// a paced rate with a window of at most one round trip, and no slow start.
package dctcp

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/advice"
	"gselab/switchd/internal/pacing"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// Settings are the section dctcp.
type Settings struct {
	G                float64    `yaml:"g" min:"0.000001" max:"1" tune:"0.004..0.5" help:"Weight in alpha of the last round's share of marked packets."`
	InitialAlpha     float64    `yaml:"initial_alpha" min:"0" max:"1" help:"Alpha as a flow starts."`
	AdditiveIncrease units.Rate `yaml:"additive_increase" min:"1Kbps" max:"1600Gbps" auto:"true" tune:"0.001rate..0.08rate" help:"Added to the rate in a round without a cut; auto is 615Mbps for each 100 Gb/s of the path."`
	MinRate          units.Rate `yaml:"min_rate" min:"1Kbps" max:"1600Gbps" auto:"true" help:"Least rate; auto is 1% of the path's, over nic.queue_pairs."`
	BaseRTT          units.Time `yaml:"base_rtt" min:"100ns" max:"1s" auto:"true" help:"The window is what the rate sends in this time; auto is the path's round trip, as if it crossed all tiers."`
}

// Counters are the group dctcp.
type Counters struct {
	MarkedAcks int64 `json:"marked_acks" help:"ACKs that told a DCTCP sender of a mark."`
	Cuts       int64 `json:"cuts" help:"Times that a DCTCP sender cut its rate for a mark."`
	LossCuts   int64 `json:"loss_cuts" help:"Times that a DCTCP sender halved its rate for a loss, on a lossy fabric."`
}

// The defaults are those of the HPCC ns-3 model's script, at 100 Gb/s.
const referenceIncrease = 615 * units.Mbps

var (
	settings = device.NewSection("dctcp", Settings{G: 1.0 / 16, InitialAlpha: 1})
	counters = device.NewCounterGroup[Counters]("dctcp")
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:        mechanism.CongestionControl,
		Name:        "dctcp",
		Summary:     "DCTCP: a rate and a window, cut by the share of packets that are marked",
		Settings:    settings,
		Counters:    counters,
		Congestion:  newControl,
		Check:       check,
		CheckFabric: checkFabric,
		Automatic:   automatic,
		Tuning:      tuning,
	})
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
	settings.Of(f.Settings).windowed().Report(f, "dctcp", referenceIncrease, report)
}

func tuning(s mechanism.Scheme) []mechanism.Range {
	if !s.Has(mechanism.MarksECN) {
		return nil
	}
	return []mechanism.Range{{Key: "ecn.kmin", Values: "12KB..300KB"}, {Key: "ecn.kmax", Values: "300KB..1600KB"}}
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	switch {
	case s.Has(mechanism.Grants):
		p.Warn("congestion_control", "packets wait for grants and not at the ports, where they could be marked, so dctcp "+
			"seldom has a signal and is little more than a window; use none, or hpcc to keep the DGSQs short")
	case !s.Has(mechanism.MarksECN | mechanism.MarksFECN):
		p.Warn("marking", "no switch marks packets, so dctcp has no signal and is only a window of one round trip; use ecn")
	}
}

func checkFabric(f mechanism.Fabric, p *mechanism.Problems) {
	pacing.CheckReads(f, p)
	pacing.CheckBaseRoundTrip(f, "dctcp.base_rtt", settings.Of(f.Settings).BaseRTT, p)
	if f.Has(mechanism.MarksECN) && !f.Has(mechanism.Grants) {
		checkThreshold(f, p)
	}
}

// checkThreshold holds ecn.kmax, which is written for 100 Gb/s, to a seventh of what a path holds. Below that the cuts empty the queue.
func checkThreshold(f mechanism.Fabric, p *mechanism.Problems) {
	t, trip := advice.Longest(f, f.RoundTrip)
	if trip == 0 {
		return
	}
	// On a path that leaves the site, ecn.least_bdp sees only to the long link's own ports.
	site := (100 * units.Gbps).BytesIn(wiring.Diameter(f.Node(t.Src)).RoundTrip)
	used := max(f.ECN.Kmax, units.Bytes(float64(f.ECN.LeastBDP)*float64(site)))
	if least := (100 * units.Gbps).BytesIn(trip) / 7; used < least {
		p.Warn("ecn.kmax", "%v is too low for the round trip %s, %v, so dctcp's cuts may leave a link idle; set it and ecn.kmin to %v",
			f.ECN.Kmax, f.Describe(t), units.Round(trip), (least/units.KB+1)*units.KB)
	}
}

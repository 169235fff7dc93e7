// Package timely is TIMELY (Mittal et al., SIGCOMM 2015), by the rules of the HPCC ns-3 model: a rate that follows the round trip.
package timely

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/internal/advice"
	"gselab/switchd/internal/pacing"
	"gselab/switchd/internal/uec"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// Settings are the section timely.
type Settings struct {
	TLow             units.Time `yaml:"t_low" min:"100ns" max:"60s" auto:"true" tune:"1rtt..40rtt" help:"Round trip below which the rate always rises; auto is 30us, or eight packets on a slow path, above the automatic timely.min_rtt."`
	THigh            units.Time `yaml:"t_high" min:"100ns" max:"60s" auto:"true" help:"Round trip above which the rate always falls; auto is 450us above timely.t_low, or 120 packets on a slow path."`
	MinRTT           units.Time `yaml:"min_rtt" min:"100ns" max:"60s" auto:"true" tune:"1rtt..40rtt" help:"What the round trip's growth is divided by, to give the gradient; auto is the path's idle round trip, and at least 20us."`
	Alpha            float64    `yaml:"alpha" min:"0.001" max:"1" help:"Weight of the newest difference between round trips."`
	Beta             float64    `yaml:"beta" min:"0.001" max:"1" tune:"0.1..0.9" help:"Share of the rate that a gradient of one cuts."`
	AdditiveIncrease units.Rate `yaml:"additive_increase" min:"1Kbps" max:"1600Gbps" auto:"true" tune:"0.00025rate..0.04rate" help:"Step of the rate in a round; auto is 100Mbps for each 100 Gb/s of the path."`
	HyperIncrease    units.Rate `yaml:"hyper_increase" min:"1Kbps" max:"1600Gbps" auto:"true" help:"Step after timely.hyper_after increases in a row; auto is five times timely.additive_increase."`
	HyperAfter       int        `yaml:"hyper_after" min:"0" max:"1000000" help:"Increases in a row before the larger step."`
	MinRate          units.Rate `yaml:"min_rate" min:"1Kbps" max:"1600Gbps" auto:"true" help:"Least rate; auto is 1% of the path's, over nic.queue_pairs."`
}

// Counters are the group timely.
type Counters struct {
	Increases    int64 `json:"increases" help:"Times that a TIMELY sender raised its rate."`
	GradientCuts int64 `json:"gradient_cuts" help:"Rate cuts for a round trip that was growing."`
	HighCuts     int64 `json:"high_cuts" help:"Rate cuts for a round trip above timely.t_high."`
}

// On a short path at 100 Gb/s the defaults come to those of the HPCC ns-3 model: 20, 50 and 500 us, and 100 and 500 Mb/s.
const (
	leastMinRTT = 20 * units.Microsecond
	// A queue counts as none up to the longer of these, and as too long at highQueues times more.
	lowQueueTime, lowQueuePackets = 30 * units.Microsecond, 8
	highQueues                    = 15

	referenceIncrease = 100 * units.Mbps
	hyperSteps        = 5
)

var (
	settings = device.NewSection("timely", Settings{Alpha: 0.875, Beta: 0.8, HyperAfter: 5})
	counters = device.NewCounterGroup[Counters]("timely")
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:        mechanism.CongestionControl,
		Name:        "timely",
		Summary:     "TIMELY: a rate that falls as the round trip grows",
		Settings:    settings,
		Counters:    counters,
		Congestion:  newControl,
		Check:       check,
		CheckFabric: checkFabric,
		Automatic:   automatic,
	})
}

// on returns the settings with what is automatic worked out for a flow.
func (s Settings) on(defaults *pacing.Defaults, flow *mechanism.Flow) Settings {
	idle := max(leastMinRTT, flow.RoundTrip)
	lowQueue := max(lowQueueTime, cmp.Or(flow.PathRate, flow.LineRate).TimeFor(lowQueuePackets*flow.Wire))
	s.MinRTT = cmp.Or(s.MinRTT, idle)
	s.TLow = cmp.Or(s.TLow, min(idle+lowQueue, cmp.Or(s.THigh, units.Never)))
	s.THigh = cmp.Or(s.THigh, max(s.TLow, idle+lowQueue)+highQueues*lowQueue)
	s.AdditiveIncrease = cmp.Or(s.AdditiveIncrease, pacing.Step(flow, referenceIncrease))
	s.HyperIncrease = cmp.Or(s.HyperIncrease, hyperSteps*s.AdditiveIncrease)
	s.MinRate = cmp.Or(s.MinRate, defaults.LeastRate(flow))
	return s
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	given := settings.Of(f.Settings)
	reportIf := func(isAuto bool, key string, value any) {
		if isAuto {
			report(key, value)
		}
	}
	for _, t := range f.Transfers {
		flow := f.Flow(t)
		used := given.on(pacing.DefaultsOf(f.Node(t.Src), f.Hardware), &flow)
		reportIf(given.TLow == 0, "timely.t_low", used.TLow)
		reportIf(given.THigh == 0, "timely.t_high", used.THigh)
		reportIf(given.MinRTT == 0, "timely.min_rtt", used.MinRTT)
		reportIf(given.AdditiveIncrease == 0, "timely.additive_increase", used.AdditiveIncrease)
		reportIf(given.HyperIncrease == 0, "timely.hyper_increase", used.HyperIncrease)
		reportIf(given.MinRate == 0, "timely.min_rate", used.MinRate)
	}
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	if own := settings.Of(s.Settings); own.THigh != 0 && own.THigh < own.TLow {
		p.Refuse("timely.t_high", "%v is below timely.t_low, %v; raise t_high or lower t_low", own.THigh, own.TLow)
	}
	if s.Has(mechanism.Grants) {
		p.Warn("congestion_control", "grants already share each link, and timely takes a wait for them in a switch for congestion, "+
			"and does not see one in the NIC, so it can only slow flows down; use none, or hpcc to keep the DGSQs short")
	}
}

// checkShortQueues finds a transport whose switches trim or drop before a round trip is long enough to cut the rate.
func checkShortQueues(f mechanism.Fabric, p *mechanism.Problems) {
	if !f.Has(mechanism.Unordered) || f.Has(mechanism.Lossless|mechanism.PKTCs|mechanism.Grants) {
		return
	}
	for _, t := range f.Transfers {
		flow, sizes := f.Flow(t), uec.SizesOf(f.Node(t.Src), f.Hardware)
		full := flow.RoundTrip + units.Time(sizes.QueueBDPs()*float64(sizes.FlowRTT(t.Dst)))
		if low := settings.Of(f.Settings).on(pacing.DefaultsOf(f.Node(t.Src), f.Hardware), &flow).TLow; full < low {
			p.Warn("congestion_control", "a full queue makes a round trip of %v, below timely.t_low, %v, so the rate does not fall for it; "+
				"use nscc, or flow_control pfc", units.Round(full), units.Round(low))
			return
		}
	}
}

func checkFabric(f mechanism.Fabric, p *mechanism.Problems) {
	pacing.CheckReads(f, p)
	checkShortQueues(f, p)
	own := settings.Of(f.Settings)
	t, trip := advice.Longest(f, f.RoundTrip)
	switch {
	case own.THigh != 0 && own.THigh <= trip:
		p.Warn("timely.t_high", "%v is not above the idle round trip %s, %v, so the rate falls to its least; raise it, or use auto",
			own.THigh, f.Describe(t), units.Round(trip))
	case own.TLow != 0 && own.TLow <= trip:
		p.Warn("timely.t_low", "%v is not above the idle round trip %s, %v, so the least jitter cuts the rate; raise it, or use auto",
			own.TLow, f.Describe(t), units.Round(trip))
	}
}

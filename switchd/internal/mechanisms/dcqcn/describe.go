// Package dcqcn is DCQCN, by the rules of its vendors or of its paper.
package dcqcn

import (
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// The defaults are those of the HPCC ns-3 model (Li et al., SIGCOMM 2019). That of cnp_gap is with the presets.
var settings = device.NewSection("dcqcn", device.DCQCNSettings{
	G:                 1.0 / 256,
	InitialAlpha:      1,
	AlphaInterval:     units.Microsecond,
	DecreaseInterval:  4 * units.Microsecond,
	DecreaseGain:      0.5,
	MinDecreaseFactor: 0.5,
	ClampTarget:       "after-increase",
	IncreaseInterval:  300 * units.Microsecond,
	FastRecovery:      1,
	AdditiveIncrease:  20 * units.Mbps,
	HyperIncrease:     200 * units.Mbps,
	MinRate:           units.Gbps,
})

func init() {
	mechanism.Register(mechanism.Description{
		Axis:       mechanism.CongestionControl,
		Name:       "dcqcn",
		Summary:    "DCQCN as NICs have it",
		Settings:   settings,
		Traits:     mechanism.FollowsCNPs,
		Congestion: control(newVendor),
		Tuning:     tuning,
	})
	mechanism.Register(mechanism.Description{
		Axis:       mechanism.CongestionControl,
		Name:       "dcqcn-paper",
		Summary:    "DCQCN by the rules of its paper",
		Settings:   settings,
		Traits:     mechanism.FollowsCNPs,
		Congestion: control(newPaper),
		Check:      checkPaper,
		Tuning:     tuning,
	})
}

// control pairs a variant's reaction point with the notification point.
func control(newVariant func(*device.DCQCNSettings) mechanism.Controller) func(*mechanism.Chassis) mechanism.Congestion {
	return func(c *mechanism.Chassis) mechanism.Congestion {
		s := settings.Of(c.Settings)
		return mechanism.Congestion{New: func() mechanism.Controller { return newVariant(&s) }, NewReceiver: mechanism.NotificationPoint(c)}
	}
}

func checkPaper(s mechanism.Scheme, p *mechanism.Problems) {
	if d := settings.Of(s.Settings); d.AlphaInterval <= d.CNPGap {
		p.Warn("dcqcn.alpha_interval", "%v is not above dcqcn.cnp_gap, %v, so under dcqcn-paper alpha decays even while "+
			"every packet is marked; raise it, or start from the scheme roce-dcqcn-paper", d.AlphaInterval, d.CNPGap)
	}
}

func tuning(s mechanism.Scheme) []mechanism.Range {
	if !s.Has(mechanism.MarksECN) {
		return nil
	}
	return []mechanism.Range{
		{Key: "dcqcn.increase_interval", Values: "1rtt..90rtt"},
		{Key: "dcqcn.additive_increase", Values: "10Mbps..2Gbps"},
	}
}

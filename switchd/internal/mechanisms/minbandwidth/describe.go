// Package minbandwidth is ASI's minimum bandwidth scheduler.
package minbandwidth

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/advice"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

var settings = device.NewSection("arbitration", device.ArbitrationSettings{Shares: slices.Repeat([]units.Fraction{0.1}, frame.Priorities)})

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.PortScheduling,
		Name:     "min-bandwidth",
		Summary:  "ASI's least share for each priority, with the rest shared equally",
		Settings: settings,
		Arbiter:  newArbiter,
		Check:    check,
	})
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	const key, rounding = "arbitration.shares", 1e-9
	advice.CheckUnusedWeights(s, key, p)
	shares := settings.Of(s.Settings).Shares
	var sum units.Fraction
	for _, share := range shares {
		sum += share
	}
	switch {
	case len(shares) != frame.Priorities:
		p.Refuse(key, "give %d shares, one for each priority; found %d", frame.Priorities, len(shares))
	case sum > 1+rounding:
		p.Refuse(key, "they add up to %.6g%%, which no port can guarantee; lower them to 100%% together", 100*float64(sum))
	case sum > 1-rounding && shares[frame.CNPPriority] == 0:
		p.Warn(key, "nothing is left for priority %d, so ACKs and CNPs may wait behind all data; give it a share", frame.CNPPriority)
	}
}

// Package twotable is InfiniBand's arbitration by a high and a low table.
package twotable

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/advice"
	"gselab/switchd/mechanism"
)

var settings = device.NewSection("arbitration", defaults())

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.PortScheduling,
		Name:     "two-table",
		Summary:  "InfiniBand's high and low tables of weights",
		Settings: settings,
		Arbiter:  newArbiter,
		Check:    check,
	})
}

func defaults() device.ArbitrationSettings {
	a := device.ArbitrationSettings{HighLimit: 4}
	for priority := range frame.Priorities {
		entry := device.ArbitrationEntry{Priority: priority, Weight: 64}
		if priority >= frame.CNPPriority {
			a.High = append(a.High, entry)
		} else {
			a.Low = append(a.Low, entry)
		}
	}
	return a
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	a := settings.Of(s.Settings)
	advice.CheckUnusedWeights(s, "arbitration.low", p)
	checkLength("arbitration.high", a.High, p)
	checkLength("arbitration.low", a.Low, p)
	carriesCNPs := func(e device.ArbitrationEntry) bool { return e.Priority == frame.CNPPriority && e.Weight > 0 }
	if !slices.ContainsFunc(slices.Concat(a.High, a.Low), carriesCNPs) {
		p.Warn("arbitration.high",
			"neither table serves priority %[1]d, so ACKs and CNPs wait behind all data; add {priority: %[1]d, weight: 64}", frame.CNPPriority)
	}
}

func checkLength(key string, entries []device.ArbitrationEntry, p *mechanism.Problems) {
	if len(entries) > device.MaxArbitrationEntries {
		p.Refuse(key, "a table holds %d entries, and this has %d; merge some", device.MaxArbitrationEntries, len(entries))
	}
}

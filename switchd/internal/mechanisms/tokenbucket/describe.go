// Package tokenbucket is ASI's limit on what a NIC sends to each destination.
package tokenbucket

import (
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:      mechanism.CongestionControl,
		Name:      "token-bucket",
		Summary:   "ASI's fixed rate and burst for each destination",
		Settings:  device.NewSection("injection", device.InjectionSettings{}),
		Admission: newBuckets,
		CheckNode: checkBurst,
		Automatic: automatic,
	})
}

func checkBurst(s mechanism.Scheme, _ *device.Config, p *mechanism.Problems) {
	if burst, largest := s.Injection.Burst, s.LargestFrame(s.Settings); burst > 0 && burst < largest {
		p.Refuse("injection.burst", "%v does not hold one full frame; use at least %v", burst, largest)
	}
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	for _, t := range f.Transfers {
		if f.Injection.Rate == 0 {
			report("injection.rate", rateTo(f.Node(t.Src), t.Dst))
		}
		if f.Injection.Burst == 0 {
			report("injection.burst", burstOf(f.Settings, f.Hardware))
		}
	}
}

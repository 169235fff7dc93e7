// Package fecn is InfiniBand's marking, by the BTH's FECN bit.
package fecn

import (
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
)

var settings = device.NewSection("fecn", device.FECNSettings{Threshold: 8, VictimMask: "hosts"})

func init() {
	mechanism.Register(mechanism.Description{
		Axis:      mechanism.Marking,
		Name:      "fecn",
		Summary:   "InfiniBand's marks, at the root of the congestion only",
		Settings:  settings,
		Traits:    mechanism.MarksFECN,
		Marker:    newMarker,
		Check:     check,
		Automatic: automatic,
	})
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	if !s.Has(mechanism.FollowsBECNs) {
		p.Warn("marking", "fecn has every mark answered by a BECN, which suits only congestion_control cct, not %s; use cct, or another marking",
			s.CongestionControl)
	}
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	if own := settings.Of(f.Settings); own.Threshold == 0 || own.FullScale != 0 {
		return
	}
	for c := range f.Nodes(device.Switch) {
		for _, port := range c.Ports {
			report("fecn.full_scale", fullScale(c, port.Rate))
		}
	}
}

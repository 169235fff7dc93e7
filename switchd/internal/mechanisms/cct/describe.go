// Package cct is InfiniBand's congestion control table.
package cct

import (
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

var settings = device.NewSection("cct", device.CCTSettings{
	Increase: 1, Limit: 255, Timer: 8 * units.Microsecond, LastDelay: 63, Table: "geometric",
})

func init() {
	mechanism.Register(mechanism.Description{
		Axis:       mechanism.CongestionControl,
		Name:       "cct",
		Summary:    "InfiniBand's table of delays, moved by BECNs",
		Settings:   settings,
		Traits:     mechanism.FollowsBECNs,
		Congestion: newControl,
		Check:      check,
	})
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	if own := settings.Of(s.Settings); own.Min > own.Limit {
		p.Refuse("cct.min", "%d is beyond cct.limit, %d; lower it or raise the limit", own.Min, own.Limit)
	}
	switch {
	case s.Has(mechanism.MarksECN):
		p.Warn("marking", "ecn marks late, and dcqcn.cnp_gap limits the answers, which does not suit congestion_control cct; use fecn")
	case !s.Has(mechanism.MarksFECN):
		p.Warn("marking", "nothing is marked, so congestion_control cct never slows a sender; use fecn")
	}
}

package switchd

import (
	"reflect"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/arbiter"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

var (
	twoTables        = portScheduler{build: arbiter.NewTwoTable, parts: parts{check: (*problems).checkTables}}
	minimumBandwidth = portScheduler{build: arbiter.NewMinBandwidth, parts: parts{check: (*problems).checkShares}}
	controlTable     = controller{build: congestion.NewControlTable, parts: parts{check: (*problems).checkControlTable}}
	tokenBucket      = controller{build: congestion.NewNone, parts: parts{admission: nic.NewTokenBuckets, checkNode: (*problems).checkBurst}}
)

// rateDefaults has the figures of fecn and cct from the measurements in docs/reference/other-fabrics.md.
func rateDefaults(s *device.Settings) {
	a := &s.Arbitration
	for priority := range frame.Priorities {
		entry := device.ArbitrationEntry{Priority: priority, Weight: 64}
		if priority >= frame.CNPPriority {
			a.High = append(a.High, entry)
		} else {
			a.Low = append(a.Low, entry)
		}
		a.Shares = append(a.Shares, 0.1)
	}
	a.HighLimit = 4
	s.FECN = device.FECNSettings{Threshold: 8, VictimMask: "hosts"}
	s.CCT = device.CCTSettings{Increase: 1, Limit: 255, Timer: 8 * units.Microsecond, LastDelay: 63, Table: "geometric"}
}

// checkUnusedWeights finds weights that were set for another scheduler.
func (p *problems) checkUnusedWeights(s *device.Settings, instead string) {
	var usual device.Settings
	rateDefaults(&usual)
	if w := s.Queues.Weights; len(w) > 0 && slices.Min(w) != slices.Max(w) && reflect.DeepEqual(s.Arbitration, usual.Arbitration) {
		p.warn("queues.weights", "port_scheduling %s does not use them; set %s", s.PortScheduling, instead)
	}
}

func (p *problems) checkTables(s *device.Settings) {
	p.checkUnusedWeights(s, "arbitration.low")
	p.checkTable("arbitration.high", s.Arbitration.High)
	p.checkTable("arbitration.low", s.Arbitration.Low)
	carriesCNPs := func(e device.ArbitrationEntry) bool { return e.Priority == frame.CNPPriority && e.Weight > 0 }
	if !slices.ContainsFunc(slices.Concat(s.Arbitration.High, s.Arbitration.Low), carriesCNPs) {
		p.warn("arbitration.high", "neither table serves priority %[1]d, so ACKs and CNPs wait behind all data; add {priority: %[1]d, weight: 64}",
			frame.CNPPriority)
	}
}

func (p *problems) checkTable(key string, entries []device.ArbitrationEntry) {
	if len(entries) > device.MaxArbitrationEntries {
		p.refuse(key, "a table holds %d entries, and this has %d; merge some", device.MaxArbitrationEntries, len(entries))
	}
}

func (p *problems) checkShares(s *device.Settings) {
	p.checkUnusedWeights(s, "arbitration.shares")
	const rounding = 1e-9
	shares := s.Arbitration.Shares
	var sum units.Fraction
	for _, share := range shares {
		sum += share
	}
	switch {
	case len(shares) != frame.Priorities:
		p.refuse("arbitration.shares", "give %d shares, one for each priority; found %d", frame.Priorities, len(shares))
	case sum > 1+rounding:
		p.refuse("arbitration.shares", "they add up to %.6g%%, which no port can guarantee; lower them to 100%% together", 100*float64(sum))
	case sum > 1-rounding && shares[frame.CNPPriority] == 0:
		p.warn("arbitration.shares", "nothing is left for priority %d, so ACKs and CNPs may wait behind all data; give it a share", frame.CNPPriority)
	}
}

func (p *problems) checkControlTable(s *device.Settings) {
	if s.CCT.Min > s.CCT.Limit {
		p.refuse("cct.min", "%d is beyond cct.limit, %d; lower it or raise the limit", s.CCT.Min, s.CCT.Limit)
	}
	switch s.Marking {
	case "none":
		p.warn("marking", "nothing is marked, so congestion_control cct never slows a sender; use fecn")
	case "ecn":
		p.warn("marking", "ecn marks late, and dcqcn.cnp_gap limits the answers, which does not suit congestion_control cct; use fecn")
	}
}

// checkMarking finds FECNs that nothing, or the wrong thing, answers.
func (p *problems) checkMarking(s *device.Settings) {
	if s.Marking == "fecn" && s.CongestionControl != "cct" {
		p.warn("marking", "fecn has every mark answered by a BECN, which suits only congestion_control cct, not %s; use cct, or another marking",
			s.CongestionControl)
	}
}

func (p *problems) checkBurst(c *device.Config, h chassis.Hardware) {
	if burst, largest := c.Settings.Injection.Burst, h.LargestFrame(c.Settings); burst > 0 && burst < largest {
		p.refuse("injection.burst", "%v does not hold one full frame; use at least %v", burst, largest)
	}
}

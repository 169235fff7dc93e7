// Package uetcc is Ultra Ethernet's congestion control, by the rules of uet-htsim: NSCC, a sender's window that follows
// delay and marks, and RCCC, in which receivers hand out credit.
//
//	nscc.go        the window
//	quickadapt.go  its cut to what gets through, in heavy congestion
//	account.go     a sender's credit
//	issuer.go      a receiver's turns among its senders
//	pace.go        and its rate on an oversubscribed fabric
package uetcc

import (
	"gselab/switchd/internal/advice"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/uec"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

func init() {
	register("nscc", "Ultra Ethernet's window at the sender, which follows delay, marks and trims", parts{window: true})
	register("rccc", "Ultra Ethernet's credits, which a receiver hands to its senders in turn", parts{credits: true})
	register("nscc-rccc", "a packet needs both NSCC's window and RCCC's credit", parts{window: true, credits: true})
}

type parts struct{ window, credits bool }

func register(name, summary string, p parts) {
	d := mechanism.Description{
		Axis:        mechanism.CongestionControl,
		Name:        name,
		Summary:     summary,
		Settings:    uec.Section,
		Counters:    uec.Group,
		Congestion:  p.newControl,
		Check:       p.check,
		CheckFabric: checkFabric,
		Automatic:   p.automatic,
		Tuning:      p.tuning,
	}
	if p.credits {
		d.Traits = mechanism.ReceiverCredits | mechanism.WaitsForControl
	}
	mechanism.Register(d)
}

func (p parts) newControl(c *mechanism.Chassis) mechanism.Congestion {
	sizes, counters := uec.SizesOf(c.Config, c.Hardware), uec.Group.Of(&c.Counters)
	control := mechanism.Congestion{New: congestion.None(c).New}
	if p.window {
		control.New = func() mechanism.Controller { return &nscc{sizes: sizes, counters: counters, hasCredits: p.credits} }
		control.Needs = mechanism.Needs{Window: true, Marks: true}
	}
	if p.credits {
		control.Credits = newIssuer(c, sizes, p.window)
	}
	return control
}

func (p parts) check(s mechanism.Scheme, problems *mechanism.Problems) {
	if p.credits && !s.Has(mechanism.CarriesCredits) {
		problems.Refuse("congestion_control", "%s needs credits from the receiver, which transport %s does not carry; use nscc, or transport uet",
			s.CongestionControl, s.Transport)
	}
	// The window must cover a packet's round trip and its grant's.
	const leastUnderGrants = 2
	waitsInSwitch := s.Has(mechanism.Grants) && s.On(mechanism.FabricScheduling).Admission == nil
	if window := uec.Section.Of(s.Settings).Window; p.window && waitsInSwitch && window < leastUnderGrants {
		problems.Warn("uet.window", "%v round trips are too few for a flow to keep its rate, as each packet also waits one for its grant; "+
			"use 3, or congestion_control none", window)
	}
}

// checkFabric warns of a base round trip of the user's whose window cannot fill a path.
func checkFabric(f mechanism.Fabric, problems *mechanism.Problems) {
	own := uec.Section.Of(f.Settings)
	if own.BaseRTT == 0 {
		return
	}
	if t, trip := advice.Longest(f, f.RoundTrip); units.Time(own.Window*float64(own.BaseRTT)) < trip {
		problems.Warn("uet.base_rtt", "%v times uet.window, %v, is below the round trip %s, %v, so the window cannot fill that path; "+
			"raise it, or use auto", own.BaseRTT, own.Window, f.Describe(t), units.Round(trip))
	}
}

func (p parts) automatic(f mechanism.Fabric, report func(string, any)) {
	for _, t := range f.Transfers {
		sizes := uec.SizesOf(f.Node(t.Src), f.Hardware)
		if sizes.BaseRTT == 0 {
			report("uet.base_rtt", sizes.FlowRTT(t.Dst))
		}
		if p.window && sizes.Target == 0 {
			report("uet.target", sizes.TargetRTTs())
		}
		rtt := sizes.FlowRTT(t.Dst)
		if p.window {
			report("uet.target", units.Time(sizes.TargetRTTs()*float64(rtt)))
		}
		report("uet.window", sizes.MostWindow(sizes.FlowRate(t.Dst, f.Flow(t).LineRate), rtt))
	}
}

func (p parts) tuning(mechanism.Scheme) []mechanism.Range {
	ranges := []mechanism.Range{{Key: "uet.window", Values: "0.75..4"}}
	if p.window {
		ranges = append(ranges, mechanism.Range{Key: "uet.target", Values: "0.25..3"})
	}
	if p.credits {
		ranges = append(ranges, mechanism.Range{Key: "uet.credit", Values: "4KiB..0.5bdp"})
	}
	return ranges
}

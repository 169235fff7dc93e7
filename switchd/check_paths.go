package switchd

import (
	"gselab/switchd/internal/gse"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// longest returns the used path on which a wait is longest, and that wait.
func (f fabric) longest(wait func(Transfer) units.Time) (worst Transfer, longest units.Time) {
	for _, t := range f.paths {
		if w := wait(t); w > longest {
			worst, longest = t, w
		}
	}
	return worst, longest
}

func (f fabric) roundTrip(t Transfer) units.Time {
	return wiring.ToHost(f.node(t.Src), t.Dst).RoundTrip
}

// grantTrip returns the idle time for which a transfer's data waits for a grant.
func (f fabric) grantTrip(t Transfer) (trip units.Time) {
	if gseMode(f.settings).HasDGSQs() {
		f.eachCrossing(t, func(c crossing) { trip = max(trip, f.spanOf(c).RoundTrip) })
	}
	if gseMode(f.settings).Scheduling == gse.InNIC {
		trip = f.roundTrip(t)
	}
	return trip
}

// checkAckTimeout finds a timeout of the user's that runs out on an idle path, or with the least queue on it.
func (f fabric) checkAckTimeout(p *problems) {
	s := f.settings
	if s.NIC.AckTimeout == 0 {
		return
	}
	counted, hasCTS := "", s.CongestionControl == "rts-cts"
	switch {
	case hasCTS:
		counted = " with the wait for a CTS"
	case gseMode(s).Scheduling != gse.Unscheduled:
		counted = " with the wait for a grant"
	}
	t, trip := f.longest(func(t Transfer) units.Time {
		if hasCTS {
			return 2*f.roundTrip(t) + f.grantTrip(t)
		}
		return f.roundTrip(t) + f.grantTrip(t)
	})
	relation := "below"
	if s.NIC.AckTimeout > trip {
		relation = "too near"
	}
	if s.NIC.AckTimeout < trip+trip/4 {
		p.warn("nic.ack_timeout", "%v is %s the round trip %s, %v%s, so packets that are not lost may be sent again and flows may fail; %s",
			s.NIC.AckTimeout, relation, f.describe(t), units.Round(trip), counted, timerRemedy(trip, 60*units.Second))
	}
}

func (f fabric) checkGrantTimeout(p *problems) {
	given := f.settings.GSE.GrantTimeout
	if given == 0 {
		return
	}
	if t, trip := f.longest(f.grantTrip); given < trip {
		p.warn("gse.grant_timeout", "%v is below a grant's round trip %s, %v, so requests are repeated and grants reclaimed while under way; %s",
			given, f.describe(t), units.Round(trip), timerRemedy(trip, units.Second))
	}
}

// timerRemedy offers twice the round trip, if the setting may be that long.
func timerRemedy(trip, most units.Time) string {
	if advised := units.Round(2 * trip); advised <= most {
		return "set it to auto, or to at least " + advised.String()
	}
	return "set it to auto"
}

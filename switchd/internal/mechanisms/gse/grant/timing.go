package grant

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// These are timed on a path's slowest link, so that they hold at any rate.
const (
	// skewPKTCs is by how many one path of a loaded fabric commonly lags another.
	skewPKTCs = 20
	// grantRound is what a port grants to 150 sources in turn.
	grantRound = 1250 * units.KB
)

// leastIngress is how long a host can send at line rate before its GSP pauses it. It rides out the wait for a grant at full load.
const leastIngress = 20 * units.Microsecond

// Quantum returns the size of a full grant: the full frames that fit a PKTC,
// as the destination port counts them.
func Quantum(s *device.Settings, h chassis.Hardware) units.Bytes {
	full := h.FullFrame(s)
	return s.GSE.PKTCSize / (full + units.Bytes(h.Header.Overhead())) * full
}

// Between returns the span from a GSP to another. That to itself has the rate of its slowest host.
func Between(c *device.Config, gsp uint16) wiring.Span {
	span := wiring.Inner(c, gsp)
	if span.Rate != 0 {
		return span
	}
	for i := range c.Ports {
		if c.Ports[i].PeerRole == device.Host {
			span.Rate = wiring.Slower(span.Rate, c.Ports[i].Rate)
		}
	}
	return span
}

// ReorderWait returns gse.reorder_wait, or the wait after which the egress asks whether a packet is lost.
func ReorderWait(s *device.Settings, span wiring.Span) units.Time {
	return cmp.Or(s.GSE.ReorderWait, max(span.Rate.TimeFor(skewPKTCs*s.GSE.PKTCSize), 2*span.RoundTrip))
}

// Timeout returns gse.grant_timeout, or what suits the span between a DGSQ and its issuer.
func Timeout(s *device.Settings, span wiring.Span) units.Time {
	return cmp.Or(s.GSE.GrantTimeout, min(max(span.Rate.TimeFor(grantRound), 4*span.RoundTrip), units.MaxTime))
}

// IngressLimit returns gse.ingress_limit, or what lets a host on a link of this
// rate keep sending while it waits for grants that cross the span.
func IngressLimit(s *device.Settings, h chassis.Hardware, rate units.Rate, span wiring.Span) units.Bytes {
	needed := rate.BytesIn(3*span.RoundTrip/2) + 4*Quantum(s, h) + s.PFC.ResumeOffset
	return cmp.Or(s.GSE.IngressLimit, max(rate.BytesIn(leastIngress), needed))
}

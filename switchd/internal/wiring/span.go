package wiring

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Span is the stretch of fabric that a timer or a limit governs, at its worst over the shortest paths.
type Span struct {
	// RoundTrip is the idle time of a small frame one way and a full one back.
	RoundTrip units.Time
	Links     int
	// Rate is that of the slowest link, or zero if there is none.
	Rate units.Rate
	// ownBuffers is the memory of the switches that do not have switch.buffer, and withOwn their number.
	ownBuffers units.Bytes
	withOwn    int
}

// RoundTripBytes is what a round trip takes those two frames to have together.
const RoundTripBytes = frame.MaxPayload + 2*frame.MinSize

// LinkRoundTrip returns the idle time of a small frame one way and a full one back.
func LinkRoundTrip(port device.Port) units.Time {
	return 2*port.LongestDelay() + port.Rate.TimeFor(RoundTripBytes)
}

// Slower returns the lower of two rates, where zero stands for no link.
func Slower(a, b units.Rate) units.Rate {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

// Inner returns the span to a prefix, from a switch with hosts or from a host with several
// links. For a host with one link it starts at its switch.
func Inner(c *device.Config, prefix uint16) Span {
	// Without a description of its own, as under GSOS with no inventory, a path is taken for the longest.
	path := device.Path{RoundTrip: c.Directory.RoundTrip, Hops: c.Directory.Hops, SlowestRate: c.Directory.SlowestRate}
	if int(prefix) < len(c.Paths.KindOf) {
		path = c.Paths.Kinds[c.Paths.KindOf[prefix]]
	}
	return spanOf(c.Settings, path)
}

// ToHost returns the span from a host to another. Its Rate is at most nic.rate.
func ToHost(c *device.Config, host uint32) Span {
	if int(host) >= len(c.Directory.Hosts) {
		return Span{}
	}
	span := Inner(c, c.Directory.Hosts[host].Prefix)
	for _, ports := range [...][]device.Port{c.Ports, Ports(c, host)} {
		if len(ports) == 1 {
			span = span.With(c.Settings, ports[0])
		}
	}
	span.Rate = Slower(span.Rate, c.Settings.NIC.Rate)
	return span
}

// With returns the span made longer by a link.
func (s Span) With(settings *device.Settings, link device.Port) Span {
	s.RoundTrip += LinkRoundTrip(link) + hopLatency(settings)
	s.Links++
	s.Rate = Slower(s.Rate, link.Rate)
	return s
}

// Drain returns how long the slowest link takes for the full buffers of the span's switches, which are so many.
func (s Span) Drain(settings *device.Settings, switches int) units.Time {
	return min(s.Rate.TimeFor(units.Bytes(max(0, switches-s.withOwn))*settings.Switch.Buffer+s.ownBuffers), units.MaxTime)
}

func hopLatency(s *device.Settings) units.Time { return 2*s.Switch.Latency + s.GSE.ParseDelay }

// Diameter returns the span from host to host across a site.
func Diameter(c *device.Config) Span {
	d := c.Directory
	if d.Diameter.Hops > 0 || len(c.Ports) == 0 {
		return spanOf(c.Settings, d.Diameter)
	}
	// A switch that was given no directory hears from GSOS only of the longest path between edge switches.
	longest := spanOf(c.Settings, device.Path{RoundTrip: d.RoundTrip, Hops: d.Hops, SlowestRate: d.SlowestRate})
	return longest.With(c.Settings, c.Ports[0]).With(c.Settings, c.Ports[0])
}

// PortRoundTrip returns the round trip that a port's queue is sized for: the site's, or more if the link itself is long.
func PortRoundTrip(port device.Port, site units.Time) units.Time {
	return max(site, site/2+LinkRoundTrip(port))
}

func spanOf(s *device.Settings, path device.Path) Span {
	return Span{path.RoundTrip + units.Time(path.Hops)*hopLatency(s), path.Hops, path.SlowestRate, path.OwnBuffers, path.WithOwn}
}

// Oversubscription returns how many times more the hosts can send than the tiers were built to carry that a path to a host climbs.
func Oversubscription(c *device.Config, host uint32) float64 {
	ratio, tiers := 1.0, c.Directory.Oversubscription
	for _, ofTier := range tiers[:max(0, min(len(tiers), (ToHost(c, host).Links-1)/2))] {
		ratio *= ofTier
	}
	return ratio
}

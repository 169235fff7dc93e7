package roce

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

func parametersFor(h *nic.Host, peer uint32) recovery.Parameters {
	return nic.ParametersFor(h.Config, peer, h.Has(mechanism.Reorders))
}

// staticRate returns injection.rate, or that of the path from one of a host's links.
func staticRate(c *device.Config, from device.Port, peer uint32) units.Rate {
	if given := c.Settings.Injection.Rate; given > 0 {
		return given
	}
	return wiring.PathRate(c, from, peer)
}

// firstProbeWait returns the silence after which a sender first probes a path whose queues it takes for empty.
func firstProbeWait(p *recovery.Parameters) units.Time { return nic.ProbeTrips * p.RoundTrip }

// readerParameters are those of the answer to a READ. Its sender gets no ACK, and
// so cannot tell that a resend is only queued. The reader therefore repeats itself rarely.
func readerParameters(p recovery.Parameters) recovery.Parameters {
	p.Repeat = max(p.Repeat, p.AckTimeout/8)
	return p
}

package switchd

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/advice"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// The checks of the settings that every scheme has, whatever its mechanisms.

func checkNIC(s mechanism.Scheme, p *mechanism.Problems) {
	if s.NIC.Payload%4 != 0 {
		p.Refuse("nic.payload", "%d is not a multiple of 4; use %d", s.NIC.Payload, s.NIC.Payload&^3)
	}
	if t := s.NIC.AckTimeout; t > 0 && t < units.Microsecond {
		p.Refuse("nic.ack_timeout", "%v is shorter than any round trip; use at least 1us, or auto", t)
	}
	if rate := s.NIC.Rate; rate > 0 && rate < units.Mbps {
		p.Refuse("nic.rate", "%v is too slow for any run; use at least 1Mbps, or 0 for no limit", rate)
	}
	if s.V1 && !s.Tagged {
		p.Refuse("nic.classify", "rocev1 has no IP header to carry a DSCP; use pcp")
	}
	if s.V1 && s.NIC.Striping {
		p.Warn("nic.striping",
			"it has no effect under rocev1, whose packets have no source port to name their links; use nic.framing rocev2")
	}
	for _, d := range s.Mechanisms {
		checkWithTransport(s, d, p)
	}
}

// checkWithTransport finds a mechanism that the NIC's transport or its recovery cannot serve.
func checkWithTransport(s mechanism.Scheme, d *mechanism.Description, p *mechanism.Problems) {
	if d.Traits.Has(mechanism.Reorders) && !s.Has(mechanism.Selective) {
		p.Warn("loss_recovery", "%s %s reorders packets, and %s sends again all that follows a late one; use selective-repeat",
			d.Axis, d.Name, s.LossRecovery)
	}
	switch transport := s.On(mechanism.HostTransport); {
	case transport.Name == "":
	case d.Traits.Has(mechanism.NeedsRoCE) && !s.Has(mechanism.RoCE):
		p.Refuse(string(d.Axis), "%s works only on RoCE's packets, which transport %s does not send; choose another, or transport roce",
			d.Name, transport.Name)
	case d.Admission != nil && transport.AdmittedTransport == nil:
		p.Refuse(string(d.Axis), "%s holds packets back in the NIC, which transport %s does not allow; choose another, or transport roce",
			d.Name, transport.Name)
	}
}

// checkOverflows finds a second mechanism that would decide what a full queue does.
func checkOverflows(s mechanism.Scheme, p *mechanism.Problems) {
	var first *mechanism.Description
	for _, d := range s.Mechanisms {
		switch {
		case d.Overflow == nil:
		case first == nil:
			first = d
		default:
			p.Refuse(string(d.Axis), "%s and %s %s both decide what a full queue does; choose only one of them",
				d.Name, first.Axis, first.Name)
		}
	}
}

// checkExtensions finds mechanisms that disagree on the length of a packet's one extension, or ask for one that cannot be.
func checkExtensions(s mechanism.Scheme, p *mechanism.Problems) {
	var first *mechanism.Description
	var agreed int
	for _, d := range s.Mechanisms {
		switch asked := extensionOf(s, d); {
		case asked == 0:
		case asked < 0 || asked > frame.MaxExtension:
			p.Refuse(string(d.Axis), "%s asks for an extension of %d bytes; have its Fit ask for 1 to %d",
				d.Name, asked, frame.MaxExtension)
		case first == nil:
			first, agreed = d, asked
		case asked != agreed:
			p.Refuse(string(d.Axis), "%s needs an extension of %d bytes, %s %s one of %d, and a packet has one; choose only one of them",
				d.Name, asked, first.Axis, first.Name, agreed)
		}
	}
}

// extensionOf returns the length that a mechanism would ask for by itself.
func extensionOf(s mechanism.Scheme, d *mechanism.Description) int {
	if d.Fit == nil {
		return 0
	}
	alone := s.Hardware
	alone.ExtensionBytes = 0
	d.Fit(s.Settings, &alone)
	return alone.ExtensionBytes
}

func checkQueues(s mechanism.Scheme, p *mechanism.Problems) {
	checkPriorities("pfc.priorities", s.PFC.Priorities, p)
	checkPriorities("queues.strict", s.Queues.Strict, p)
	if w := s.Queues.Weights; len(w) != frame.Priorities || slices.Min(w) < 1 || slices.Max(w) > device.MaxWeight {
		p.Refuse("queues.weights", "give %d weights from 1 to %d, one for each priority, strict or not; found %v",
			frame.Priorities, device.MaxWeight, w)
	}
}

func checkPriorities(key string, priorities []int, p *mechanism.Problems) {
	for i, priority := range priorities {
		if priority < 0 || priority >= frame.Priorities || slices.Contains(priorities[:i], priority) {
			p.Refuse(key, "list each priority at most once, from 0 to %d; found %d", frame.Priorities-1, priority)
		}
	}
}

// checkAckTimeout finds a timeout of the user's that runs out on an idle path, or with the least queue on it.
func checkAckTimeout(f mechanism.Fabric, p *mechanism.Problems) {
	given := f.NIC.AckTimeout
	if given == 0 {
		return
	}
	counted := ""
	t, trip := advice.Longest(f, func(t Transfer) units.Time {
		trip := f.RoundTrip(t)
		for _, d := range f.Mechanisms {
			if d.IdleWait != nil {
				wait, what := d.IdleWait(f, t)
				trip += wait
				counted = " with the wait for " + what
			}
		}
		return trip
	})
	relation := "below"
	if given > trip {
		relation = "too near"
	}
	if given < trip+trip/4 {
		p.Warn("nic.ack_timeout", "%v is %s the round trip %s, %v%s, so packets that are not lost may be sent again and flows may fail; %s",
			given, relation, f.Describe(t), units.Round(trip), counted, advice.TimerRemedy(trip, 60*units.Second))
	}
}

package switchd

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/internal/advice"
	"gselab/switchd/mechanism"
)

// canSize reports whether flow control's settings are sound enough for its share of the memory to be worked out.
func canSize(s mechanism.Scheme) bool {
	var p mechanism.Problems
	checkQueues(s, &p)
	if check := s.On(mechanism.LinkFlowControl).Check; check != nil {
		check(s, &p)
	}
	return !refuses(p)
}

// checkMemory finds sizes that are too small. Each message is about the switch or path
// that needs most, and all advise the same switch.buffer, which leaves nothing to add.
func checkMemory(f mechanism.Fabric) (p mechanism.Problems) {
	advised := withAdviceTaken(f)
	users := memoryUsers(f.Scheme)
	for _, d := range users {
		if d.Memory.CheckBuffer != nil {
			d.Memory.CheckBuffer(f, advised.Switch.Buffer, &p)
		}
		if d.Axis == mechanism.LinkFlowControl && len(p) > 0 {
			break
		}
	}
	for _, d := range users {
		if d.Memory.CheckLimits != nil {
			d.Memory.CheckLimits(f, advised, &p)
		}
	}
	// A refusal hides warnings, so it gives their advice too.
	if len(p) > 1 && !p[0].Warning {
		for _, warning := range p[1:] {
			p[0].Message += "; as for " + warning.Key + ", " + warning.Message
		}
		return p[:1]
	}
	return p
}

// memoryUsers has flow control first, as the others get what it leaves.
func memoryUsers(s mechanism.Scheme) []*mechanism.Description {
	users := append(make([]*mechanism.Description, 0, len(s.Mechanisms)), s.On(mechanism.LinkFlowControl))
	for _, d := range s.Mechanisms {
		if d.Axis != mechanism.LinkFlowControl {
			users = append(users, d)
		}
	}
	return users
}

// withAdviceTaken returns the fabric with sizes at which no switch and no used path lacks memory.
func withAdviceTaken(f mechanism.Fabric) mechanism.Fabric {
	advised := f.With(func(s *device.Settings) {
		for _, d := range f.Mechanisms {
			if d.Memory.Advise != nil {
				d.Memory.Advise(f, s)
			}
		}
	})
	// What fabric scheduling needs depends on the buffer that the others have settled on, so it comes last.
	enough := f.Switch.Buffer
	for _, d := range slices.Backward(f.Mechanisms) {
		if d.Memory.Enough != nil {
			enough = d.Memory.Enough(advised, enough)
		}
	}
	return advice.WithBuffer(advised, enough)
}

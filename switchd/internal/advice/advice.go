// Package advice has what the checks of several mechanisms share: finding the worst node or path, and a size or time to advise.
package advice

import (
	"reflect"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// MostBuffer is the most that switch.buffer may be set to.
const MostBuffer = 1024 * units.GiB

// WholeKB rounds a size up to one that is easy to type.
func WholeKB(size units.Bytes) units.Bytes { return (size + units.KB - 1) / units.KB * units.KB }

// WithBuffer returns the fabric with another switch.buffer.
func WithBuffer(f mechanism.Fabric, size units.Bytes) mechanism.Fabric {
	if size == f.Switch.Buffer { // every switch is checked as it is built
		return f
	}
	return f.With(func(s *device.Settings) { s.Switch.Buffer = size })
}

// LeastBuffer returns the switch.buffer below which a switch cannot work.
func LeastBuffer(f mechanism.Fabric, c *device.Config) units.Bytes {
	return f.SetAside(c.ID) + f.LargestFrame(f.Settings)
}

// CannotWork returns the switch that is furthest below LeastBuffer, or nil.
func CannotWork(f mechanism.Fabric) *device.Config {
	return Neediest(f, func(c *device.Config) units.Bytes { return LeastBuffer(f, c) - f.Switch.Buffer })
}

// EnoughForAll returns the switch.buffer that meets the need of every switch that has it: least, if that will do.
func EnoughForAll(f mechanism.Fabric, least units.Bytes, need func(*device.Config) units.Bytes) units.Bytes {
	for c := range f.Nodes(device.Switch) {
		if needed := need(c); needed > least && c.OwnBuffer == 0 {
			least = WholeKB(needed)
		}
	}
	return least
}

// Neediest returns the switch with the greatest need of those that have switch.buffer, and nil if none has any.
func Neediest(f mechanism.Fabric, need func(*device.Config) units.Bytes) (worst *device.Config) {
	var most units.Bytes
	for c := range f.Nodes(device.Switch) {
		if needed := need(c); needed > most && c.OwnBuffer == 0 {
			worst, most = c, needed
		}
	}
	return worst
}

// Longest returns the used path on which a wait is longest, and that wait.
func Longest(f mechanism.Fabric, wait func(mechanism.Transfer) units.Time) (worst mechanism.Transfer, longest units.Time) {
	for _, t := range f.Transfers {
		if w := wait(t); w > longest {
			worst, longest = t, w
		}
	}
	return worst, longest
}

// TimerRemedy offers twice the round trip, if the setting may be that long.
func TimerRemedy(trip, most units.Time) string {
	if advised := units.Round(2 * trip); advised <= most {
		return "set it to auto, or to at least " + advised.String()
	}
	return "set it to auto"
}

// CheckUnusedWeights finds queues.weights that were set for a scheduler that goes by section arbitration.
func CheckUnusedWeights(s mechanism.Scheme, instead string, p *mechanism.Problems) {
	w := s.Queues.Weights
	if len(w) == 0 || slices.Min(w) == slices.Max(w) {
		return
	}
	var usual device.Settings
	device.SectionDefaults(&usual)
	if reflect.DeepEqual(s.Arbitration, usual.Arbitration) {
		p.Warn("queues.weights", "port_scheduling %s does not use them; set %s", s.PortScheduling, instead)
	}
}

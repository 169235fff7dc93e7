package fast

import (
	"reflect"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// controlTimerOf returns the longest time among the settings of a scheme's congestion control.
// They are found by reflection, so that an outsider's count by being declared.
func controlTimerOf(s *device.Settings) (longest units.Time) {
	section := mechanism.Resolve(s).On(mechanism.CongestionControl).Settings
	if section == nil {
		return 0
	}
	settings := reflect.ValueOf(nil)
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key == section.Key() {
			settings = value
		}
	}
	if !settings.IsValid() {
		settings = reflect.ValueOf(s.Added.Get(section.Key()))
	}
	for _, value := range settings.Fields() {
		if t, isTime := reflect.TypeAssert[units.Time](value); isTime && t < units.MaxTime {
			longest = max(longest, t)
		}
	}
	return longest
}

func (s *settling) noteSample(counted *sample, inEvidence bool) {
	s.wasControlled = s.wasControlled || counted.controlled
	if inEvidence {
		s.congested, s.controlled = s.congested || counted.congested, s.controlled || counted.controlled
	}
}

// slowestLoop returns the time that the slowest control loop at work takes for a turn. It is zero if nothing holds a sender back.
// A congestion control may still be raising a rate long after its last feedback.
func (s *settling) slowestLoop() units.Time {
	isHeldBack := s.congested || !s.sendersAreFull()
	switch {
	case s.controlled || s.wasControlled && isHeldBack:
		return max(s.trip, s.controlTimer)
	case isHeldBack:
		return s.trip
	}
	return 0
}

// sendersAreFull reports whether each host's connections have lately had about all that its links or their own rates allow.
func (s *settling) sendersAreFull() bool {
	shares := map[*host]float64{}
	for _, c := range s.connections {
		if t := c.sum(s.windows/2, s.windows); t.pieces > 0 {
			shares[c.host] += c.leastPerByte() / t.pace().perByte
		}
	}
	for _, share := range shares {
		if share < 1-fullTolerance {
			return false
		}
	}
	return true
}

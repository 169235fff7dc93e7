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

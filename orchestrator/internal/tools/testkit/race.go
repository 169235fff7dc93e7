package testkit

import (
	"runtime/debug"
	"slices"
)

// DetectsRaces reports whether the test was built with -race.
func DetectsRaces() bool {
	info, known := debug.ReadBuildInfo()
	return known && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

package lab

import (
	"slices"
	"sync"

	"gselab/switchd"
	"gselab/switchd/config/spelling"
)

// presetNames is only to be read. Making the presets for each look would show in a short run.
var presetNames = sync.OnceValue(func() []string {
	var names []string
	for _, preset := range switchd.Presets() {
		names = append(names, preset.Name)
	}
	return names
})

func namesOf(schemes []Scheme) []string {
	var names []string
	for _, s := range schemes {
		names = append(names, s.Name)
	}
	return names
}

// withPresets returns the names of the schemes, and then those of the other presets.
func withPresets(schemes []Scheme) []string {
	names := namesOf(schemes)
	for _, preset := range presetNames() {
		if !slices.Contains(names, preset) {
			names = append(names, preset)
		}
	}
	return names
}

func findScheme(schemes []Scheme, name string) (Scheme, bool) {
	for _, s := range schemes {
		if spelling.Fold(s.Name) == spelling.Fold(name) {
			return s, true
		}
	}
	return Scheme{}, false
}

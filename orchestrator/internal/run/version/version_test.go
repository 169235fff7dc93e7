package version

import (
	"runtime/debug"
	"testing"
)

func TestAnotherModulesVersionIsNotTakenForOurs(t *testing.T) {
	theirs := debug.Module{Path: "example.com/swift", Version: "v3.0.0"}
	library := &debug.Module{Path: "github.com/spf13/cobra", Version: "v1.9.0"}
	released := &debug.Module{Path: Module, Version: "v1.2.0"}
	checkout := &debug.Module{Path: Module, Version: "v0.0.0", Replace: &debug.Module{Path: "../gselab"}}
	for want, info := range map[string]debug.BuildInfo{
		"(devel)":                               {},
		"v1.2.0":                                {Main: *released, Deps: []*debug.Module{library}},
		"v1.2.0 with example.com/swift v3.0.0":  {Main: theirs, Deps: []*debug.Module{library, released}},
		"(devel) with example.com/swift v3.0.0": {Main: theirs, Deps: []*debug.Module{checkout}},
	} {
		if got := describe(&info); got != want {
			t.Errorf("the version is %q, want %q", got, want)
		}
	}
}

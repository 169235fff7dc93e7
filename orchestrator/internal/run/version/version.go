// Package version names the source that this program was built from. Results record it.
package version

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// Module is the path of gselab's module.
const Module = "gselab"

const unknown = "(devel)"

// OfBuild is what Go knows of the source. In another module's program it names
// that module too, since its mechanisms may decide a result.
func OfBuild() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return unknown
	}
	return describe(info)
}

func describe(info *debug.BuildInfo) string {
	for _, dependency := range info.Deps {
		if dependency.Path != Module {
			continue
		}
		own := of(cmp.Or(dependency.Replace, dependency))
		if info.Main.Path == "" {
			return own
		}
		return fmt.Sprintf("%s with %s %s", own, info.Main.Path, of(&info.Main))
	}
	return of(&info.Main)
}

func of(m *debug.Module) string { return cmp.Or(m.Version, unknown) }

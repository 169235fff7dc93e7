package scaffold

import (
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
)

// names are the forms of a mechanism's name: that of its scheme, its key in files, its Go package and its module.
type names struct{ Name, Key, Package, Module string }

const longestName = 32

var plainName = regexp.MustCompile(`^[a-z][a-z0-9]*([-_][a-z0-9]+)*$`)

func namesFor(name string) (names, error) {
	if !plainName.MatchString(name) || len(name) > longestName {
		return names{}, fmt.Errorf("%q cannot name a mechanism; use up to %d lower-case letters, digits and hyphens, such as my-cc",
			name, longestName)
	}
	n := names{Name: name, Key: keyOf(name), Module: "gselab-" + name}
	if owner := ownerOf(n.Key); owner != "" {
		return names{}, fmt.Errorf("%s is already %s; choose another name, such as my-%[1]s", name, owner)
	}
	n.Package = strings.ReplaceAll(n.Key, "_", "")
	// The go command ignores the files of a package named documentation.
	if token.IsKeyword(n.Package) || slices.Contains([]string{"main", "init", "documentation"}, n.Package) {
		n.Package += "cc"
	}
	return n, nil
}

func keyOf(name string) string { return strings.ReplaceAll(name, "-", "_") }

// ownerOf says what else goes by a key, or returns "".
func ownerOf(key string) string {
	isKey := func(name string) bool { return keyOf(name) == key }
	switch {
	case slices.ContainsFunc(switchd.Presets(), func(p switchd.Preset) bool { return isKey(p.Name) }):
		return "a built-in scheme"
	case slices.ContainsFunc(switchd.Choices(string(mechanism.CongestionControl)), isKey):
		return "a mechanism"
	case key == "null":
		return "a word of YAML's"
	}
	for _, k := range lab.Keys() {
		if strings.TrimPrefix(k.Path, "schemes.") == key {
			return "a key of lab files"
		}
	}
	for field := range reflect.TypeFor[device.Counters]().Fields() {
		if field.Tag.Get("json") == key {
			return "the name of a counter"
		}
	}
	return ""
}

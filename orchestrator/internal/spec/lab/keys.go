package lab

import (
	"os"
	"reflect"
	"slices"
	"strings"

	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/node"
	"gselab/traffic"
)

// Keys lists the keys of a lab file at every depth.
func Keys() []document.Key { return document.Keys(reflect.TypeFor[file]()) }

// Choices returns the only words that one of Keys takes, or nil if it takes others.
func Choices(key document.Key) []string {
	switch key.Path {
	case "traffic.pattern":
		return traffic.Patterns()
	case "faults.kind":
		var names []string
		for _, kind := range faultKinds {
			names = append(names, kind.Name)
		}
		return names
	case "faults.frame":
		return node.FrameTypes()
	case "mirror.match":
		return slices.Clone(mirrorMatches)
	}
	return append(switchd.Choices(strings.TrimPrefix(key.Path, "schemes.")), key.Choices()...)
}

// Outline returns a lab as it is written, without the time that Load takes, or nil if it cannot be read.
func Outline(nameOrPath string) *document.Node {
	// A pipe can be read only once, and may never end.
	if info, err := os.Stat(nameOrPath); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	src, err := open(nameOrPath)
	if err != nil {
		return nil
	}
	root, err := document.Parse(src.name, src.data)
	if err != nil {
		return nil
	}
	listSchemes(root, nil)
	return root
}

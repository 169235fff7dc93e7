package lab

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/expect"
	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/traffic"
)

// inputPrefix keeps the copy of an input apart from result files and, by its
// dot, from the folders of schemes.
const inputPrefix = "input."

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// keepInputs gives each file that the lab names a name beside lab.yaml.
func (l *loader) keepInputs() {
	var names []*string
	if l.file.Topology.File != "" {
		names = append(names, &l.file.Topology.File)
	}
	for i := range l.file.Traffic {
		names = append(names, l.file.Traffic[i].Files()...)
	}
	l.inputs = map[string][]byte{}
	copyOf, taken := map[string]string{}, nameSet{}
	for _, name := range names {
		if copyOf[*name] == "" {
			base := traffic.TraceName(path.Base(forwardSlashes(*name)), l.source.inputs[*name])
			base = strings.TrimPrefix(base, inputPrefix)
			base = fmt.Sprintf("%.100s", unsafeInFileName.ReplaceAllString(base, "_"))
			unique := base
			for n := 2; taken.has(unique); n++ {
				unique = fmt.Sprintf("%d.%s", n, base)
			}
			taken.add(unique)
			copyOf[*name] = inputPrefix + unique
			l.inputs[copyOf[*name]] = l.source.inputs[*name]
		}
		*name = copyOf[*name]
	}
}

// Inherited implements document.Inheritor.
func (e schemeEntry) Inherited() any { return schemeEntry{Settings: e.inherited} }

// ResolvedYAML returns the lab with its overrides applied and every default
// written out, which loads to the same plans. It has only the schemes to run
// and the expectations about them. Settings stand at the top level, and a
// scheme lists its mechanisms and where it differs.
func (l *Lab) ResolvedYAML() []byte { return document.Encode(l.resolved()) }

// YAMLForAnySeed is ResolvedYAML with the random places and times of faults left to be drawn by the seed that loads it.
func (l *Lab) YAMLForAnySeed() []byte {
	resolved := l.resolved()
	resolved.Faults = l.undrawn
	return document.Encode(resolved)
}

func (l *Lab) resolved() file {
	resolved, presets := l.file, switchd.Presets()
	resolved.Schemes, resolved.Expect = nil, nil
	for i, s := range l.Schemes {
		preset := slices.IndexFunc(presets, func(p switchd.Preset) bool { return p.Name == s.preset })
		inherited, base := resolved.Shared, presets[preset].Settings
		if earlier, ok := findScheme(l.Schemes[:i], s.preset); ok {
			inherited, base = earlier.Settings, earlier.Settings
		}
		resolved.Schemes = append(resolved.Schemes, schemeEntry{s.Name, s.preset, s.Settings, withoutAxes(inherited, &base)})
	}
	for _, e := range l.Expectations {
		if l.runsAllOf(e) {
			resolved.Expect = append(resolved.Expect, e.Text)
		}
	}
	return resolved
}

// withoutAxes has every mechanism written out, but for an axis's default that the scheme shares with its base.
func withoutAxes(settings device.Settings, base *device.Settings) device.Settings {
	for _, axis := range mechanism.Axes() {
		*axis.In(&settings) = ""
		if *axis.In(base) == axis.Default() {
			*axis.In(&settings) = axis.Default()
		}
	}
	return settings
}

func (l *Lab) runsAllOf(e expect.Expectation) bool {
	running := namesOf(l.Schemes)
	return !slices.ContainsFunc(e.Schemes(), func(scheme string) bool { return !slices.Contains(running, scheme) })
}

// WriteResolved writes lab.yaml into a folder that exists, with the files that it names.
func (l *Lab) WriteResolved(dir string) error {
	for name, data := range l.inputs {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, results.LabFile), append(l.FastNote(), l.CommentedYAML()...), 0o644)
}

// FastNote is a comment for a saved lab whose runs were fast-forwarded, which no key says. It is empty for another.
func (l *Lab) FastNote() []byte {
	if !l.overrides.Fast {
		return nil
	}
	return []byte("# Its results are approximate: it was run with --fast.\n")
}

// Inputs returns the files that ResolvedYAML names, by those names. They must not be changed.
func (l *Lab) Inputs() map[string][]byte { return l.inputs }

// InputEdits make the lab's own text name the files of Inputs.
func (l *Lab) InputEdits() (edits []document.Edit) {
	rename := func(path, name string) {
		if _, copied := l.inputs[name]; copied {
			edits = append(edits, document.Edit{Path: path, Value: name})
		}
	}
	rename("topology.file", l.file.Topology.File)
	for i := range l.file.Traffic {
		rename(fmt.Sprintf("traffic.%d.file", i), l.file.Traffic[i].File)
		rename(fmt.Sprintf("traffic.%d.sizes", i), l.file.Traffic[i].Sizes)
		if model := l.file.Traffic[i].Model; model == (traffic.Model{Name: model.Name}) {
			rename(fmt.Sprintf("traffic.%d.model", i), model.Name)
		} else {
			rename(fmt.Sprintf("traffic.%d.model.name", i), model.Name)
		}
	}
	return edits
}

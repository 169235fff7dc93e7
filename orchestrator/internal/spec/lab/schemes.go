package lab

import (
	"cmp"
	"reflect"
	"slices"

	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
)

const maxSchemes = 64

// defaultSchemes are for a lab that names none. A build without GSE has only the second.
func defaultSchemes() []string {
	return slices.DeleteFunc([]string{"gse", "roce"}, func(name string) bool { return !slices.Contains(presetNames(), name) })
}

// Scheme is a named choice of mechanisms, with all its settings.
type Scheme struct {
	Name     string
	Settings device.Settings

	// preset is where the chain of bases ends.
	preset string
	// layers are the parts of the file that set Settings, the strongest first:
	// its own entry, those of its bases, and the root.
	layers []*document.Node
}

// schemeEntry is an entry of the schemes list.
type schemeEntry struct {
	Name     string          `yaml:"name,short" help:"The scheme's name in results. Without a base, it names a preset."`
	Base     string          `yaml:"base" help:"The earlier scheme, or else the preset, that this one changes."`
	Settings device.Settings `yaml:",inline"`

	inherited device.Settings
}

// sharedSections are the settings that a lab's top level may give.
type sharedSections struct {
	Settings device.Settings `yaml:",sections"`
}

// listSchemes gives the document its default schemes, and the presets that --scheme adds.
func listSchemes(root *document.Node, requested []string) {
	list := root.DefaultList("schemes", defaultSchemes()...)
	for _, name := range requested {
		preset, ok := spelling.Match(name, presetNames())
		isListed := func(entry *document.Node) bool { return spelling.Fold(entry.Name()) == spelling.Fold(preset) }
		if ok && !slices.ContainsFunc(list.Items(), isListed) {
			list.Append(preset)
		}
	}
}

// fromPreset returns a preset with the lab's top-level sections applied.
func (l *loader) fromPreset(name string) (Scheme, bool) {
	if l.presets == nil {
		l.presets = switchd.Presets()
	}
	for _, preset := range l.presets {
		if spelling.Fold(preset.Name) == spelling.Fold(name) {
			shared := sharedSections{preset.Settings}
			if l.graph != nil && l.graph.SwitchLatency > 0 {
				shared.Settings.Switch.Latency = l.graph.SwitchLatency
			}
			l.root.Overlay(&shared)
			return Scheme{Name: preset.Name, Settings: shared.Settings, preset: preset.Name, layers: []*document.Node{l.root}}, true
		}
	}
	return Scheme{}, false
}

// resolveSchemes returns the schemes that the lab defines. One whose base is
// unknown has only its name, so that it can be spoken of without more errors.
func (l *loader) resolveSchemes() (defined []Scheme) {
	list := l.root.At("schemes")
	if count := len(list.Items()); count == 0 || count > maxSchemes {
		list.Problemf("there are %d schemes; list 1 to %d, such as [gse, roce]", count, maxSchemes)
		return nil
	}
	taken := nameSet{}
	for i, node := range list.Items() {
		entry := l.file.Schemes[i]
		if entry.Name == "" {
			node.At("name").Problemf("the scheme has no name; give one, as in {name: mine, base: roce}")
			continue
		}
		scheme, ok := l.baseOf(entry, node, defined)
		if ok || entry.Base != "" {
			taken.claim(entry.Name, node)
		}
		scheme.Name = entry.Name
		if preset, isPreset := spelling.Match(entry.Name, presetNames()); isPreset {
			scheme.Name = preset
		}
		if ok {
			scheme.apply(node)
		}
		defined = append(defined, scheme)
	}
	return defined
}

func (l *loader) baseOf(entry schemeEntry, node *document.Node, earlier []Scheme) (Scheme, bool) {
	name := cmp.Or(entry.Base, entry.Name)
	if base, ok := findScheme(earlier, name); ok {
		return base, base.preset != ""
	}
	if base, ok := l.fromPreset(name); ok {
		return base, true
	}
	switch {
	case entry.Base != "":
		node.At("base").Problemf("%v", spelling.Unknown("preset or earlier scheme", name, withPresets(earlier)))
	case spelling.Nearest(name, presetNames()) != "":
		node.At("name").Problemf("%v", spelling.Unknown("scheme", name, presetNames()))
	default:
		node.At("name").Problemf("%v, or give it one of them as its base", spelling.Unknown("scheme", name, presetNames()))
	}
	return Scheme{}, false
}

// apply changes the settings of a base by the scheme's own entry.
func (s *Scheme) apply(node *document.Node) {
	s.layers = append([]*document.Node{node}, s.layers...)
	entry := schemeEntry{Settings: s.Settings}
	node.Overlay(&entry)
	inherited := reflect.ValueOf(s.Settings)
	for axis, value := range reflect.ValueOf(&entry.Settings).Elem().Fields() {
		key := axis.Tag.Get("yaml")
		choices := switchd.Choices(key)
		if choices == nil {
			continue
		}
		choice, ok := spelling.Match(value.String(), choices)
		if !ok {
			node.At(key).Problemf("%v", unknownMechanism(value.String(), choices))
			choice = inherited.FieldByIndex(axis.Index).String()
		}
		value.SetString(choice)
	}
	s.Settings = entry.Settings
}

func (l *loader) selectSchemes(defined []Scheme, requested []string) {
	if len(requested) == 0 {
		l.Schemes = defined
	}
	for _, name := range requested {
		scheme, ok := findScheme(defined, name)
		if !ok {
			l.root.Flag("--scheme").Problemf("%v", spelling.Unknown("scheme", name, withPresets(defined)))
		} else if _, repeated := findScheme(l.Schemes, name); !repeated {
			l.Schemes = append(l.Schemes, scheme)
		}
	}
	l.Schemes = slices.DeleteFunc(slices.Clone(l.Schemes), func(s Scheme) bool { return s.preset == "" })
	if only := l.overrides.Only; only != "" {
		l.Schemes = slices.DeleteFunc(l.Schemes, func(s Scheme) bool { return s.Name != only })
	}
	for i := range l.Schemes {
		for _, p := range switchd.Check(&l.Schemes[i].Settings) {
			l.report(&l.Schemes[i], p.Key, p.Message, p.Warning)
		}
	}
	if len(l.Schemes) > 0 {
		first, _ := l.fromPreset(l.Schemes[0].preset)
		l.file.Shared = first.Settings
		l.warnOfIdleSets()
	}
}

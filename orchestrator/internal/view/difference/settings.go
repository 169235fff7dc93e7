package difference

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gselab/switchd"
	"gselab/switchd/config/document"
)

// settings has values by keys such as ecn.kmin and flow_control.
type settings map[string]string

func (s settings) read(path string, n *document.Node) {
	if !n.IsMapping() {
		s[path] = valueOf(n)
	}
	for _, child := range n.Entries() {
		s.read(strings.TrimPrefix(path+"."+child.Key(), "."), child)
	}
}

var presets = sync.OnceValue(func() map[string]func() settings {
	byName := map[string]func() settings{}
	for _, preset := range switchd.Presets() {
		byName[preset.Name] = sync.OnceValue(func() settings {
			values := settings{}
			if root, err := document.Parse(preset.Name, document.Encode(preset.Settings)); err == nil {
				values.read("", root)
			}
			return values
		})
	}
	return byName
})

// scheme has all the settings that it ran with. A resolved lab has the first scheme's at its top level and the others'
// as differences from those, so comparing the files key by key would show changes that nobody made.
type scheme struct {
	name, base string
	values     settings
	// defaults are those of its preset, and nil if this program lacks that.
	defaults settings
}

func schemesOf(lab *document.Node) (schemes []scheme) {
	shared := settings{}
	for _, section := range lab.Entries() {
		if key := section.Key(); key != "schemes" && !slices.Contains(keysBeforeSettings, key) && !slices.Contains(keysAfterSettings, key) {
			shared.read(key, section)
		}
	}
	for _, entry := range lab.Child("schemes").Items() {
		s := scheme{name: entry.Name(), base: cmp.Or(entry.Child("base").Text(), entry.Name()), values: settings{}}
		if preset := presets()[s.base]; preset != nil {
			s.defaults = preset()
		}
		// A lab of an earlier version lacks the settings that have been added since.
		maps.Copy(s.values, s.defaults)
		maps.Copy(s.values, shared)
		if base := slices.IndexFunc(schemes, func(earlier scheme) bool { return earlier.name == s.base }); base >= 0 {
			maps.Copy(s.values, schemes[base].values)
		}
		if entry.IsMapping() {
			s.values.read("", entry)
		}
		delete(s.values, "name")
		delete(s.values, "base")
		schemes = append(schemes, s)
	}
	return schemes
}

// schemePair is one scheme in both labs.
type schemePair struct{ was, now scheme }

var zero = regexp.MustCompile(`^0[A-Za-z]*$`)

// differs leaves out what only follows from another base, and auto where an earlier version wrote 0.
func (p schemePair) differs(key string) bool {
	before, after := p.was.values[key], p.now.values[key]
	switch {
	case before == after, before == p.was.defaults[key] && after == p.now.defaults[key]:
		return false
	case before == document.Auto:
		return !zero.MatchString(after)
	case after == document.Auto:
		return !zero.MatchString(before)
	}
	return true
}

func compareSchemes(before, after *document.Node) (changes []Change) {
	was, now := schemesOf(before), schemesOf(after)
	name := func(s scheme) string { return s.name }
	p := pair(was, now, name, func(s scheme) string { return s.base + fmt.Sprint(s.values) })
	var pairs []schemePair
	for i, j := range p.later {
		if j != unpaired {
			pairs = append(pairs, schemePair{was[i], now[j]})
		}
	}
	for _, both := range pairs {
		if both.was.base != both.now.base {
			changes = append(changes, Change{"schemes." + both.was.name + ".base", both.was.base, both.now.base})
		}
	}
	changes = append(changes, compareSettings(pairs)...)
	for _, both := range pairs {
		if both.was.name != both.now.name {
			changes = append(changes, Change{"schemes." + both.was.name + ".name", both.was.name, both.now.name})
		}
	}
	for j, i := range p.earlier {
		if i == unpaired {
			changes = append(changes, Change{Key: "schemes." + now[j].name, After: entryOf(now[j], now)})
		}
	}
	for i, j := range p.later {
		if j == unpaired {
			changes = append(changes, Change{Key: "schemes." + was[i].name, Before: entryOf(was[i], was)})
		}
	}
	if len(pairs) == 0 && len(was) > 0 && len(now) > 0 {
		standIn := compareSettings([]schemePair{{was[0], now[0]}})
		changes = append(changes, slices.DeleteFunc(standIn, func(c Change) bool { return strings.HasPrefix(c.Key, "schemes.") })...)
	}
	if p.isReordered() {
		changes = append(changes, Change{"schemes", listOf(was, name), listOf(now, name)})
	}
	return changes
}

func compareSettings(pairs []schemePair) []Change {
	keys := settings{}
	for _, p := range pairs {
		maps.Copy(keys, p.was.values)
		maps.Copy(keys, p.now.values)
	}
	var shared, own []Change
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		changed := slices.DeleteFunc(slices.Clone(pairs), func(p schemePair) bool { return !p.differs(key) })
		if len(changed) > 0 && isShared(key, changed, pairs) {
			shared = append(shared, Change{key, changed[0].was.values[key], changed[0].now.values[key]})
			continue
		}
		for _, p := range changed {
			own = append(own, Change{"schemes." + p.was.name + "." + key, p.was.values[key], p.now.values[key]})
		}
	}
	return append(shared, own...)
}

// isShared says that one edit at the top level accounts for what became of a key in all the schemes.
func isShared(key string, changed, all []schemePair) bool {
	before, after := changed[0].was.values[key], changed[0].now.values[key]
	hadAnother := slices.ContainsFunc(changed, func(p schemePair) bool { return p.was.values[key] != before })
	wasSet := slices.ContainsFunc(changed, func(p schemePair) bool { return p.was.values[key] != p.was.defaults[key] })
	if isMechanism(key) || len(changed) == 1 && len(all) > 1 || hadAnother && wasSet {
		return false
	}
	for _, p := range all {
		value := p.now.values[key]
		keepsItsOwn := !p.differs(key) && value != before && value != p.now.defaults[key]
		if value != after && !keepsItsOwn {
			return false
		}
	}
	return true
}

func isMechanism(key string) bool { return !strings.Contains(key, ".") }

// entryOf writes a scheme as a user would: its name, and what it has neither from its preset nor in common with the whole lab.
func entryOf(s scheme, lab []scheme) string {
	var parts []string
	if s.base != s.name {
		parts = append(parts, "base: "+s.base)
	}
	sections := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		value := s.values[key]
		hasTheSame := func(other scheme) bool { return other.name != s.name && other.values[key] == value }
		switch section, inner, _ := strings.Cut(key, "."); {
		case value == s.defaults[key]:
		case isMechanism(key):
			parts = append(parts, key+": "+value)
		case len(lab) > 1 && !slices.ContainsFunc(lab, hasTheSame):
			sections[section] = append(sections[section], inner+": "+value)
		}
	}
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		parts = append(parts, section+": {"+strings.Join(sections[section], ", ")+"}")
	}
	if len(parts) == 0 {
		return s.name
	}
	return "{name: " + s.name + ", " + strings.Join(parts, ", ") + "}"
}

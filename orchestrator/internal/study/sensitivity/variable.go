package sensitivity

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// assumedTag is the tag in which a setting declares its plausible values.
const assumedTag = "assumed"

// notVariable are the keys that say what a campaign is, and not what it runs on.
var notVariable = []string{"format", "name", "description", "seed", "expect", "schemes"}

// A variable is a key with the values that it may have.
type variable struct {
	key  string
	span span
	// declared describes the key.
	declared document.Key
	// isSetting says that each scheme has a value of its own.
	isSetting bool
	// entry is the entry of a list that holds the key, such as traffic.web, if any does.
	entry string
}

var settingKeys = sync.OnceValue(func() []document.Key { return document.Keys(reflect.TypeFor[device.Settings]()) })

// assumedVariables returns the settings that declare their plausible values.
func assumedVariables() (variables []*variable, err error) {
	for _, key := range settingKeys() {
		values := key.Tag.Get(assumedTag)
		if values == "" {
			continue
		}
		v, err := newVariable(key.Path, strings.Fields(values))
		if err != nil {
			return nil, fmt.Errorf("a mechanism's own tag %s for %s, %q, cannot be used: %w", assumedTag, key.Path, values, err)
		}
		variables = append(variables, v)
	}
	sortByKey(variables)
	return variables, nil
}

func sortByKey(variables []*variable) {
	slices.SortFunc(variables, func(a, b *variable) int { return cmp.Compare(a.key, b.key) })
}

func newVariable(key string, entries []string) (*variable, error) {
	v := &variable{}
	if err := v.findKey(key); err != nil {
		return nil, err
	}
	if k := v.declared; k.IsList() || k.Value().Kind() == reflect.Struct && !k.IsText() {
		return nil, errors.New("the key holds more than one value; name a single one, as in topology.link.delay")
	}
	var err error
	v.span, err = parseSpan(entries, v.units())
	return v, err
}

func (v *variable) findKey(key string) error {
	isKey := func(k document.Key) bool { return spelling.Fold(k.Path) == spelling.Fold(key) }
	if i := slices.IndexFunc(settingKeys(), isKey); i >= 0 {
		v.key, v.declared, v.isSetting = settingKeys()[i].Path, settingKeys()[i], true
		return nil
	}
	all, steps := lab.Keys(), strings.Split(key, ".")
	for i := 0; i < len(steps); i++ {
		below := document.KeysBelow(all, v.declared.Path)
		var names []string
		for _, k := range below {
			names = append(names, k.Name())
		}
		name, known := spelling.Match(steps[i], names)
		if !known && len(names) == 0 {
			return fmt.Errorf("%s has no keys below it; end the key there", v.declared.Path)
		}
		if !known {
			return spelling.Unknown("key", steps[i], names)
		}
		steps[i], v.declared = name, below[slices.Index(names, name)]
		if slices.Contains(notVariable, v.declared.Path) {
			return fmt.Errorf("%s cannot be varied; name a setting such as switch.latency, or a key of topology, traffic or faults", name)
		}
		if v.declared.IsList() {
			i++ // the entry's name or index
			v.entry = cmp.Or(v.entry, strings.Join(steps[:min(i+1, len(steps))], "."))
		}
	}
	v.key = strings.Join(steps, ".")
	return nil
}

// units returns those that the key's numbers may have.
func (v *variable) units() []*unit {
	t := v.declared.Value()
	switch t {
	case reflect.TypeFor[units.Time]():
		return []*unit{timeUnit}
	case reflect.TypeFor[units.Bytes]():
		return []*unit{bytesUnit}
	case reflect.TypeFor[units.Rate]():
		return []*unit{rateUnit}
	case reflect.TypeFor[units.Fraction]():
		return []*unit{shareUnit}
	}
	switch zero := reflect.Zero(t); {
	case v.declared.IsText(), t.Kind() == reflect.String && lab.Choices(v.declared) == nil:
		// A fault's rate, for one, is a share or a speed.
		return []*unit{plainUnit, shareUnit, timeUnit, rateUnit}
	case zero.CanInt() || zero.CanUint():
		return []*unit{wholeUnit}
	case zero.CanFloat():
		return []*unit{plainUnit}
	}
	return nil
}

// isUsedBy says that a scheme may read a setting. One that declares no values may be read outside its mechanism, as pfc.alpha is.
func (v *variable) isUsedBy(settings *device.Settings) bool {
	if !v.isSetting || v.declared.Tag.Get(assumedTag) == "" {
		return true
	}
	section, _, _ := strings.Cut(v.key, ".")
	scheme := mechanism.Resolve(settings)
	switch section {
	case "switch":
		return true
	case "nic":
		return scheme.Has(mechanism.RoCE)
	}
	return slices.ContainsFunc(scheme.Mechanisms, func(d *mechanism.Description) bool {
		return d.Settings != nil && d.Settings.Key() == section
	})
}

// find returns the node at a path in which a list's entry goes by its index or its name, or nil.
func find(node *document.Node, path string) *document.Node {
	for step := range strings.SplitSeq(path, ".") {
		next, found := node.Find(step)
		if !found {
			i := slices.IndexFunc(node.Items(), func(item *document.Node) bool { return spelling.Fold(item.Name()) == spelling.Fold(step) })
			if i < 0 {
				return nil
			}
			next = node.Items()[i]
		}
		node = next
	}
	return node
}

// setsKey says that a point's settings give a key its value, for the lab or for a scheme.
func setsKey(settings []campaign.Setting, key string) bool {
	key = spelling.Fold(key)
	return slices.ContainsFunc(settings, func(s campaign.Setting) bool {
		set := spelling.Fold(s.Key)
		if steps := strings.SplitN(set, ".", 3); len(steps) == 3 && steps[0] == "schemes" {
			set = steps[2]
		}
		if inner, isAbove := strings.CutPrefix(key, set+"."); isAbove && s.At != nil {
			return find(s.At, inner) != nil
		}
		return set == key
	})
}

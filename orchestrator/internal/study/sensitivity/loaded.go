package sensitivity

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// loaded is a lab that is asked for the values of variables.
type loaded struct {
	*lab.Lab
	// automatic is kept, since finding it walks every path in use.
	automatic map[*lab.Scheme]map[string]any
}

func newLoaded(l *lab.Lab) *loaded { return &loaded{l, map[*lab.Scheme]map[string]any{}} }

func (l *loaded) scheme(name string) *lab.Scheme {
	return &l.Schemes[slices.IndexFunc(l.Schemes, func(s lab.Scheme) bool { return s.Name == name })]
}

// written returns a key's value as the lab has it for a scheme, or "" if it has none.
func (l *loaded) written(v *variable, scheme *lab.Scheme) string {
	if v.isSetting {
		own := document.ValueAt(scheme.Settings, v.key)
		if own.IsZero() && v.declared.TakesAuto() {
			return document.Auto
		}
		return fmt.Sprint(own.Interface())
	}
	return nodeAt(l.Lab, v.key).Text()
}

// nodeAt returns a part of the resolved lab, or nil.
func nodeAt(l *lab.Lab, path string) *document.Node {
	root, err := document.Parse("", l.YAMLForAnySeed())
	if err != nil {
		return nil
	}
	return find(root, path)
}

// lacks says that a lab does not have the traffic entry or the fault that holds a key, as when a case brings its own.
func lacks(l *lab.Lab, v *variable) bool { return v.entry != "" && nodeAt(l, v.entry) == nil }

// number returns what a key comes to for a scheme, also if it is auto. The unit is nil if that is no number.
func (l *loaded) number(v *variable, scheme *lab.Scheme) (float64, *unit) {
	text := l.written(v, scheme)
	if text == document.Auto {
		if l.automatic[scheme] == nil {
			l.automatic[scheme] = l.MostAutomatic(scheme)
		}
		text = fmt.Sprint(l.automatic[scheme][v.key])
	}
	u := firstUnit(v.units(), text)
	if u == nil {
		return 0, nil
	}
	number, _ := u.parse(text)
	return number, u
}

// given returns what a scheme gets for a drawn value, or "" if that changes nothing.
func (l *loaded) given(v *variable, drawn value, scheme *lab.Scheme) string {
	text := drawn.text
	if drawn.isFactor {
		number, u := l.number(v, scheme)
		if number == 0 || drawn.number == 1 {
			return ""
		}
		text = u.format(spelling.Significant(number*drawn.number, 3))
	}
	if text == l.written(v, scheme) {
		return ""
	}
	return text
}

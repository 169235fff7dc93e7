package lab

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gselab/switchd/config/spelling"
)

// WithSettings returns the lab as if it had been loaded with more of --set. The assignments may change only
// the schemes' settings, so that the result runs on the same nodes and links. Its Warnings are the new ones.
func (l *Lab) WithSettings(assignments []string) (*Lab, error) {
	overrides := l.overrides
	overrides.Set, overrides.Sources = slices.Concat(overrides.Set, assignments), map[string]string{}
	maps.Copy(overrides.Sources, l.overrides.Sources)
	var refusals []error
	for _, assignment := range assignments {
		overrides.Sources[assignment] = fmt.Sprintf("%.100s", spelling.Printable(assignment))
		if remedy := remedyIfNoSetting(assignment); remedy != "" {
			refusals = append(refusals,
				fmt.Errorf("%s: only the schemes' settings can change while a lab runs; %s", overrides.Sources[assignment], remedy))
		}
	}
	if len(refusals) > 0 {
		return nil, errors.Join(refusals...)
	}
	with, err := load(l.origin, overrides)
	if err != nil {
		return nil, err
	}
	if names := namesOf(l.Schemes); !slices.Equal(namesOf(with.Schemes), names) {
		return nil, fmt.Errorf("the lab runs %s, and cannot change that list; deploy it again with --scheme", spelling.List(names))
	}
	for i := range l.Schemes {
		if len(l.linux) > 0 && with.Schemes[i].Settings.NIC.Payload != l.Schemes[i].Settings.NIC.Payload {
			return nil, errors.New("nic.payload is the MTU of the lab's Linux hosts, which cannot change; " + deployAgain)
		}
	}
	with.Warnings = slices.DeleteFunc(with.Warnings, func(warning string) bool { return slices.Contains(l.Warnings, warning) })
	return with, nil
}

const deployAgain = "deploy the lab again with --set"

// IsSetting reports whether a key, or an assignment, is one that WithSettings may take.
func IsSetting(key string) bool { return remedyIfNoSetting(key) == "" }

// remedyIfNoSetting is empty unless an assignment is to a key of the lab file that holds no settings.
func remedyIfNoSetting(assignment string) string {
	top := assignment[:strings.IndexAny(assignment+"=", ".[=")]
	for field := range reflect.TypeFor[file]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case key == "" || key == "schemes" || spelling.Fold(key) != spelling.Fold(strings.TrimSpace(top)):
		case key == TrafficList:
			return "start other traffic with `gselab traffic`"
		case key == FaultList:
			return "add or end a fault with `gselab fault`"
		default:
			return deployAgain
		}
	}
	return ""
}

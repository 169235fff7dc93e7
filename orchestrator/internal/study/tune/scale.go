package tune

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Scale is what a lab's values may be multiples of, as in 2bdp, 0.01rate and 4rtt.
type Scale struct {
	Rate      units.Rate
	RoundTrip units.Time
}

// ScaleOf returns the highest rate and the longest idle round trip among the paths of a lab's traffic.
func ScaleOf(l *lab.Lab) Scale {
	rate, roundTrip := l.PathScale()
	return Scale{cmp.Or(rate, usualScale.Rate), cmp.Or(roundTrip, usualScale.RoundTrip)}
}

// usualScale is about that of the default lab. It stands in for one that is too large to route on this machine.
var usualScale = Scale{100 * units.Gbps, 10 * units.Microsecond}

// A scaleUnit is a word that may end a value, the kind of setting that it suits, and its size.
type scaleUnit struct {
	word, kind string
	of         func(Scale) any
}

var scaleUnits = []scaleUnit{
	{"bdp", "sizes", func(s Scale) any {
		return units.Bytes(float64(s.Rate) / 8 * float64(s.RoundTrip) / float64(units.Second))
	}},
	{"rate", "rates", func(s Scale) any { return s.Rate }},
	{"rtt", "times", func(s Scale) any { return s.RoundTrip }},
}

// splitScaled returns a nil unit unless the text is a number and one of scaleUnits.
func splitScaled(text string) (factor float64, unit *scaleUnit) {
	for i, u := range scaleUnits {
		number, found := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), u.word)
		if factor, err := strconv.ParseFloat(strings.TrimSpace(number), 64); found && err == nil {
			return factor, &scaleUnits[i]
		}
	}
	return 0, nil
}

func isScaled(text string) bool {
	_, unit := splitScaled(text)
	return unit != nil
}

// value reads a setting's value. A multiple of the scale is held within the setting's bounds, so that one range suits every lab.
func (s Scale) value(key, text string) (reflect.Value, error) {
	factor, unit := splitScaled(text)
	if unit == nil {
		return parseValue(key, text)
	}
	one := reflect.ValueOf(unit.of(s))
	if document.ValueAt(device.Settings{}, key).Type() != one.Type() {
		return reflect.Value{}, fmt.Errorf("%s is a unit of %s, and does not suit %s; give a value as a lab has it",
			unit.word, unit.kind, key)
	}
	const mostFactor = 10_000
	if !(factor > 0 && factor <= mostFactor) {
		return reflect.Value{}, fmt.Errorf("%s is out of range; give a multiple above 0 and up to %d", spelling.Quote(text), mostFactor)
	}
	x := max(1, math.Round(twoDigits(factor*asFloat(one))))
	keys := settingKeys()
	tag := keys[slices.IndexFunc(keys, func(k document.Key) bool { return k.Path == key })].Tag
	if least, err := parseValue(key, tag.Get("min")); err == nil {
		x = max(x, asFloat(least))
	}
	if most, err := parseValue(key, tag.Get("max")); err == nil {
		x = min(x, asFloat(most))
	}
	return parseValue(key, format(key, reflect.ValueOf(x).Convert(one.Type())))
}

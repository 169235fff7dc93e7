package tune

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
)

// rangeSteps is how many values a range stands for.
const rangeSteps = 9

// Space is the settings that a search may change.
type Space []Parameter

// Parameter is a setting and the values to try.
type Parameter struct {
	Key    string
	Values []string
	// places has where the scheme's own value, and then each of Values, lies in the range. Only a Search needs it.
	places []float64
}

// Size returns how many different trials the space has, or limit if that is less.
func (s Space) Size(limit int) int {
	size := 1
	for _, p := range s {
		size = min(size*(len(p.Values)+1), limit)
	}
	return size
}

func (s Space) keys() (keys []string) {
	for _, p := range s {
		keys = append(keys, p.Key)
	}
	return keys
}

// sorted orders the settings by key, so that the order in which they were written changes no trial.
func (s Space) sorted() Space {
	return slices.SortedFunc(slices.Values(s), func(a, b Parameter) int { return strings.Compare(a.Key, b.Key) })
}

func settingKeys() []document.Key { return document.Keys(reflect.TypeFor[device.Settings]()) }

// NewParameter checks a setting's values, and sorts them. Each is one as a lab file has it, a multiple of the scale, or
// a range LOW..HIGH.
func NewParameter(scale Scale, key string, entries ...string) (Parameter, error) {
	var keys []string
	for _, k := range settingKeys() {
		if kind := k.Type.Kind(); kind != reflect.Struct && kind != reflect.Slice {
			keys = append(keys, k.Path)
		}
	}
	path, ok := spelling.Match(key, keys)
	if !ok {
		return Parameter{}, spelling.Unknown("setting with a single value", key, keys)
	}
	if len(entries) == 0 {
		return Parameter{}, errors.New("there is nothing to try; give a list such as [1, 4, 16] or a range such as 1..16")
	}
	var all []reflect.Value
	for _, entry := range entries {
		values, err := expand(scale, path, entry)
		if err != nil {
			return Parameter{}, err
		}
		all = append(all, values...)
	}
	slices.SortFunc(all, compareValues)
	p := Parameter{Key: path}
	for _, value := range all {
		p.Values = append(p.Values, format(path, value))
	}
	p.Values = slices.Compact(p.Values)
	return p, nil
}

func isNumber(v reflect.Value) bool { return v.CanInt() || v.CanFloat() }

func asFloat(v reflect.Value) float64 { return v.Convert(reflect.TypeFor[float64]()).Float() }

func compareValues(a, b reflect.Value) int {
	if isNumber(a) {
		return cmp.Compare(asFloat(a), asFloat(b))
	}
	return strings.Compare(fmt.Sprint(a.Interface()), fmt.Sprint(b.Interface()))
}

// twoDigits are as many as a reader wants to copy.
func twoDigits(x float64) float64 { return spelling.Significant(x, 2) }

// expand spaces a range's values by equal ratios, or from zero by equal steps.
func expand(scale Scale, key, entry string) ([]reflect.Value, error) {
	lowText, highText, isRange := strings.Cut(entry, "..")
	low, err := scale.value(key, lowText)
	if err != nil {
		return nil, err
	}
	if !isRange {
		return []reflect.Value{low}, nil
	}
	if strings.Contains(strings.ToLower(entry), document.Auto) {
		return nil, errors.New("auto is no end of a range; list it beside one, as in [auto, 1..16]")
	}
	high, err := scale.value(key, highText)
	if err != nil {
		return nil, err
	}
	if !isNumber(low) {
		return nil, errors.New("only numbers have ranges; list the values, as in [a, b]")
	}
	from, to := asFloat(low), asFloat(high)
	// A lab may be so slow or so fast that a range's fixed end passes the other.
	if from >= to && isScaled(lowText) != isScaled(highText) || from == to && isScaled(lowText) {
		return []reflect.Value{low}, nil
	}
	if from >= to {
		return nil, fmt.Errorf("the range %s does not rise; put the lower end first", spelling.Quote(entry))
	}
	values := []reflect.Value{low}
	for step := 1; step < rangeSteps-1; step++ {
		share := float64(step) / (rangeSteps - 1)
		x := to * share
		if from > 0 {
			x = from * math.Pow(to/from, share)
		}
		x = twoDigits(x)
		if low.CanInt() {
			x = math.Round(x)
		}
		if from < x && x < to {
			values = append(values, reflect.ValueOf(x).Convert(low.Type()))
		}
	}
	return append(values, high), nil
}

func format(key string, value reflect.Value) string {
	isAutomatic := func(k document.Key) bool { return k.Path == key && k.TakesAuto() }
	if value.IsZero() && slices.ContainsFunc(settingKeys(), isAutomatic) {
		return document.Auto
	}
	return fmt.Sprint(value.Interface())
}

// parseValue reads a value as a lab file's reader does, bounds included.
func parseValue(key, text string) (reflect.Value, error) {
	root, err := document.Parse("", []byte("switch: {}"))
	if err != nil {
		return reflect.Value{}, err
	}
	root.Set(key + "=" + strconv.Quote(strings.TrimSpace(text)))
	var settings device.Settings
	if root.Decode(&settings); root.Err() != nil {
		// The message opens with the assignment, which the user did not write.
		_, message, _ := strings.Cut(root.Err().Error(), ": ")
		return reflect.Value{}, errors.New(message)
	}
	value := document.ValueAt(settings, key)
	if choices := switchd.Choices(key); choices != nil {
		choice, ok := spelling.Match(value.String(), choices)
		if !ok {
			return reflect.Value{}, spelling.Unknown("mechanism", value.String(), choices)
		}
		return reflect.ValueOf(choice), nil
	}
	return value, nil
}

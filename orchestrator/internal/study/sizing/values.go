package sizing

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Value is a value of the key that is sized.
type Value struct {
	// Text is as a lab file has it.
	Text string
	// Number is in bytes, nanoseconds or bits per second, or is a count or a share of 1.
	Number float64
}

func (v Value) compare(other Value) int { return cmp.Compare(v.Number, other.Number) }

// key is a numeric key of the lab.
type key struct {
	// path names the entry of each list, as --set does.
	path string
	kind document.Key
}

func findKey(path string) (key, error) {
	if path == "" {
		return key{}, errors.New("name the key to size, as in \"key: switch.buffer\"")
	}
	keys := lab.Keys()
	var found document.Key
	var steps []string
	needsEntry := false
	for step := range strings.SplitSeq(strings.NewReplacer("[", ".", "]", "").Replace(path), ".") {
		if needsEntry {
			steps, needsEntry = append(steps, step), false
			continue
		}
		below := document.KeysBelow(keys, found.Path)
		i := slices.IndexFunc(below, func(k document.Key) bool { return spelling.Fold(k.Name()) == spelling.Fold(step) })
		if i < 0 {
			return key{}, unknownKey(step, found, below)
		}
		found = below[i]
		steps, needsEntry = append(steps, found.Name()), found.IsList()
	}
	zero := reflect.Zero(found.Value())
	switch {
	case steps[0] == "schemes":
		return key{}, errors.New("every scheme is sized; write the key without schemes.NAME, as in switch.buffer")
	case steps[0] == "seed" || steps[0] == "format" || needsEntry || !zero.CanInt() && !zero.CanUint() && !zero.CanFloat():
		return key{}, fmt.Errorf("%s is no amount; name one, such as switch.buffer or traffic.NAME.size", spelling.Quote(path))
	}
	return key{strings.Join(steps, "."), found}, nil
}

func unknownKey(step string, section document.Key, below []document.Key) error {
	if len(below) == 0 {
		return fmt.Errorf("%s has no keys below it; end the key there", section.Path)
	}
	var names []string
	for _, k := range below {
		names = append(names, k.Name())
	}
	return spelling.Unknown("key", step, names)
}

// parse reads a value as a lab file's reader does, bounds included.
func (k key) parse(text string) (reflect.Value, error) {
	root, err := document.Parse("values", []byte("value: "+strconv.Quote(strings.TrimSpace(text))))
	if err != nil {
		return reflect.Value{}, err
	}
	field := reflect.StructField{Name: "Value", Type: k.kind.Value(), Tag: `yaml:"value" ` + k.kind.Tag}
	holder := reflect.New(reflect.StructOf([]reflect.StructField{field}))
	if root.Decode(holder.Interface()); root.Err() != nil {
		return reflect.Value{}, errors.New(strings.TrimPrefix(root.Err().Error(), root.At("value").Describe("")))
	}
	value := holder.Elem().Field(0)
	if value.IsZero() && k.kind.TakesAuto() {
		return value, fmt.Errorf("%s leaves %s to gselab, and is no amount; give values above 0", spelling.Quote(text), k.path)
	}
	return value, nil
}

func asFloat(v reflect.Value) float64 { return v.Convert(reflect.TypeFor[float64]()).Float() }

func valueOf(v reflect.Value) Value {
	if time, isTime := v.Interface().(units.Time); isTime {
		return Value{time.String(), time.Nanoseconds()}
	}
	return Value{fmt.Sprint(v.Interface()), asFloat(v)}
}

// expand returns a single value, or those that a range LOW..HIGH stands for.
func (k key) expand(entry string) ([]Value, error) {
	lowText, highText, isRange := strings.Cut(entry, "..")
	low, err := k.parse(lowText)
	if err != nil {
		return nil, err
	}
	if !isRange {
		return []Value{valueOf(low)}, nil
	}
	high, err := k.parse(highText)
	if err != nil {
		return nil, err
	}
	from, to := asFloat(low), asFloat(high)
	var between []float64
	switch isCount := !low.CanFloat() && !k.kind.IsText(); {
	case from >= to:
		return nil, fmt.Errorf("the range %s does not rise; put the lower end first", spelling.Quote(entry))
	case isCount && to-from <= mostCounts:
		for i := 1.0; i < to-from; i++ {
			between = append(between, from+i)
		}
	case from <= 0:
		return nil, errors.New("equal ratios cannot start from 0; list it beside a range, as in [0, 1KB..1MB]")
	default:
		between = roundFigures(from, to)
	}
	values := []Value{valueOf(low), valueOf(high)}
	for _, x := range between {
		if !low.CanFloat() {
			x = math.Round(x)
		}
		values = append(values, valueOf(reflect.ValueOf(x).Convert(low.Type())))
	}
	return values, nil
}

// mostCounts is the widest range of counts that stands for every whole number.
const mostCounts = 256

// decade has ten round figures, each about 1.26 times the last.
var decade = []float64{1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.4, 8}

// roundFigures returns those between two positive numbers, but for any too near an end to be worth its runs.
func roundFigures(from, to float64) (figures []float64) {
	const apart = 1.1
	for power := int(math.Floor(math.Log10(from))); math.Pow10(power) < to; power++ {
		for _, figure := range decade {
			if x := spelling.Significant(figure*math.Pow10(power), 3); from*apart < x && x*apart < to {
				figures = append(figures, x)
			}
		}
	}
	return figures
}

package expect

import (
	"reflect"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
)

// The fields are the numbers and truth values of summary.json.
var (
	schemeFields = fieldNames(reflect.TypeFor[results.Summary]())
	stepFields   = results.StepFigureNames()
	groupFields  = append(fieldNames(reflect.TypeFor[results.GroupSummary]()), stepFields...)
)

// tables are the maps of summary.json, whose keys are fields too.
var tables = map[string]struct {
	keys func() []string
	read func(summary *results.Summary, key string) float64
}{
	"counters":        {results.CounterKeys, func(s *results.Summary, key string) float64 { return s.Counters[key] }},
	"drops_by_reason": {dropReasons, func(s *results.Summary, key string) float64 { return float64(s.DropsByReason[key]) }},
}

func dropReasons() []string {
	var reasons []string
	for reason := range len(device.Counters{}.Drops) {
		reasons = append(reasons, device.DropReason(reason).String())
	}
	return reasons
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

func fieldNames(t reflect.Type) []string {
	var names []string
	for f := range t.Fields() {
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if _, ok := asNumber(reflect.Zero(inner)); ok && jsonName(f) != "" && jsonName(f) != "-" {
			names = append(names, jsonName(f))
		}
	}
	return names
}

// valueOf returns a field of *summary, or false if it is null.
func valueOf(summary any, field string) (float64, bool) {
	for f, value := range reflect.ValueOf(summary).Elem().Fields() {
		if jsonName(f) == field {
			return asNumber(reflect.Indirect(value))
		}
	}
	return 0, false
}

func asNumber(v reflect.Value) (float64, bool) {
	switch {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), true
	case v.Kind() == reflect.Bool && v.Bool():
		return 1, true
	}
	return 0, v.Kind() == reflect.Bool
}

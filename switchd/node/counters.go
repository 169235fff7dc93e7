package node

import (
	"reflect"
	"strings"

	"gselab/switchd/device"
)

// How a number of device.Counters outlasts its device follows from its tags.
type meaning uint8

const (
	total meaning = iota
	gauge
	peak
	recentPeak
)

func meaningOf(tag reflect.StructTag) meaning {
	switch name := tag.Get("json"); {
	case strings.HasPrefix(name, "peak_"):
		return peak
	case strings.HasPrefix(name, "recent_"):
		return recentPeak
	case tag.Get("gauge") == "true":
		return gauge
	}
	return total
}

// combine sets each number of into to the result of op on it and its like in from.
// It passes over the ports and groups that from lacks.
func combine(into, from *device.Counters, op func(m meaning, a, b int64) int64) {
	var walk func(m meaning, a, b reflect.Value)
	walk = func(m meaning, a, b reflect.Value) {
		switch kind := a.Kind(); {
		case kind == reflect.Struct:
			for i := range a.NumField() {
				walk(meaningOf(a.Type().Field(i).Tag), a.Field(i), b.Field(i))
			}
		case kind == reflect.Array, kind == reflect.Slice:
			for i := range min(a.Len(), b.Len()) {
				walk(m, a.Index(i), b.Index(i))
			}
		case a.CanInt():
			a.SetInt(op(m, a.Int(), b.Int()))
		}
	}
	walk(total, reflect.ValueOf(into).Elem(), reflect.ValueOf(from).Elem())
	for _, key := range from.Added.Keys() {
		if group := from.Added.Find(key); group != nil {
			walk(total, reflect.ValueOf(into.Added.Make(key)).Elem(), reflect.ValueOf(group).Elem())
		}
	}
}

func addPast(into, past *device.Counters) {
	combine(into, past, func(m meaning, a, b int64) int64 {
		if m == peak || m == recentPeak {
			return max(a, b)
		}
		return a + b
	})
}

func subtractCounts(from, part *device.Counters) {
	combine(from, part, func(m meaning, a, b int64) int64 {
		if m == total {
			return a - b
		}
		return a
	})
}

func clearGauges(c *device.Counters)      { clearAll(c, gauge) }
func clearRecentPeaks(c *device.Counters) { clearAll(c, recentPeak) }

func clearAll(c *device.Counters, which meaning) {
	combine(c, c, func(m meaning, a, _ int64) int64 {
		if m == which {
			return 0
		}
		return a
	})
}

package device

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gselab/switchd/units"
)

const (
	peakPrefix       = "peak_"
	recentPeakPrefix = "recent_peak_"
)

// checkGroup checks the declaration of an added group.
func checkGroup(key string, t reflect.Type) error {
	if err := checkFree(key, AddedCounters{}.Keys()); err != nil {
		return err
	}
	taken := takenNames()
	return checkFields(t, "json", func(field reflect.StructField) error {
		if err := checkCounter(t, field); err != nil {
			return err
		}
		names := flatNames(key+"_", field)
		for _, name := range names {
			if slices.Contains(taken, name) {
				return fmt.Errorf("it would be exported as %s, as another counter is; rename it or its group", name)
			}
		}
		taken = append(taken, names...)
		return nil
	})
}

func checkCounter(group reflect.Type, field reflect.StructField) error {
	name, t := field.Tag.Get("json"), field.Type
	single := t == reflect.TypeFor[int64]() || t == reflect.TypeFor[units.Bytes]() || t == reflect.TypeFor[units.Time]()
	array := t.Kind() == reflect.Array && t.Len() > 0 && t.Elem() == reflect.TypeFor[int64]()
	recent := strings.HasPrefix(name, "recent_")
	switch {
	case !single && !array:
		return fmt.Errorf("a %v is no counter; use int64, units.Bytes, units.Time or an array of int64", t)
	case (recent || strings.HasPrefix(name, peakPrefix)) && field.Tag.Get("gauge") == "":
		return errors.New(`a peak is a gauge; add the tag gauge:"true"`)
	case recent && (array || peakFieldsOf(group, field).gauge == notAField):
		return errors.New("recent_ begins only recent_peak_X, beside a single gauge X of its type; add that, or rename it")
	}
	return checkFlag(field.Tag, "gauge")
}

func peaksOf(group reflect.Type) (peaks []peakFields) {
	for field := range group.Fields() {
		if strings.HasPrefix(field.Tag.Get("json"), recentPeakPrefix) {
			peaks = append(peaks, peakFieldsOf(group, field))
		}
	}
	return peaks
}

func peakFieldsOf(group reflect.Type, recent reflect.StructField) peakFields {
	p := peakFields{recent: recent.Index[0], gauge: notAField, ever: notAField}
	for field := range group.Fields() {
		if field.Type != recent.Type || field.Tag.Get("gauge") == "" {
			continue
		}
		switch name := field.Tag.Get("json"); recent.Tag.Get("json") {
		case recentPeakPrefix + name:
			p.gauge = field.Index[0]
		case "recent_" + name:
			p.ever = field.Index[0]
		}
	}
	return p
}

// takenNames lists the flatNames of all counters so far, and of the metrics that are no counters.
func takenNames() []string {
	names := []string{
		"lab_time_seconds", "high_water_buffer_bytes", "gse_high_water_dgsq_bytes", "gse_step_peak_dgsq_bytes",
		"port_high_water_queue_bytes", "port_step_peak_queue_bytes",
	}
	for field := range reflect.TypeFor[Counters]().Fields() {
		names = append(names, flatNames("", field)...)
	}
	for key, group := range addedGroups {
		for field := range group.typ.Fields() {
			names = append(names, flatNames(key+"_", field)...)
		}
	}
	return names
}

// flatNames returns what metrics and result files call the numbers in a field, with underscores for dots.
func flatNames(prefix string, field reflect.StructField) (names []string) {
	name, t := prefix+field.Tag.Get("json"), field.Type
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[AddedCounters]():
	case t.Kind() == reflect.Struct:
		for inner := range t.Fields() {
			names = append(names, flatNames(name+"_", inner)...)
		}
	case t == reflect.TypeFor[units.Time]():
		names = []string{name + "_seconds", name + "_ns", name + "_ps"}
	case t == reflect.TypeFor[units.Bytes]():
		names = []string{name, strings.TrimSuffix(name, "_bytes") + "_bytes"}
	default:
		names = []string{name}
	}
	return names
}

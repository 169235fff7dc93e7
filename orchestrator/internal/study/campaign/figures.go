package campaign

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
)

// notFigures are the keys of summary.json that say which run it is, or have a column of their own.
var notFigures = []string{"", "-", "format", "scheme", "engine", "seed", "approximate", "invalid_reason"}

var counterKeys = sync.OnceValue(results.CounterKeys)

// eachField visits the numbers, truth values and texts of a summary or of a group.
func eachField(summary any, visit func(name string, value reflect.Value, optional bool)) {
	for f, value := range reflect.ValueOf(summary).Elem().Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		t := f.Type
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if (number(reflect.Zero(t)) != nil || t.Kind() == reflect.String) && !slices.Contains(notFigures, name) {
			visit(name, value, options != "")
		}
	}
}

func number(v reflect.Value) *float64 {
	switch v = reflect.Indirect(v); {
	case v.CanInt():
		return new(float64(v.Int()))
	case v.CanUint():
		return new(float64(v.Uint()))
	case v.CanFloat():
		return new(v.Float())
	case v.Kind() == reflect.Bool && v.Bool():
		return new(1.0)
	case v.Kind() == reflect.Bool:
		return new(0.0)
	}
	return nil
}

func isText(v reflect.Value) bool {
	return v.Kind() == reflect.String || v.Kind() == reflect.Pointer && v.Type().Elem().Kind() == reflect.String
}

// Figures returns a summary's numbers under the names that expect has for them,
// less the scheme: FIELD, GROUP.FIELD, counters.KEY and drops_by_reason.KEY.
// A null figure is nil, and one that does not apply to the run is absent.
func Figures(s *results.Summary) map[string]*float64 {
	figures := map[string]*float64{}
	add := func(prefix string, summary any) {
		eachField(summary, func(name string, value reflect.Value, optional bool) {
			if figure := number(value); !isText(value) && (figure != nil || !optional) {
				figures[prefix+name] = figure
			}
		})
	}
	add("", s)
	// A summary leaves out the counters of mechanisms that its scheme lacks.
	for _, key := range counterKeys() {
		figures["counters."+key] = new(0.0)
	}
	for key, value := range s.Counters {
		figures["counters."+key] = &value
	}
	for key, value := range s.DropsByReason {
		figures["drops_by_reason."+key] = new(float64(value))
	}
	if !s.HasTwin() {
		for _, name := range results.TwinFigures {
			figures[name] = nil
		}
	}
	for name, group := range s.Groups {
		add(name+".", &group)
		if !group.Sketched {
			delete(figures, name+".sketched")
		}
		if group.StepSummary != nil {
			addSteps(figures, name+".", group.StepSummary)
		}
	}
	return figures
}

func addSteps(figures map[string]*float64, prefix string, steps *results.StepSummary) {
	for _, figure := range steps.Figures() {
		if steps.IdealTokensPerSecond != nil || !strings.HasSuffix(figure.Name, "tokens_per_s") {
			figures[prefix+figure.Name] = figure.Value
		}
	}
}

// texts returns the names and values of a summary's texts, such as its diagnosis.
func texts(s *results.Summary) (names, values []string) {
	eachField(s, func(name string, value reflect.Value, _ bool) {
		if !isText(value) {
			return
		}
		text := ""
		if value = reflect.Indirect(value); value.IsValid() {
			text = value.String()
		}
		names, values = append(names, name), append(values, text)
	})
	return names, values
}

// fieldNames lists the figures that are fields of the summary or of its groups, in their order.
func fieldNames(groups []string) (names []string) {
	add := func(prefix string, summary any) {
		eachField(summary, func(name string, value reflect.Value, _ bool) {
			if !isText(value) {
				names = append(names, prefix+name)
			}
		})
	}
	add("", &results.Summary{})
	for _, group := range groups {
		add(group+".", &results.GroupSummary{})
		for _, name := range results.StepFigureNames() {
			names = append(names, group+"."+name)
		}
	}
	return names
}

// measureNames lists all that Figures may return.
func measureNames(groups []string) []string {
	names := fieldNames(groups)
	for _, key := range counterKeys() {
		names = append(names, "counters."+key)
	}
	for reason := range len(device.Counters{}.Drops) {
		names = append(names, "drops_by_reason."+device.DropReason(reason).String())
	}
	return names
}

// FigureNames lists the names that the campaign's measures may have.
func (c *Campaign) FigureNames() []string { return measureNames(c.groups()) }

package campaignreport

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gselab/dashboards"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/switchd/units"
)

// mostEstimates keeps the page of a large campaign to some 10 MB, by leaving out the figures that it did not ask for.
const mostEstimates = 100_000

func sweep(t *campaign.Tables) dashboards.Sweep {
	s := dashboards.Sweep{Baseline: slices.Index(t.Schemes, t.Baseline), Keys: make([]dashboards.SweptKey, len(t.Axes))}
	for _, point := range t.Points {
		place := make([]int, len(t.Axes))
		for k, label := range point.Values {
			key := &s.Keys[k]
			if place[k] = slices.Index(key.Labels, label); place[k] < 0 {
				place[k], key.Labels = len(key.Labels), append(key.Labels, label)
			}
		}
		s.Points = append(s.Points, place)
	}
	for k, axis := range t.Axes {
		s.Keys[k].Name, s.Keys[k].Numbers = axis.Key, numbers(s.Keys[k].Labels)
	}
	names := slices.Clone(t.Measures)
	for _, name := range t.Figures {
		if !slices.Contains(names, name) && (len(names)+1)*len(t.Points)*len(t.Schemes) <= mostEstimates {
			names = append(names, name)
		}
	}
	for _, name := range names {
		s.Measures = append(s.Measures, measure(t, name))
	}
	return s
}

func measure(t *campaign.Tables, name string) dashboards.Measure {
	m := dashboards.Measure{Name: name, Unit: unitOf(name)}
	for _, point := range t.Points {
		values, ratios := make([]dashboards.Estimate, len(t.Schemes)), make([]dashboards.Estimate, len(t.Schemes))
		for i, scheme := range point.Schemes {
			figure := scheme.Figures[name]
			values[i] = estimate(figure.Mean)
			values[i].Note = seedsNote(figure)
			if figure.Versus != nil {
				ratios[i] = estimate(figure.Versus.Ratio)
			}
		}
		m.Values, m.Ratios = append(m.Values, values), append(m.Ratios, ratios)
	}
	return m
}

func estimate(e *stats.Estimate) dashboards.Estimate {
	if e == nil {
		return dashboards.Estimate{}
	}
	return dashboards.Estimate{Mean: &e.Value, Low: e.Low, High: e.High}
}

// seedsNote warns of a mean that lacks seeds, which are often the worst.
func seedsNote(f campaign.Figure) string {
	if f.Missing == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d seeds gave none", f.Missing, f.N+f.Missing)
}

func unitOf(figure string) string {
	_, unit := campaign.SplitUnit(figure)
	return unit
}

func reader[T ~int64 | ~float64](parse func(string) (T, error)) func(string) (float64, error) {
	return func(text string) (float64, error) {
		value, err := parse(text)
		return float64(value), err
	}
}

var readers = []func(string) (float64, error){
	func(text string) (float64, error) { return strconv.ParseFloat(text, 64) },
	reader(units.ParseTime), reader(units.ParseBytes), reader(units.ParseRate), reader(units.ParseFraction),
}

// numbers reads labels as distinct quantities of one kind, or returns nil.
func numbers(labels []string) []float64 {
	for _, read := range readers {
		var values []float64
		for _, label := range labels {
			value, err := read(label)
			if err != nil || math.IsNaN(value) || math.IsInf(value, 0) || slices.Contains(values, value) {
				break
			}
			values = append(values, value)
		}
		if len(values) == len(labels) {
			return values
		}
	}
	return nil
}

package campaignreport

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/switchd/units"
)

// mostEstimates keeps the page of a large campaign to some 10 MB, by leaving out the figures that it did not ask for.
const mostEstimates = 100_000

// mostRunValues does the same for the figures of single runs. The first measure has them in any case.
const mostRunValues = 300_000

func sweep(t *campaign.Tables, without faultFree) dashboards.Sweep {
	s := dashboards.Sweep{Baseline: slices.Index(t.Schemes, t.Baseline), Keys: make([]dashboards.SweptKey, len(t.Axes)), Runs: runs(t)}
	for _, seed := range t.Seeds {
		s.Seeds = append(s.Seeds, strconv.FormatUint(seed, 10))
	}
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
		key := &s.Keys[k]
		key.Name, key.Title, key.Numbers = axis.Key, capitalised(keyWords(axis.Key)), numbers(key.Labels)
		for i, label := range key.Labels {
			key.Labels[i] = valueWords(label)
		}
	}
	for i, name := range offered(t) {
		m := measure(t, name)
		m.Slowdowns = slowdowns(without, name)
		if i == 0 || (i+1)*runCount(t) <= mostRunValues {
			m.BySeed = bySeed(t, name)
		}
		s.Measures = append(s.Measures, m)
	}
	return s
}

// offered lists the figures of the page: those asked for, then what any faults cost, and then the others that some run gave.
func offered(t *campaign.Tables) []string {
	var costs []string
	if slices.ContainsFunc(t.Points, hasFaults) {
		costs = append([]string{jobTime}, results.TwinFigures...)
	}
	names := slices.Clone(t.Measures)
	for _, name := range slices.Concat(costs, t.Figures) {
		given := slices.ContainsFunc(t.Points, func(point campaign.PointTable) bool {
			return slices.ContainsFunc(point.Schemes, func(s campaign.SchemeTable) bool { return s.Figures[name].N > 0 })
		})
		if given && !slices.Contains(names, name) && (len(names)+1)*len(t.Points)*len(t.Schemes) <= mostEstimates {
			names = append(names, name)
		}
	}
	return names
}

// byCell makes a table by point and then by scheme.
func byCell[T any](t *campaign.Tables, cell func(point, scheme int) T) [][]T {
	table := make([][]T, len(t.Points))
	for p := range table {
		for s := range t.Schemes {
			table[p] = append(table[p], cell(p, s))
		}
	}
	return table
}

func runs(t *campaign.Tables) [][][]dashboards.CampaignRun {
	return byCell(t, func(p, s int) (all []dashboards.CampaignRun) {
		for _, run := range t.Points[p].Schemes[s].Runs {
			all = append(all, dashboards.CampaignRun{ID: campaign.RunID(p, t.Schemes[s], run.Seed), Status: run.Status, Detail: run.Detail})
		}
		return all
	})
}

func measure(t *campaign.Tables, name string) dashboards.Measure {
	return dashboards.Measure{
		Name: name, Title: capitalised(measureWords(name)), Unit: unitOf(name), HigherIsBetter: t.HigherIsBetter(name),
		Values: byCell(t, func(p, s int) dashboards.Estimate {
			figure := t.Points[p].Schemes[s].Figures[name]
			mean := estimate(figure.Mean)
			mean.Note = seedsNote(figure)
			return mean
		}),
		Ratios: byCell(t, func(p, s int) dashboards.Estimate { return ratio(t.Points[p].Schemes[s].Figures[name].Versus) }),
	}
}

func bySeed(t *campaign.Tables, name string) [][][]*float64 {
	return byCell(t, func(p, s int) []*float64 { return t.Points[p].Schemes[s].Figures[name].Values })
}

// slowdowns is nil if no point has a ratio to the figure without faults.
func slowdowns(without faultFree, name string) [][]dashboards.Estimate {
	found := false
	table := byCell(without.tables, func(p, s int) dashboards.Estimate {
		e := ratio(without.compare(p, s, name))
		found = found || e.Mean != nil
		return e
	})
	if !found {
		return nil
	}
	return table
}

func ratio(c *stats.Comparison) dashboards.Estimate {
	if c == nil {
		return dashboards.Estimate{}
	}
	e := estimate(c.Ratio)
	switch c.Verdict {
	case stats.Lower:
		e.Side = -1
	case stats.Higher:
		e.Side = 1
	case stats.Incomplete:
		e.Note = c.Verdict
	}
	return e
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

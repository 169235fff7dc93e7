package campaign

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/expect"
	"gselab/orchestrator/internal/study/campaign/stats"
)

// Merge builds the tables from what the store has.
func (s *Store) Merge() *Tables {
	c := s.Campaign
	t := &Tables{
		Format: Format, Name: c.Name, Description: c.Description, Engine: s.identity.Engine,
		Schemes: c.Schemes, Baseline: c.Baseline, Seeds: c.Seeds, Axes: append([]Axis{}, c.Axes...), Measures: c.Measures,
		Maximised: c.Maximised, Chaos: c.File.Chaos != nil, Approximate: c.Fast, Searches: c.Searches,
	}
	names := appendNew(fieldNames(c.groups()), c.Measures...)
	used := map[string]bool{}
	for _, point := range c.Points {
		table := s.mergePoint(point, names)
		for name := range table.Schemes[0].Figures {
			used[name] = true
			rank(table.Schemes, name, t.HigherIsBetter(name))
		}
		t.Points = append(t.Points, table)
	}
	if len(c.File.Measures) == 0 && slices.ContainsFunc(t.Points, func(p PointTable) bool { return p.HasFaults() }) {
		t.Measures = appendNew(slices.Clone(t.Measures), "fault_cost_ns")
	}
	if len(c.File.Measures) == 0 {
		t.Measures = appendNew(slices.Clone(t.Measures), stepMeasures(c.groups(), used)...)
	}
	t.Figures = slices.DeleteFunc(names, func(name string) bool { return !used[name] })
	return t
}

// stepMeasures has what is shown unasked of the first group that is training or a trace.
func stepMeasures(groups []string, used map[string]bool) (measures []string) {
	for _, group := range groups {
		for _, name := range []string{"step_time_ns", "tokens_per_s", "exposed_communication_ns"} {
			if used[group+"."+name] {
				measures = append(measures, group+"."+name)
			}
		}
		if measures != nil {
			break
		}
	}
	return measures
}

func (s *Store) mergePoint(p *Point, names []string) PointTable {
	c := s.Campaign
	table := PointTable{Label: p.Label(), Values: make([]string, len(c.Axes)), Verdicts: []results.Verdict{}}
	for _, setting := range p.Settings {
		if setting.Hidden {
			continue
		}
		table.Values[slices.IndexFunc(c.Axes, func(a Axis) bool { return a.Key == setting.Key })] = setting.Label
	}
	// Both are indexed by scheme and seed, and are nil where a run has no figures.
	summaries := map[string][]*results.Summary{}
	figures := map[string][]map[string]*float64{}
	applies, countsTrims := map[string]bool{}, false
	for _, scheme := range c.Schemes {
		rows := make([]RunRow, len(c.Seeds))
		summaries[scheme], figures[scheme] = make([]*results.Summary, len(rows)), make([]map[string]*float64, len(rows))
		for i, seed := range c.Seeds {
			result := s.Get(Run{Point: p, Scheme: scheme, Seed: seed})
			if rows[i] = p.row(seed, result).withChaos(result); rows[i].Status == StatusOK || rows[i].Status == StatusIncomplete {
				summaries[scheme][i], figures[scheme][i] = result.Summary, Figures(result.Summary)
				countsTrims = countsTrims || result.Summary.CountsTrims()
			}
			for name := range figures[scheme][i] {
				applies[name] = true
			}
		}
		table.Schemes = append(table.Schemes, SchemeTable{scheme, rows, map[string]Figure{}})
	}
	applies["trims"] = countsTrims
	for _, name := range names {
		if !applies[name] && !slices.Contains(c.Measures, name) {
			continue
		}
		baseline := column(figures[c.Baseline], name)
		for _, scheme := range table.Schemes {
			values := column(figures[scheme.Scheme], name)
			figure := Figure{Values: values, Sample: stats.Describe(values)}
			figure.Mean.Confine(boundsOf(name))
			if scheme.Scheme != c.Baseline {
				figure.Versus = new(stats.Compare(values, baseline))
			}
			scheme.Figures[name] = figure
		}
	}
	for _, e := range p.expectations {
		table.Verdicts = append(table.Verdicts, judge(e, c.Seeds, summaries))
	}
	return table
}

// rank orders the schemes by a figure's mean, the best first. Equal means share a rank.
func rank(schemes []SchemeTable, name string, higherIsBetter bool) {
	var means []float64
	for _, scheme := range schemes {
		if f := scheme.Figures[name]; f.Missing == 0 {
			means = append(means, f.Mean.Value)
		}
	}
	slices.Sort(means)
	if higherIsBetter {
		slices.Reverse(means)
	}
	for _, scheme := range schemes {
		if f := scheme.Figures[name]; f.Missing == 0 {
			f.Rank = 1 + slices.Index(means, f.Mean.Value)
			scheme.Figures[name] = f
		}
	}
}

func column(runs []map[string]*float64, name string) []*float64 {
	values := make([]*float64, len(runs))
	for i, figures := range runs {
		values[i] = figures[name]
	}
	return values
}

func (p *Point) row(seed uint64, result *Result) RunRow {
	switch {
	case result == nil:
		return RunRow{Seed: seed, Status: StatusNotRun}
	case result.Summary == nil:
		return RunRow{Seed: seed, Status: StatusError, Detail: result.Error}
	}
	s := result.Summary
	row := RunRow{Seed: seed, Status: StatusOK}
	_, row.texts = texts(s)
	if f := s.FastForward; f != nil {
		row.SkippedBytesShare, row.Hindrance = &f.SkippedBytesShare, f.Hindrance
	}
	if result.Chaos == nil {
		for _, impact := range s.Faults {
			row.Faults = append(row.Faults, impact.Fault)
		}
	}
	var failed, unfinished int64
	unended := false
	for name, group := range s.Groups {
		if !slices.ContainsFunc(p.expectations, func(e expect.Expectation) bool { return e.CountsFlowsOf(s.Scheme, name) }) {
			failed, unfinished = failed+group.FlowsFailed, unfinished+group.FlowsUnfinished
			unended = unended || s.Unended(name)
		}
	}
	if !s.Valid {
		row.Status, row.Detail = StatusInvalid, s.InvalidReason
	} else if failed+unfinished > 0 || unended {
		row.Status, row.Detail = StatusIncomplete, fmt.Sprintf("flows failed: %d, unfinished: %d", failed, unfinished)
	}
	return row
}

// judge holds an expectation to every seed. A seed without figures cannot pass it.
func judge(e expect.Expectation, seeds []uint64, summaries map[string][]*results.Summary) results.Verdict {
	for _, scheme := range e.Schemes() {
		if summaries[scheme] == nil {
			return results.Verdict{Expectation: e.Text, Outcome: results.Skipped, Detail: scheme + " was not run"}
		}
	}
	failed, first := 0, ""
	for i, seed := range seeds {
		verdict := e.Evaluate(func(scheme string) *results.Summary { return summaries[scheme][i] })
		if verdict.Outcome == results.Skipped {
			verdict.Detail = "a run has no valid figures"
		}
		if verdict.Outcome != results.Passed {
			failed++
			if failed == 1 {
				first = fmt.Sprintf("seed %d: %s", seed, verdict.Detail)
			}
		}
	}
	if failed > 0 {
		return results.Verdict{Expectation: e.Text, Outcome: results.Failed, Detail: fmt.Sprintf("on %d of %d seeds; %s", failed, len(seeds), first)}
	}
	return results.Verdict{Expectation: e.Text, Outcome: results.Passed, Detail: fmt.Sprintf("on %d of %[1]d seeds", len(seeds))}
}

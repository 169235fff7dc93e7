package main

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/sizing"
)

// Settings has each scheme's one setting, and the buffer that it needs.
func (a *answer) Settings() string {
	rows := [][]string{{"Scheme", "Setting for one site", "Buffer", "Two sites"}}
	for _, scheme := range a.oneSite.Schemes {
		setting := "unchanged"
		if chosen := a.oneSite.settings[scheme]; len(chosen) > 0 {
			setting = code(strings.Join(chosen, " "))
		}
		rows = append(rows, []string{code(scheme), setting, a.oneSite.need(scheme), a.twoSites.need(scheme)})
	}
	return markdown(rows)
}

// need is the most that a scheme needs in any case that was sized.
func (c *comparison) need(scheme string) string {
	need := c.needs[slices.IndexFunc(c.needs, func(n sizing.Need) bool { return n.Scheme == scheme && n.SetsNeed })]
	return strings.Replace(need.Text(), string(sizing.AtMost)+" ", "≤", 1)
}

// Failures has what each failure costs against its twin, and how far the repeated searches end apart.
func (a *answer) Failures() string {
	failures := slices.DeleteFunc(slices.Clone(a.oneSite.cases()), func(name string) bool { return !a.oneSite.hasFaults(name) })
	rows := [][]string{slices.Concat([]string{"Scheme"}, each(failures, capital), []string{"Searches differ"})}
	for _, scheme := range a.oneSite.Schemes {
		row := []string{code(scheme)}
		for _, name := range failures {
			row = append(row, micros(a.oneSite.mean(name, scheme, "fault_cost_ns")))
		}
		rows = append(rows, append(row, fmt.Sprintf("%.1f%%", 100*(a.repeats.overallSpread(scheme)-1))))
	}
	return markdown(rows)
}

// WidestSpread says how far the repeated searches end apart on a single failure.
func (a *answer) WidestSpread() string {
	widest, where := 0.0, ""
	for _, name := range a.repeats.cases() {
		for _, scheme := range a.repeats.Schemes {
			if spread := a.repeats.spread(name, scheme); spread > widest {
				widest, where = spread, code(scheme)+", "+name
			}
		}
	}
	return fmt.Sprintf("%s (%s)", percent(widest), where)
}

// Scale has the first scheme's time in the larger cases, and the others' as multiples of it.
func (a *answer) Scale() string {
	schemes := a.largest.Schemes
	rows := [][]string{append([]string{"Case"}, each(schemes, code)...)}
	for _, o := range []*outcome{a.largest, a.models} {
		for _, name := range o.cases() {
			row := []string{capital(name), micros(o.mean(name, schemes[0], jobTime)) + " µs"}
			if o.Approximate {
				row[0] += " (`--fast`)"
			}
			for _, scheme := range schemes[1:] {
				row = append(row, times(o.ratio(name, pair{scheme, schemes[0]}).Value))
			}
			rows = append(rows, row)
		}
	}
	return markdown(rows)
}

// FastError says by how much the exact runs differ from the fast ones.
func (a *answer) FastError() string {
	worst := 1.0
	for _, name := range a.exact.cases() {
		for _, scheme := range a.exact.Schemes {
			worst = max(worst, factor(a.models.mean(name, scheme, jobTime)/a.exact.mean(name, scheme, jobTime)))
		}
	}
	return fmt.Sprintf("Exact runs of %s differ from those by at most %.3f%%.", and(each(a.exact.Schemes, code)), 100*(worst-1))
}

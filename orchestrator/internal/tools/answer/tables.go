package main

import (
	"fmt"
	"slices"
	"strings"
)

// mean is a scheme's figure with its interval. A mean over only the seeds that
// finished would flatter the scheme, so it is not given.
func (c contest) mean(scheme, figure string, withInterval bool) string {
	s, scale := c.sample(scheme, figure), measureOf(figure).scale
	if s.Missing > 0 {
		return fmt.Sprintf("no figure on %d of %d seeds", s.Missing, s.N+s.Missing)
	}
	places := decimals(s.Mean.Value / scale)
	text := number(s.Mean.Value/scale, places)
	if withInterval && s.Mean.High != nil {
		text += " ± " + number((*s.Mean.High-s.Mean.Value)/scale, places)
	}
	return text
}

// interval is the ratio with its interval, and a dagger if it is fragile.
func (d duel) interval(comparisons int) string {
	if d.ratio == nil {
		return "no ratio"
	}
	text := fmt.Sprintf("%.2f (%.2f–%.2f)", d.ratio.Value, *d.ratio.Low, *d.ratio.High)
	if d.fragile(comparisons) {
		text += "†"
	}
	return text
}

// Table has a row for each case, and under each rival's mean its duel.
func (all findings) Table() string {
	rows := [][]string{slices.Concat([]string{"Case"}, each(schemes, code), []string{"Against the best"})}
	for _, f := range all {
		c := f.tuned
		row := []string{f.title + "<br>" + measureOf(c.objective).label()}
		for _, scheme := range subjects {
			row = append(row, c.mean(scheme, c.objective, true))
		}
		for _, d := range c.duels(c.objective) {
			row = append(row, fmt.Sprintf("%s<br>%s %s", c.mean(d.rival, c.objective, true), d.interval(all.Comparisons()), d.outcome))
		}
		rows = append(rows, append(row, "**"+c.hardest().outcome.String()+"**"))
	}
	return markdown(rows)
}

// UntunedTable is the same for the presets.
func (all findings) UntunedTable() string { return all.untuned().Table() }

// CompanionTable has the figures that no scheme was tuned for.
func (all findings) CompanionTable() string {
	rows := [][]string{slices.Concat([]string{"Case", "Figure"}, each(schemes, code), []string{"GSE loses to"})}
	for _, f := range all {
		title := f.title
		for _, figure := range f.measures[1:] {
			row := []string{title, measureOf(figure).label()}
			for _, scheme := range schemes {
				row = append(row, fmt.Sprintf("%s (%s)", f.tuned.mean(scheme, figure, false), f.untuned.mean(scheme, figure, false)))
			}
			beaten := each(only(loss, f.tuned.duels(figure)), func(d duel) string { return code(d.rival) })
			rows, title = append(rows, append(row, strings.Join(beaten, ", "))), ""
		}
	}
	return markdown(rows)
}

func only(o outcome, duels []duel) []duel {
	return slices.DeleteFunc(duels, func(d duel) bool { return d.outcome != o })
}

// CaseTable has each case as its lab says it.
func (all findings) CaseTable() string {
	rows := [][]string{{"Case", "Campaign", "Traffic and faults"}}
	for _, f := range all {
		var entries []string
		for _, entry := range slices.Concat(f.lab.Child("traffic").Items(), f.lab.Child("faults").Items()) {
			entries = append(entries, code(strings.Trim(entry.YAML(), "{}")))
		}
		rows = append(rows, []string{f.title, code(f.campaign), strings.Join(entries, "<br>")})
	}
	return markdown(rows)
}

// SettingsTable has what the tuning chose.
func (all findings) SettingsTable() string {
	rows := [][]string{{"Case", "Scheme", "Settings"}}
	for _, f := range all {
		title := f.title
		for _, scheme := range schemes {
			settings := "unchanged"
			if chosen := f.settings[scheme]; len(chosen) > 0 {
				settings = code(strings.Join(chosen, " "))
			}
			rows, title = append(rows, []string{title, code(scheme), settings}), ""
		}
	}
	return markdown(rows)
}

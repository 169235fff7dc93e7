package campaignreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"gselab/dashboards"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/orchestrator/internal/view/report"
)

const method = "Each figure is the mean over the seeds, with its 95%% interval. Beside it is its ratio to %s, paired by seed, " +
	"in bold where the interval leaves out 1. Each point is judged on its own, so one in twenty equal pairs will seem to differ."

// duel is two schemes at one point, the greater figure over the lesser.
type duel struct {
	stats.Comparison
	point string
}

// findings sets the first scheme against each of the others, on the first measure, over all searches of a tuning.
func findings(t *campaign.Tables) (all []dashboards.Finding) {
	if len(t.Schemes) == 1 {
		return []dashboards.Finding{{Verdicts: []string{"Only one scheme was run"}}}
	}
	for other := 1; other < len(t.Schemes); other++ {
		all = append(all, finding(t, other))
	}
	return all
}

func finding(t *campaign.Tables, other int) dashboards.Finding {
	measure, names := t.Measures[0], [2]string{t.Schemes[0], t.Schemes[other]}
	higherWins := t.HigherIsBetter(measure)
	var wins [2][]duel
	undecided := map[string][]string{}
	points := t.BySearch()
	for _, point := range points {
		first, second := point.Values(0, measure), point.Values(other, measure)
		words := wordsAlong(t.SweptAxes(), point[0])
		switch c := stats.CompareSearches(first, second); c.Verdict {
		case stats.Higher, stats.Lower:
			winner := 1
			if (c.Verdict == stats.Higher) == higherWins {
				winner = 0
			}
			if c.Verdict == stats.Lower {
				c = stats.CompareSearches(second, first)
			}
			wins[winner] = append(wins[winner], duel{c, words})
		default:
			undecided[c.Verdict] = append(undecided[c.Verdict], words)
		}
	}

	var verdicts, details []string
	for side, duels := range wins {
		if duels != nil {
			brief, extremes := margins(duels, unitOf(measure))
			verdicts = append(verdicts, names[side]+" wins"+share(len(duels), len(points))+", by "+brief)
			for _, extreme := range extremes {
				details = append(details, names[side]+"'s "+extreme+".")
			}
		}
	}
	for _, verdict := range []string{stats.NoDifference, stats.Incomplete, stats.OneSeed} {
		labels := undecided[verdict]
		if labels == nil {
			continue
		}
		sentence := strings.ToUpper(verdict[:1]) + verdict[1:]
		where := share(len(labels), len(points))
		if verdict == stats.NoDifference {
			where = strings.Replace(where, "every", "any", 1)
		}
		verdicts = append(verdicts, sentence+where)
		if len(labels) < len(points) {
			details = append(details, sentence+at(someOf(labels, 2, "; "))+".")
		}
	}
	return dashboards.Finding{Scheme: other, Verdicts: verdicts, Details: details}
}

func share(some, all int) string {
	switch {
	case all == 1:
		return ""
	case some == all:
		return " at every point"
	}
	return fmt.Sprintf(" at %d of %s", some, english.Plural(all, "point", ""))
}

// margins gives the narrowest and the widest of a scheme's wins: as ratios, or as differences if a figure is zero.
func margins(duels []duel, unit string) (brief string, extremes []string) {
	margin := func(d duel) *stats.Estimate { return d.Difference }
	if !slices.ContainsFunc(duels, func(d duel) bool { return d.Ratio == nil }) {
		margin, unit = func(d duel) *stats.Estimate { return d.Ratio }, "×"
	}
	slices.SortStableFunc(duels, func(a, b duel) int { return cmp.Compare(margin(a).Value, margin(b).Value) })
	describe := func(d duel) string { return withInterval(margin(d), unit) + at(d.point) }
	if len(duels) == 1 {
		return quantity(margin(duels[0]).Value, unit), []string{"lead: " + describe(duels[0])}
	}
	least, most := duels[0], duels[len(duels)-1]
	brief = span(margin(least).Value, margin(most).Value, unit)
	return brief, []string{"widest lead: " + describe(most), "narrowest lead: " + describe(least)}
}

func span(least, most float64, unit string) string {
	return strings.Join(slices.Compact([]string{quantity(least, unit), quantity(most, unit)}), " to ")
}

// quantity keeps a ratio near 1 from being rounded to 1.
func quantity(value float64, unit string) string {
	switch gap := math.Abs(value - 1); {
	case unit == "×" && gap > 0 && gap < 0.001:
		return fmt.Sprintf("%.5f×", value)
	case unit == "×" && gap < 0.1:
		return fmt.Sprintf("%.3f×", value)
	}
	return report.Quantity(value, unit)
}

func interval(e *stats.Estimate, unit string) string {
	switch {
	case e.Low == nil || e.High == nil:
		return "one seed"
	case *e.Low == *e.High:
		return "every seed"
	}
	return quantity(*e.Low, unit) + " to " + quantity(*e.High, unit)
}

func withInterval(e *stats.Estimate, unit string) string {
	return fmt.Sprintf("%s (%s)", quantity(e.Value, unit), interval(e, unit))
}

func rows(t *campaign.Tables) (all []dashboards.PointRow) {
	unit := unitOf(t.Measures[0])
	for _, point := range t.Points {
		row := dashboards.PointRow{Label: cmp.Or(capitalised(pointWords(t, point)), "The only point")}
		for _, scheme := range point.Schemes {
			figure := scheme.Figures[t.Measures[0]]
			cell := dashboards.PointCell{Mean: "no figure", Ratio: seedsNote(figure)}
			if figure.Mean != nil {
				cell.Mean, cell.Interval = quantity(figure.Mean.Value, unit), interval(figure.Mean, unit)
			}
			if versus := figure.Versus; versus != nil && versus.Ratio != nil {
				cell.Ratio = withInterval(versus.Ratio, "×")
				cell.Significant = versus.Verdict == stats.Lower || versus.Verdict == stats.Higher
			}
			row.Cells = append(row.Cells, cell)
		}
		all = append(all, row)
	}
	return all
}

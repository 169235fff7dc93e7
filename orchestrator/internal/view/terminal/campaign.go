package terminal

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/orchestrator/internal/view/approximate"
	"gselab/switchd/config/spelling"
)

// The terminal gets the beginning, and the files all.
const (
	pointsShown   = 24
	measuresShown = 3
	failuresShown = 8
	// With more schemes than this, they are listed in order of rank.
	mostUnranked = 5
)

// PrintCampaign prints the first measures at the first points, and the verdicts.
func PrintCampaign(w io.Writer, t *campaign.Tables) {
	extentText := CampaignExtent(len(t.Points), len(t.Schemes), len(t.Seeds))
	fmt.Fprintf(w, "%s: %s; engine %s\n", spelling.Printable(t.Name), extentText, t.Engine)
	if t.Approximate {
		fmt.Fprintf(w, "\n%s\n  %s\n", approximateHeading, strings.Join(approximate.OfCampaign(t), "\n  "))
	}
	printSections(w, t, true)
	if t.Searches > 1 {
		fmt.Fprintf(w, "%s has each search by itself\n", campaign.SummaryFile)
	} else {
		printPoints(w, t)
	}
	printSections(w, t, false)
	printCampaignVerdicts(w, t)
}

func printSections(w io.Writer, t *campaign.Tables, leading bool) {
	for _, section := range t.Sections {
		if section.Leads == leading && !section.ReportOnly {
			PrintSection(w, section)
		}
	}
}

func printPoints(w io.Writer, t *campaign.Tables) {
	printFaultCosts(w, t)
	for _, measure := range t.Measures[:min(len(t.Measures), measuresShown)] {
		printMeasure(w, t, measure)
	}
	if left := len(t.Points) - pointsShown; left > 0 {
		fmt.Fprintf(w, "%s has %d more points\n", campaign.SummaryFile, left)
	}
}

func printMeasure(w io.Writer, t *campaign.Tables, measure string) {
	var means []float64
	for _, point := range t.Points[:min(len(t.Points), pointsShown)] {
		for _, scheme := range point.Schemes {
			if mean := scheme.Figures[measure].Mean; mean != nil {
				means = append(means, mean.Value)
			}
		}
	}
	title, scale := chooseUnit(measure, means)
	fmt.Fprintf(w, "\n%s: mean ± 95%% interval\n", title)
	header := axisKeys(t)
	ranked := len(t.Schemes) > mostUnranked
	if ranked {
		header = append(header, "rank")
	}
	header = append(header, "scheme", "mean")
	if len(t.Schemes) > 1 {
		header = append(header, "against "+t.Baseline)
	}
	rows := [][]string{header}
	for _, point := range t.Points[:min(len(t.Points), pointsShown)] {
		values, schemes := axisValues(&point), point.Schemes
		if ranked {
			values, schemes = append(values, ""), byRank(schemes, measure)
		}
		for _, scheme := range schemes {
			f := scheme.Figures[measure]
			if ranked {
				values[len(values)-1] = f.RankText()
			}
			rows = append(rows, slices.Concat(values, []string{scheme.Scheme, meanText(f.Sample, scale), versusText(f.Versus)}))
			clear(values)
		}
	}
	printColumns(w, rows)
}

func axisKeys(t *campaign.Tables) (keys []string) {
	for _, axis := range t.Axes {
		keys = append(keys, spelling.Printable(axis.Key))
	}
	return keys
}

func axisValues(point *campaign.PointTable) (values []string) {
	for _, value := range point.Values {
		values = append(values, fmt.Sprintf("%.48s", spelling.Printable(value)))
	}
	return values
}

func printColumns(w io.Writer, rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

// chooseUnit returns the title of a figure, with a unit that suits its values, and the factor that gives that unit.
func chooseUnit(figure string, values []float64) (title string, scale float64) {
	name, unit := campaign.SplitUnit(figure)
	switch unit {
	case "":
		return name, 1
	case "ns":
		if len(values) > 0 && slices.Min(values) >= longTimeNs {
			return name + " (ms)", 1e-6
		}
		return name + " (µs)", 1e-3
	case "B":
		scale = 1
		for _, larger := range []string{"KB", "MB", "GB", "TB"} {
			if slices.ContainsFunc(values, func(value float64) bool { return value*scale >= 1000 }) {
				unit, scale = larger, scale/1000
			}
		}
		return name + " (" + unit + ")", scale
	}
	return name + " (" + unit + ")", 1
}

func byRank(schemes []campaign.SchemeTable, measure string) []campaign.SchemeTable {
	place := func(s campaign.SchemeTable) int { return cmp.Or(s.Figures[measure].Rank, len(schemes)+1) }
	return slices.SortedStableFunc(slices.Values(schemes), func(a, b campaign.SchemeTable) int { return place(a) - place(b) })
}

func meanText(s stats.Sample, scale float64) string {
	text := missingFigure
	if s.Mean != nil {
		text = estimateText(s.Mean, scale)
	}
	if s.Missing > 0 {
		text += fmt.Sprintf(" (%d of %d missing)", s.Missing, s.N+s.Missing)
	}
	return text
}

// estimateText spells out an interval that was cut at a bound, such as zero, since ± would lead past it.
func estimateText(e *stats.Estimate, scale float64) string {
	places := decimalsFor(e.Value * scale)
	text := func(value float64) string { return strconv.FormatFloat(value*scale, 'f', places, 64) }
	if e.High == nil {
		return text(e.Value)
	}
	const rounding = 1e-8
	if above, below := *e.High-e.Value, e.Value-*e.Low; math.Abs(above-below) > rounding*max(*e.High, -*e.Low) {
		return fmt.Sprintf("%s (%s to %s)", text(e.Value), text(*e.Low), text(*e.High))
	}
	return text(e.Value) + " ± " + text(*e.High-e.Value)
}

// decimalsFor gives a value at least four significant digits.
func decimalsFor(value float64) int {
	if value == 0 {
		return 0
	}
	return max(0, 3-int(math.Floor(math.Log10(math.Abs(value)))))
}

func versusText(c *stats.Comparison) string {
	switch {
	case c == nil:
		return ""
	case c.Ratio == nil:
		return c.Verdict
	case c.Ratio.Low == nil:
		return fmt.Sprintf("%.3f×, %s", c.Ratio.Value, c.Verdict)
	}
	return fmt.Sprintf("%.3f× (%.3f to %.3f), %s", c.Ratio.Value, *c.Ratio.Low, *c.Ratio.High, c.Verdict)
}

func printCampaignVerdicts(w io.Writer, t *campaign.Tables) {
	var failures []string
	outcomes := map[string]int{}
	for _, point := range t.Points {
		at := strings.TrimPrefix(point.Label+": ", ": ")
		for _, verdict := range point.Verdicts {
			outcomes[verdict.Outcome]++
			if verdict.Outcome == results.Failed {
				failures = append(failures, fmt.Sprintf("%s%s failed %s", at, verdict.Expectation, verdict.Detail))
			}
		}
		for _, scheme := range point.Schemes {
			if i := slices.IndexFunc(scheme.Runs, func(r campaign.RunRow) bool { return r.Status != campaign.StatusOK }); i >= 0 {
				run := scheme.Runs[i]
				failure := fmt.Sprintf("%s%s, seed %d: %s: %s", at, scheme.Scheme, run.Seed, run.Status, run.Detail)
				failures = append(failures, strings.TrimSuffix(failure, ": "))
			}
		}
	}
	if len(outcomes)+len(failures) > 0 {
		fmt.Fprintln(w)
	}
	if len(outcomes) > 0 {
		fmt.Fprintf(w, "Expectations over all points: %d passed, %d failed, %d skipped\n",
			outcomes[results.Passed], outcomes[results.Failed], outcomes[results.Skipped])
	}
	for _, failure := range failures[:min(len(failures), failuresShown)] {
		fmt.Fprintln(w, spelling.Printable(failure))
	}
	if len(failures) > failuresShown {
		fmt.Fprintf(w, "%s has the other failures\n", campaign.JUnitFile)
	}
}

// CampaignExtent counts the runs of a campaign.
func CampaignExtent(points, schemes, seeds int) string {
	return fmt.Sprintf("%s × %s × %s = %s", spelling.Count(points, "point"), spelling.Count(schemes, "scheme"),
		spelling.Count(seeds, "seed"), spelling.Count(points*schemes*seeds, "run"))
}

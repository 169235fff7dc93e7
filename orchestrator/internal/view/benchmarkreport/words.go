package benchmarkreport

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"gselab/orchestrator/internal/study/benchmark"
	"gselab/switchd/config/spelling"
)

const missingFigure = "–"

// mostExcluded leaves the rest of a test's excluded trials to the JSON file.
const mostExcluded = 5

// numberText gives four significant digits, which show the distance of a ratio from 1.
func numberText(value float64) string {
	switch size := math.Abs(value); {
	case size < 1e-9:
		return "0"
	case size >= 1000:
		return wholeText(value)
	default:
		return strconv.FormatFloat(value, 'f', 3-int(math.Floor(math.Log10(spelling.Significant(size, 4)))), 64)
	}
}

func wholeText(value float64) string { return humanize.Comma(int64(math.Round(value))) }

func percentText(percent float64) string {
	if math.Abs(percent) < 0.005 {
		return "0.00" // and not -0.00
	}
	return strconv.FormatFloat(percent, 'f', 2, 64)
}

// formatOf returns how a column's numbers are written.
func formatOf(t *benchmark.Table, column int) func(float64) string {
	hasFraction := func(row []any) bool {
		value, isNumber := row[column].(float64)
		return isNumber && value != math.Trunc(value)
	}
	switch {
	case strings.Contains(t.Columns[column], "%"):
		return percentText
	case slices.ContainsFunc(t.Rows, hasFraction):
		return numberText
	}
	return wholeText
}

// cellsOf returns the columns' titles, and then the rows. It says which columns are of numbers.
func cellsOf(t *benchmark.Table) (cells [][]string, numeric []bool) {
	cells, numeric = make([][]string, 1+len(t.Rows)), make([]bool, len(t.Columns))
	for column, title := range t.Columns {
		cells[0] = append(cells[0], spelling.Printable(title))
		format := formatOf(t, column)
		for i, row := range t.Rows {
			text := missingFigure
			switch value := row[column].(type) {
			case string:
				text = spelling.Printable(value)
			case float64:
				text, numeric[column] = format(value), true
			}
			cells[1+i] = append(cells[1+i], text)
		}
	}
	return cells, numeric
}

func heading(r *benchmark.Report) string {
	return fmt.Sprintf("The tests are those of %s, %q (%s). They ran in virtual time with gselab %s, so the figures are a model's. "+
		"A figure is the mean of %s from seed %d on, and CV is its coefficient of variation over them. %s marks one that a trial lacks. "+
		"The draft's plots are not drawn.",
		r.Draft, benchmark.DraftTitle, benchmark.DraftCredit, r.Version, spelling.Count(len(r.Seeds), "trial"), r.Seeds[0], missingFigure)
}

// remarks are what stands beside a test's tables.
func remarks(t *benchmark.Test) (lines []string) {
	if t.Approximate {
		lines = append(lines, "APPROXIMATE: these runs were fast-forwarded.")
	}
	lines = append(lines, t.Notes...)
	for _, d := range t.Deviations {
		lines = append(lines, fmt.Sprintf("Here: %s. Draft: %s.", d.Here, d.Draft))
	}
	lines = append(lines, fmt.Sprintf("Trials: %d attempted, %d excluded.", t.Trials, len(t.Excluded)))
	for _, e := range t.Excluded[:min(len(t.Excluded), mostExcluded)] {
		lines = append(lines, fmt.Sprintf("Excluded run %s of %s: %s.", e.Run, e.Campaign, e.Reason))
	}
	if more := len(t.Excluded) - mostExcluded; more > 0 {
		lines = append(lines, fmt.Sprintf("%s has %d more.", JSONFile, more))
	}
	return lines
}

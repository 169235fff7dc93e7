package sensitivity

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/stored"
	"gselab/orchestrator/internal/study/campaign"
)

// FindingsFile has a row for each point and verdict.
const FindingsFile = "sensitivity.csv"

var findingColumns = []string{
	"point", "label", "verdict", "figure", "outcome", "ratio", "draws", "held", "share", "ratio_min", "ratio_max",
	"turns_key", "turns_side", "turns_at", "turns_to", "turns_factor", "holds_at", "explained",
	"all_seeds_outcome", "all_seeds_ratio", "remarks", "outcomes", "ratios",
}

// noRatio stands in the column ratios for a draw that has none.
const noRatio = "none"

// Finding is how one verdict fares at one point.
type Finding struct {
	Point int
	Label string
	// Verdict is "SCHEME / SCHEME", or an expectation. Figure is empty for the second.
	Verdict, Figure string
	// Judgement is on the seeds of the draws with nothing varied, and AllSeeds likewise on all of the campaign's.
	Judgement
	AllSeeds Judgement
	// Draws begins with draw 1. Held counts those that have the verdict's Outcome.
	Draws []Judgement
	Held  int
	// Turn has no Key if none was found.
	Turn Turn
	// Remarks say in words what else to know of it, such as why it has no Turn.
	Remarks     []string
	Approximate bool
}

// Share is that of the draws in which the verdict holds.
func (f Finding) Share() float64 { return float64(f.Held) / float64(len(f.Draws)) }

// RatioRange returns the least and the most ratio of the draws that have one, or NaN.
func (f Finding) RatioRange() (least, most float64) {
	var ratios []float64
	for _, j := range f.Draws {
		if !math.IsNaN(j.Ratio) {
			ratios = append(ratios, j.Ratio)
		}
	}
	if ratios == nil {
		return math.NaN(), math.NaN()
	}
	return slices.Min(ratios), slices.Max(ratios)
}

func findingRows(findings []Finding) [][]string {
	rows := [][]string{findingColumns}
	for _, f := range findings {
		var outcomes, ratios []string
		for _, j := range f.Draws {
			ratio := noRatio
			if !math.IsNaN(j.Ratio) {
				ratio = formatNumber(j.Ratio)
			}
			outcomes, ratios = append(outcomes, j.Outcome), append(ratios, ratio)
		}
		least, most := f.RatioRange()
		t, explained := f.Turn, ""
		if t.Key != "" {
			explained = strconv.Itoa(t.Explains)
		}
		rows = append(rows, []string{
			strconv.Itoa(f.Point), campaign.TextCell(f.Label), campaign.TextCell(f.Verdict), campaign.TextCell(f.Figure),
			f.Outcome, numberCell(f.Ratio), strconv.Itoa(len(f.Draws)), strconv.Itoa(f.Held), numberCell(f.Share()),
			numberCell(least), numberCell(most), campaign.TextCell(t.Key), t.Side,
			campaign.TextCell(t.At), t.To, campaign.TextCell(t.Factor), campaign.TextCell(t.Holds), explained,
			f.AllSeeds.Outcome, numberCell(f.AllSeeds.Ratio), campaign.TextCell(strings.Join(f.Remarks, "; ")),
			strings.Join(outcomes, " "), strings.Join(ratios, " "),
		})
	}
	return rows
}

func numberCell(number float64) string {
	if math.IsNaN(number) {
		return ""
	}
	return formatNumber(number)
}

// ReadFindings reads sensitivity.csv from a campaign's folder.
func ReadFindings(dir string) (findings []Finding, err error) {
	columns := append(slices.Clip(findingColumns), results.ApproximateColumn)
	err = stored.ReadGrownCSV(filepath.Join(dir, FindingsFile), columns, len(findingColumns), func(cells []string) error {
		row := findingRow{cells: map[string]string{}}
		for i, column := range columns {
			row.cells[column] = strings.TrimPrefix(cells[i], "'")
		}
		findings = append(findings, row.finding())
		return row.err
	})
	if err != nil {
		return nil, err
	}
	return findings, nil
}

// A findingRow keeps a problem with its cells for the end.
type findingRow struct {
	cells map[string]string
	err   error
}

func (r *findingRow) finding() Finding {
	c := r.cells
	f := Finding{
		Point: r.count("point"), Label: c["label"], Verdict: c["verdict"], Figure: c["figure"], Held: r.count("held"),
		Judgement: Judgement{c["outcome"], r.ratio(c["ratio"])}, AllSeeds: Judgement{c["all_seeds_outcome"], r.ratio(c["all_seeds_ratio"])},
		Approximate: c[results.ApproximateColumn] == "true",
	}
	if c["remarks"] != "" {
		f.Remarks = strings.Split(c["remarks"], "; ")
	}
	if c["turns_key"] != "" {
		f.Turn = Turn{c["turns_key"], c["turns_side"], c["turns_at"], c["turns_to"], c["holds_at"], c["turns_factor"], r.count("explained")}
	}
	outcomes, ratios := strings.Fields(c["outcomes"]), strings.Fields(c["ratios"])
	if draws := r.count("draws"); draws == 0 || len(outcomes) != draws || len(ratios) != draws {
		r.err = errors.New("it does not have an outcome and a ratio for each draw")
		return f
	}
	for i, outcome := range outcomes {
		f.Draws = append(f.Draws, Judgement{outcome, r.ratio(ratios[i])})
	}
	return f
}

func (r *findingRow) count(column string) int {
	count, err := strconv.Atoi(r.cells[column])
	if err != nil || count < 0 {
		r.err = fmt.Errorf("%s is not a count", column)
	}
	return count
}

func (r *findingRow) ratio(text string) float64 {
	if text == "" || text == noRatio {
		return math.NaN()
	}
	ratio, err := parseNumber(text)
	if err != nil {
		r.err = errors.New("a ratio is not a number")
	}
	return ratio
}

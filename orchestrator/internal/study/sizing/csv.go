package sizing

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/stored"
	"gselab/orchestrator/internal/study/campaign"
)

// The files that a sizing adds to a campaign's folder.
const (
	NeedsFile  = "sizing.csv"
	ValuesFile = "sizing-values.csv"
)

var (
	needColumns = []string{
		"point", "label", "scheme", "key", "least", "least_number", "bound", "figure", "at_least", "best", "best_at",
		"fails_at", "why", "fails_above", "unsettled", "flat", "sets_need",
	}
	valueColumns = []string{"point", "label", "scheme", "key", "value", "number", "passes", "figure", "mean", "min", "max", "why"}
)

func write(store *campaign.Store, needs []Need, searches []*search) error {
	needRows, valueRows := [][]string{needColumns}, [][]string{valueColumns}
	for i, n := range needs {
		needRows = append(needRows, n.cells())
		for _, t := range searches[i].tried() {
			valueRows = append(valueRows, n.trialCells(t, searches[i].failure(t)))
		}
	}
	return errors.Join(store.WriteCSV(NeedsFile, needRows), store.WriteCSV(ValuesFile, valueRows))
}

func (n *Need) cells() []string {
	least := &n.Least.Number
	if n.Bound == None {
		least = nil
	}
	return []string{
		strconv.Itoa(n.Point), campaign.TextCell(n.Label), n.Scheme, n.Key, n.Least.Text, campaign.NumberCell(least), string(n.Bound),
		n.Figure, campaign.NumberCell(n.AtLeast), campaign.NumberCell(n.Best), n.BestAt, n.FailsAt, campaign.TextCell(n.Why),
		strings.Join(n.FailsAbove, " "), strings.Join(n.Unsettled, " "), strconv.FormatBool(n.Flat), strconv.FormatBool(n.SetsNeed),
	}
}

func (n *Need) trialCells(t *trial, failure string) []string {
	var mean, lowest, highest *float64
	if t.figures != nil {
		mean, lowest, highest = &t.mean, new(slices.Min(t.figures)), new(slices.Max(t.figures))
	}
	return []string{
		strconv.Itoa(n.Point), campaign.TextCell(n.Label), n.Scheme, n.Key, t.Text, campaign.NumberCell(&t.Number),
		strconv.FormatBool(failure == ""), n.Figure, campaign.NumberCell(mean),
		campaign.NumberCell(lowest), campaign.NumberCell(highest), campaign.TextCell(failure),
	}
}

// ReadNeeds reads sizing.csv from a campaign's folder.
func ReadNeeds(dir string) ([]Need, error) {
	var needs []Need
	columns := append(slices.Clip(needColumns), results.ApproximateColumn)
	err := stored.ReadGrownCSV(filepath.Join(dir, NeedsFile), columns, len(needColumns), func(cells []string) error {
		n, err := parseNeed(func(column string) string { return strings.TrimPrefix(cells[slices.Index(columns, column)], "'") })
		needs = append(needs, n)
		return err
	})
	if err != nil {
		return nil, err
	}
	return needs, nil
}

func parseNeed(cell func(column string) string) (n Need, err error) {
	number := func(column string) *float64 {
		if cell(column) == "" {
			return nil
		}
		value, bad := strconv.ParseFloat(cell(column), 64)
		if bad != nil {
			err = fmt.Errorf("%s is not a number", column)
		}
		return &value
	}
	isTrue := func(column string) bool { return strings.EqualFold(cell(column), "true") }
	n = Need{
		Label: cell("label"), Scheme: cell("scheme"), Key: cell("key"), Bound: Bound(cell("bound")), Figure: cell("figure"),
		AtLeast: number("at_least"), Best: number("best"), BestAt: cell("best_at"), FailsAt: cell("fails_at"), Why: cell("why"),
		FailsAbove: strings.Fields(cell("fails_above")), Unsettled: strings.Fields(cell("unsettled")),
		Flat: isTrue("flat"), SetsNeed: isTrue("sets_need"), Approximate: isTrue(results.ApproximateColumn),
	}
	least := number("least_number")
	if least != nil {
		n.Least = Value{cell("least"), *least}
	}
	if err != nil {
		return n, err
	}
	if !slices.Contains([]Bound{Found, AtMost, None}, n.Bound) || (n.Bound == None) != (least == nil) {
		return n, errors.New("bound is unknown, or does not agree with least_number")
	}
	if n.Point, err = strconv.Atoi(cell("point")); err != nil {
		return n, errors.New("point is not a whole number")
	}
	return n, nil
}

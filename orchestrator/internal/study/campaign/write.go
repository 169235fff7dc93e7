package campaign

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/switchd/units"
)

// Write writes runs.csv, summary.csv, junit.xml, campaign.json and any searches.csv, each atomically.
func (s *Store) Write(t *Tables) error {
	if t.Searches > 1 {
		if err := s.WriteCSV(SearchesFile, t.searchRows()); err != nil {
			return err
		}
	}
	for _, file := range []struct {
		name string
		fill func(io.Writer) error
	}{{RunsFile, t.writeRuns}, {SummaryFile, t.writeSummary}, {JUnitFile, t.writeJUnit}, {TablesFile, encodeJSON(t)}} {
		if err := s.WriteFile(file.name, file.fill); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tables) pointColumns() []string {
	columns := []string{"point"}
	for _, axis := range t.Axes {
		name := axis.Key
		// The setting traffic.flows and the figure of a group named traffic must stay apart.
		if slices.Contains(t.Figures, name) {
			name = "sweep." + name
		}
		columns = append(columns, TextCell(name))
	}
	return columns
}

func (t *Tables) pointCells(index int) []string {
	return append([]string{strconv.Itoa(index)}, textCells(t.Points[index].Values)...)
}

func (t *Tables) writeRuns(w io.Writer) error {
	textColumns, noTexts := texts(&results.Summary{})
	columns := slices.Concat(t.pointColumns(), []string{"scheme", "seed", "engine", "status", "detail"}, textColumns, t.Figures)
	listsFaults := t.hasFaults()
	if listsFaults {
		columns = append(columns, "fault_schedule")
	}
	out := csv.NewWriter(w)
	// The writer keeps its first error for the end.
	_ = out.Write(slices.Concat(columns, t.chaosColumns(), []string{"run"},
		t.ifApproximate("skipped_bytes_share", "hindrance", results.ApproximateColumn)))
	for index, point := range t.Points {
		for _, scheme := range point.Schemes {
			for i, run := range scheme.Runs {
				row := append(t.pointCells(index), scheme.Scheme, strconv.FormatUint(run.Seed, 10), t.Engine,
					run.Status, TextCell(run.Detail))
				if run.texts == nil {
					run.texts = noTexts
				}
				row = append(row, textCells(run.texts)...)
				for _, name := range t.Figures {
					var value *float64
					if figure, ok := scheme.Figures[name]; ok {
						value = figure.Values[i]
					}
					row = append(row, NumberCell(value))
				}
				if listsFaults {
					row = append(row, TextCell(describeFaults(run.Faults)))
				}
				_ = out.Write(slices.Concat(row, t.chaosCells(run.Chaos), []string{RunID(index, scheme.Scheme, run.Seed)},
					t.ifApproximate(NumberCell(run.SkippedBytesShare), TextCell(run.Hindrance), "true")))
			}
		}
	}
	out.Flush()
	return out.Error()
}

// ifApproximate returns the cells that end a row of a fast-forwarded campaign, and none for another.
func (t *Tables) ifApproximate(cells ...string) []string {
	if !t.Approximate {
		return nil
	}
	return cells
}

func (t *Tables) hasFaults() bool {
	for _, point := range t.Points {
		for _, scheme := range point.Schemes {
			if slices.ContainsFunc(scheme.Runs, func(run RunRow) bool { return len(run.Faults) > 0 }) {
				return true
			}
		}
	}
	return false
}

// describeFaults gives, for instance, "link-down leaf1-spine0 at 20us for 200us; node-down spine1 at 1ms".
func describeFaults(faults []results.Fault) string {
	labTime := func(ns float64) units.Time { return units.Time(math.Round(ns * float64(units.Nanosecond))) }
	parts := make([]string, len(faults))
	for i, f := range faults {
		parts[i] = fmt.Sprintf("%s %s at %v", f.Kind, f.Target, labTime(f.AtNs))
		if f.UntilNs != nil {
			parts[i] += fmt.Sprintf(" for %v", labTime(*f.UntilNs)-labTime(f.AtNs))
		}
	}
	return strings.Join(parts, "; ")
}

func (t *Tables) writeSummary(w io.Writer) error {
	out := csv.NewWriter(w)
	columns := append(t.pointColumns(), "scheme", "figure", "n", "missing", "mean", "mean_low", "mean_high", "min", "p50", "p95", "max",
		"baseline", "ratio", "ratio_low", "ratio_high", "difference", "difference_low", "difference_high", "verdict", "rank")
	_ = out.Write(append(columns, t.ifApproximate(results.ApproximateColumn)...))
	names := appendNew(slices.Clone(t.Measures), t.Figures...)
	for index, point := range t.Points {
		for _, name := range names {
			for _, scheme := range point.Schemes {
				f, ok := scheme.Figures[name]
				if !ok {
					continue
				}
				baseline, versus := "", stats.Comparison{}
				if f.Versus != nil {
					baseline, versus = t.Baseline, *f.Versus
				}
				_ = out.Write(slices.Concat(
					t.pointCells(index), []string{scheme.Scheme, name, strconv.Itoa(f.N), strconv.Itoa(f.Missing)}, estimateCells(f.Mean),
					[]string{NumberCell(f.Min), NumberCell(f.P50), NumberCell(f.P95), NumberCell(f.Max), baseline},
					estimateCells(versus.Ratio), estimateCells(versus.Difference), []string{versus.Verdict, f.RankText()},
					t.ifApproximate("true")))
			}
		}
	}
	out.Flush()
	return out.Error()
}

func estimateCells(e *stats.Estimate) []string {
	if e == nil {
		return make([]string, 3)
	}
	return []string{NumberCell(&e.Value), NumberCell(e.Low), NumberCell(e.High)}
}

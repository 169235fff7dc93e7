package terminal

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
)

// printSteps prints a row for each scheme of a training or trace group, and one for an ideal network.
func printSteps(w io.Writer, group string, summaries []*results.Summary) {
	first := summaries[0].Groups[group]
	var kinds []string
	if first.HasKinds() {
		kinds = first.KindsSent()
	}
	rows := [][]string{slices.Concat([]string{"scheme", "step time", "over ideal", "tokens/s", "compute", "exposed"}, kinds)}
	var incomplete []string
	for _, summary := range summaries {
		s := summary.Groups[group].StepSummary
		if s.StepTimeNs == nil {
			rows = append(rows, append([]string{summary.Scheme}, slices.Repeat([]string{missingFigure}, len(rows[0])-1)...))
			steps := spelling.Count(s.Steps, "step")
			incomplete = append(incomplete, fmt.Sprintf("%s ended %d of %s", summary.Scheme, s.StepsCompleted, steps))
			continue
		}
		row := []string{
			summary.Scheme, stepTime(*s.StepTimeNs), why.OverIdeal(s), tokens(s.TokensPerSecond), stepTime(*s.ComputeNs),
			stepTime(*s.ExposedCommunicationNs),
		}
		for _, kind := range kinds {
			row = append(row, stepTime(s.ExposedByKindNs[kind]))
		}
		rows = append(rows, row)
	}
	ideal := []string{"ideal network", stepTime(first.IdealStepTimeNs), "", tokens(first.IdealTokensPerSecond)}
	rows = append(rows, append(ideal, make([]string, len(rows[0])-len(ideal))...))
	if first.IdealTokensPerSecond == nil {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 3, 4)
		}
	}
	fmt.Fprintf(w, "%s: %s, %s%s\n", spelling.Printable(group), spelling.Count(first.Steps, "step"), spelling.Count(first.Flows, "flow"),
		describeSent(first.StepSummary))
	printRuled(w, "", rows, func(column int) bool { return column == 0 })
	if len(incomplete) > 0 {
		fmt.Fprintln(w, missingFigure, strings.Join(incomplete, "; "))
	}
}

func stepTime(ns float64) string {
	if ns == 0 {
		return "0"
	}
	return spelling.Scaled(ns, 4, " ", "ns", "µs", "ms", "s")
}

func tokens(perSecond *float64) string {
	if perSecond == nil {
		return ""
	}
	return humanize.Comma(int64(math.Round(*perSecond)))
}

func describeSent(s *results.StepSummary) string {
	var parts []string
	for _, kind := range s.KindsSent() {
		if !s.HasKinds() {
			return "; a step sends " + size(s.BytesByKind[kind])
		}
		parts = append(parts, kind+" "+size(s.BytesByKind[kind]))
	}
	if parts == nil {
		return ""
	}
	return "; a step sends " + strings.Join(parts, ", ")
}

// printRuled prints rows under a heading, which is the first of them, and a rule.
func printRuled(w io.Writer, indent string, rows [][]string, isText func(column int) bool) {
	var blocks [][]string
	for column := range rows[0] {
		var cells []string
		for _, row := range rows {
			cells = append(cells, spelling.Printable(row[column]))
		}
		fill := fillLeft
		if isText(column) {
			fill = fillRight
		}
		lines := block("", [][]string{cells}, fill)[1:]
		if column == len(rows[0])-1 && isText(column) { // a sentence may be much longer than the rest
			lines[1] = strings.Repeat("─", len(cells[0]))
		}
		blocks = append(blocks, lines)
	}
	for _, line := range sideBySide(blocks) {
		fmt.Fprintln(w, indent+line)
	}
}

func printSketchNotes(w io.Writer, groups []string, summary *results.Summary) {
	for _, name := range groups {
		if group := summary.Groups[name]; group.Sketched {
			fmt.Fprintf(w, "%s: %s\n", spelling.Printable(name), strings.Replace(why.SketchNote(&group), "Its", "its", 1))
		}
	}
}

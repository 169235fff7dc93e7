package terminal

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// With more schemes than this, the table leaves out the median to stay narrow.
const fewSchemes = 3

// A table that would be wider than this has its measures one below the other.
const widestTable = 120

// A measure is a block of the table, with a column per scheme.
type measure struct {
	title string
	of    func(results.GroupSummary) *float64
	scale float64
}

// suiting gives a time in milliseconds if even the shortest in the table is long.
func (m measure) suiting(groups []string, summaries []*results.Summary) measure {
	shortest := math.Inf(1)
	for _, s := range summaries {
		for _, group := range groups {
			if value := m.of(s.Groups[group]); value != nil {
				shortest = min(shortest, *value)
			}
		}
	}
	if name, isTime := strings.CutSuffix(m.title, "(µs)"); isTime && shortest >= longTimeNs && !math.IsInf(shortest, 0) {
		m.title, m.scale = name+"(ms)", 1e-6
	}
	return m
}

// printComparison prints the tables of a run: first one for each training or trace group.
func printComparison(w io.Writer, run *results.Run, summaries []*results.Summary) {
	var others []string
	gap := ""
	for _, group := range run.Groups {
		if summaries[0].Groups[group].StepSummary == nil {
			others = append(others, group)
			continue
		}
		fmt.Fprint(w, gap)
		printSteps(w, group, summaries)
		gap = "\n"
	}
	if len(others) > 0 {
		fmt.Fprint(w, gap)
		printJobsAndFlows(w, others, summaries)
	}
	printSketchNotes(w, run.Groups, summaries[0])
}

// printJobsAndFlows prints a table for the groups whose flows are steps of a job, which only its end can judge, and one for the others.
func printJobsAndFlows(w io.Writer, groups []string, summaries []*results.Summary) {
	ofFlows := []measure{
		{"median time (µs)", func(g results.GroupSummary) *float64 { return g.FCTP50Ns }, 1e-3},
		{"p99 time (µs)", func(g results.GroupSummary) *float64 { return g.FCTP99Ns }, 1e-3},
		{"p99 slowdown (×)", func(g results.GroupSummary) *float64 { return g.SlowdownP99 }, 1},
	}
	ofJobs := []measure{
		{"job time (µs)", func(g results.GroupSummary) *float64 { return g.JCTNs }, 1e-3},
		{"busbw (GB/s)", func(g results.GroupSummary) *float64 { return g.BusBW }, 1},
		{"median iteration (µs)", func(g results.GroupSummary) *float64 { return g.IterationP50Ns }, 1e-3},
	}
	var flows, jobs []string
	iterates, hasBandwidth := false, false
	for _, group := range groups {
		if all := summaries[0].Groups[group].Jobs; len(all) == 0 {
			flows = append(flows, group)
		} else {
			jobs = append(jobs, group)
			iterates = iterates || len(all[0].IterationNs) > 1
		}
		for _, s := range summaries {
			hasBandwidth = hasBandwidth || s.Groups[group].BusBW != nil
		}
	}
	if !iterates {
		ofJobs = ofJobs[:2]
	}
	if !hasBandwidth {
		ofJobs = slices.Delete(ofJobs, 1, 2)
	}
	if len(summaries) > fewSchemes {
		ofFlows, ofJobs = ofFlows[1:], ofJobs[:min(2, len(ofJobs))]
	}
	missing := printTable(w, jobs, ofJobs, summaries)
	if len(jobs) > 0 && len(flows) > 0 {
		fmt.Fprintln(w)
	}
	if printTable(w, flows, ofFlows, summaries) || missing {
		fmt.Fprintf(w, "%s falls on a flow that failed or did not finish\n", missingFigure)
	}
}

// printTable prints a row per group, and reports whether a figure is missing.
func printTable(w io.Writer, groups []string, measures []measure, summaries []*results.Summary) (missing bool) {
	if len(groups) == 0 {
		return false
	}
	names, counts := []string{"group"}, []string{"flows"}
	for _, group := range groups {
		names = append(names, spelling.Printable(group))
		counts = append(counts, humanize.Comma(summaries[0].Groups[group].Flows))
	}
	labels := [][]string{block("", [][]string{names}, fillRight), block("", [][]string{counts}, fillLeft)}
	var blocks [][]string
	for _, m := range measures {
		m = m.suiting(groups, summaries)
		var columns [][]string
		for _, s := range summaries {
			column := []string{s.Scheme}
			for _, group := range groups {
				g := s.Groups[group]
				cell := figure(m.of(g), m.scale)
				if m.of(g) == nil && g.FlowsCompleted == g.Flows && len(g.Jobs) > 0 {
					cell = "" // it does not apply
				}
				column = append(column, cell)
				missing = missing || cell == missingFigure && g.Flows > 0
			}
			columns = append(columns, column)
		}
		blocks = append(blocks, block(m.title, columns, fillLeft))
	}
	lines := sideBySide(slices.Concat(labels, blocks))
	if uniseg.StringWidth(lines[0]) > widestTable {
		lines = stacked(labels, blocks)
	}
	fmt.Fprintln(w, strings.Join(lines, "\n"))
	return missing
}

func sideBySide(blocks [][]string) (lines []string) {
	for line := range blocks[0] {
		var cells []string
		for _, b := range blocks {
			cells = append(cells, b[line])
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "   "), " "))
	}
	return lines
}

// stacked makes a table of each block, with the same labels.
func stacked(labels, blocks [][]string) (lines []string) {
	for i := range blocks {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, sideBySide(slices.Concat(labels, blocks[i:i+1]))...)
	}
	return lines
}

// block lays out columns, each headed by its first cell, under one title, as lines of equal width.
func block(title string, columns [][]string, fill func(string, int) string) []string {
	rows := make([]string, len(columns[0]))
	for i, column := range columns {
		width := 0
		for _, cell := range column {
			width = max(width, uniseg.StringWidth(cell))
		}
		if i > 0 {
			width += 2
		}
		for row, cell := range column {
			rows[row] += fill(cell, width)
		}
	}
	width := max(uniseg.StringWidth(title), uniseg.StringWidth(rows[0]))
	lines := slices.Concat([]string{title, rows[0], strings.Repeat("─", width)}, rows[1:])
	for i := range lines {
		lines[i] = fill(lines[i], width)
	}
	return lines
}

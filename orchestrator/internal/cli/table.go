package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"

	"gselab/orchestrator/internal/run/results"
)

const (
	// With more schemes than this, the table leaves out the median to stay narrow.
	fewSchemes = 3
	// missingFigure stands where a flow that did not complete decides the figure.
	missingFigure = "–"
)

// A measure is a block of the table, with a column per scheme.
type measure struct {
	title string
	of    func(results.GroupSummary) *float64
	scale float64
}

// printComparison prints the tables of a run: one for the groups whose flows
// are steps of a job, which only its end can judge, and one for the others.
func printComparison(w io.Writer, run *results.Run, summaries []*results.Summary) {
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
	for _, group := range run.Groups {
		if all := summaries[0].Groups[group].Jobs; len(all) == 0 {
			flows = append(flows, group)
		} else {
			jobs, iterates = append(jobs, group), iterates || len(all[0].IterationNs) > 1
		}
		hasBandwidth = hasBandwidth || slices.ContainsFunc(summaries, func(s *results.Summary) bool { return s.Groups[group].BusBW != nil })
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
		names = append(names, printable(group))
		counts = append(counts, humanize.Comma(summaries[0].Groups[group].Flows))
	}
	blocks := [][]string{block("", [][]string{names}, fillRight), block("", [][]string{counts}, fillLeft)}
	for _, m := range measures {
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
	for line := range blocks[0] {
		var cells []string
		for _, b := range blocks {
			cells = append(cells, b[line])
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "   "), " "))
	}
	return missing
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

// figure gives a scaled value with at least three significant digits.
func figure(value *float64, scale float64) string {
	if value == nil {
		return missingFigure
	}
	switch v := *value * scale; {
	case v < 10:
		return strconv.FormatFloat(v, 'f', 2, 64)
	case v < 100:
		return strconv.FormatFloat(v, 'f', 1, 64)
	default:
		return humanize.Comma(int64(math.Round(v)))
	}
}

// printable keeps a user's text from acting on the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

func count(n int64, singular string) string {
	if n == 1 {
		return "1 " + singular
	}
	if strings.HasSuffix(singular, "ch") {
		singular += "e"
	}
	return humanize.Comma(n) + " " + singular + "s"
}

func size(bytes int64) string { return strings.Replace(humanize.Bytes(uint64(bytes)), "kB", "KB", 1) }

// printFabric prints what each scheme's fabric did.
func printFabric(w io.Writer, summaries []*results.Summary) {
	width := 0
	for _, s := range summaries {
		width = max(width, uniseg.StringWidth(s.Scheme))
	}
	for _, s := range summaries {
		pauses := count(s.PauseFrames, "pause")
		if s.PauseFrames > 0 {
			pauses += fmt.Sprintf(" (%s between switches)", humanize.Comma(s.FabricPauseFrames))
		}
		lines := []string{
			fmt.Sprintf("%s; deepest queue %s, fullest buffer %s", describeEnding(s), size(s.PeakQueueBytes), size(s.PeakBufferBytes)),
			strings.Join([]string{
				count(s.Drops, "drop"), count(s.RetransmittedPackets, "retransmission"), pauses,
				count(s.ECNMarks, "mark"), count(s.CNPs, "CNP"),
			}, ", "),
		}
		if s.ReadyNs != nil {
			lines = append(lines, fmt.Sprintf("GSOS had the fabric ready at %s µs; earlier flows waited", figure(s.ReadyNs, 1e-3)))
		}
		lines = slices.Concat(lines, describeFaults(s), describeStall(s), describeWaits(s))
		if !s.Valid {
			lines = append(lines, "INVALID: "+s.InvalidReason)
		}
		label := s.Scheme
		for _, line := range lines {
			fmt.Fprintf(w, "%s  %s\n", fillRight(label, width), line)
			label = ""
		}
	}
}

func describeEnding(s *results.Summary) string {
	if s.JobTimeNs != nil {
		return fmt.Sprintf("done at %s µs", figure(s.JobTimeNs, 1e-3))
	}
	return fmt.Sprintf("%s completed, %s failed, %s unfinished",
		count(s.FlowsCompleted, "flow"), humanize.Comma(s.FlowsFailed), humanize.Comma(s.FlowsUnfinished))
}

// describeWaits says who waits for whom, with the causes first.
func describeWaits(s *results.Summary) (lines []string) {
	const mostShown = 4
	for _, wait := range s.Waits[:min(len(s.Waits), mostShown)] {
		lines = append(lines, wait.String())
	}
	if more := len(s.Waits) - mostShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %s, listed under waits in %s", count(int64(more), "more host"), results.SummaryFile))
	}
	return lines
}

func printVerdicts(w io.Writer, verdicts []results.Verdict) {
	for _, v := range verdicts {
		outcome := v.Outcome
		if outcome == results.Failed {
			outcome = strings.ToUpper(outcome)
		}
		fmt.Fprintf(w, "%-7s  %s  (%s)\n", outcome, printable(v.Expectation), printable(v.Detail))
	}
}

func fillLeft(text string, width int) string  { return padding(text, width) + text }
func fillRight(text string, width int) string { return text + padding(text, width) }

func padding(text string, width int) string {
	return strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}

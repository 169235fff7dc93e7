package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
)

// splitRow is where one scheme's time went. The time is nil if it has no end.
type splitRow struct {
	scheme     string
	timeNs     *float64
	split      results.Split
	bottleneck string
	ofStep     bool
}

// printSplits prints a row for each scheme, and a column for each state that any has time in.
func printSplits(w io.Writer, subject string, rows []splitRow) {
	names, times, links := []string{"scheme"}, []string{"time"}, []string{"bottleneck"}
	unit, scale := " (µs)", 1e-3
	if slices.ContainsFunc(rows, func(r splitRow) bool { return r.timeNs != nil && *r.timeNs >= longTimeNs }) {
		unit, scale = " (ms)", 1e-6
	}
	for _, r := range rows {
		names, times = append(names, r.scheme), append(times, figure(r.timeNs, scale))
		links = append(links, spelling.Printable(r.bottleneck))
	}
	columns := [][]string{times}
	add := func(label string, of func(results.Split) float64) {
		column := []string{label}
		for _, r := range rows {
			cell := ""
			// Less than this would be printed as 0.00.
			if ns := of(r.split); ns*scale >= 0.005 {
				cell = figure(&ns, scale)
			}
			column = append(column, cell)
		}
		if strings.Join(column, "") != label {
			columns = append(columns, column)
		}
	}
	stateNames, signalling := results.StateNames, "signalling"
	if slices.ContainsFunc(rows, func(r splitRow) bool { return r.ofStep }) {
		stateNames[results.Ideal].Label, signalling = results.LineRateLabel, results.LatencyLabel
	}
	for state, name := range stateNames {
		add(name.Label, func(s results.Split) float64 { return s.List()[state] })
	}
	add("compute", func(s results.Split) float64 { return s.ComputeNs })
	add(signalling, func(s results.Split) float64 { return s.SignallingNs })
	left, middle, right := block("", [][]string{names}, fillRight), block(subject+unit, columns, fillLeft), block("", [][]string{links}, fillRight)
	for i := range left {
		fmt.Fprintln(w, strings.TrimRight("  "+left[i]+"   "+middle[i]+"   "+right[i], " "))
	}
}

func printFlow(w io.Writer, a *why.Answer, id int) {
	var rows []splitRow
	var notes []string
	heading := fmt.Sprintf("flow %d was never posted", id)
	for _, name := range a.Order {
		flows := a.Schemes[name].Flows
		i := slices.IndexFunc(flows, func(f results.FlowWhy) bool { return f.ID == id })
		if i < 0 {
			notes = append(notes, "", name+": never posted")
			continue
		}
		f := &flows[i]
		heading = fmt.Sprintf("flow %d of %s: %s from %s to %s", id, f.Group, size(f.SizeBytes), f.Src, f.Dst)
		row := splitRow{scheme: name, split: results.Split{States: f.States}, bottleneck: f.Cause.Link}
		if f.Status == results.Completed {
			row.timeNs = &f.FCTNs
		}
		rows, notes = append(rows, row), slices.Concat(notes, []string{""}, describeFlow(name, f))
	}
	fmt.Fprintf(w, "\n%s\n", spelling.Printable(heading))
	if len(rows) == 0 {
		return
	}
	fmt.Fprintln(w)
	printSplits(w, "where its time went", rows)
	for _, note := range notes {
		fmt.Fprintln(w, strings.TrimRight("  "+spelling.Printable(note), " "))
	}
}

func describeFlow(scheme string, f *results.FlowWhy) []string {
	cause := "it lost next to nothing"
	if f.Cause.Kind != "" {
		cause = f.Cause.Kind + ". It was " + f.Cause.Text
	} else if f.Cause.Text != "" {
		cause += ", but its ideal is that of " + f.Cause.Text
	}
	if f.Status != results.Completed {
		cause = f.Status + "; " + cause
	}
	lines := []string{scheme + ": " + cause + "."}
	if len(f.Cause.Flows) > 0 {
		lines = append(lines, fmt.Sprintf("  Meanwhile %s → %s carried %s.", f.Cause.From, f.Cause.To, flowNumbers(f.Cause.Flows)))
	}
	for i, h := range f.Hops {
		label := "    "
		if i == 0 || h.Step != f.Hops[i-1].Step {
			label = fmt.Sprintf("  %d.", h.Step+1)
		}
		line := fmt.Sprintf("%s %s → %s", label, h.From, h.To)
		if h.Share < 1 {
			line += ", " + spelling.Percent(h.Share) + " of its packets"
		}
		if h.WaitNs >= 1 {
			line += ", mean wait " + spelling.Duration(h.WaitNs)
		}
		if h.Lost > 0 {
			line += fmt.Sprintf(", %d lost", h.Lost)
		}
		lines = append(lines, line)
		if last := i == len(f.Hops)-1 || f.Hops[i+1].Step != h.Step; last && h.Others > 0 {
			lines = append(lines, "     and "+spelling.Count(h.Others, "more link"))
		}
	}
	return lines
}

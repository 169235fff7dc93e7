package terminal

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"gselab/orchestrator/internal/view/difference"
	"gselab/switchd/config/spelling"
)

// PrintDifference prints what changed between two runs, and why.
func PrintDifference(w io.Writer, c *difference.Comparison) {
	title := "From " + c.Before + " to " + c.After
	if c.Edit != "" {
		title += ": " + c.Edit
	}
	printLines(w, title)
	printSection(w, c.Answer, c.Why, c.Rest)
	for _, caution := range c.Cautions {
		printSection(w, caution.Text)
	}
	settings := [][]string{{"setting", "before", "after"}}
	for _, s := range c.Settings {
		settings = append(settings, []string{s.Key, cmp.Or(s.Before, "none"), cmp.Or(s.After, "none")})
	}
	printGrid(w, settings, 3)
	printSection(w, c.SettingsNote)
	printChangedResults(w, c)
	var turned []string
	for _, e := range c.Expectations {
		turned = append(turned, fmt.Sprintf("%s → %s  %s  (%s)", cmp.Or(e.Before, "new"), e.After, e.Text, e.Detail))
	}
	printSection(w, turned...)
	printCauses(w, c)
	printMovedCounters(w, c)
	printSection(w, c.Chance)
}

func changeText(f difference.Figure) string { return strings.TrimSpace(f.Change + " " + f.Verdict) }

func schemeText(s difference.Scheme) string {
	if s.Replaced != "" {
		return s.Replaced + " → " + s.Name
	}
	return s.Name
}

// printChangedResults has a row for each figure that changed. The first of a group or a scheme names it.
func printChangedResults(w io.Writer, c *difference.Comparison) {
	rows := [][]string{{"group", "scheme", "measure", "before", "after", "change"}}
	var same []string
	for _, group := range c.Groups {
		name := group.Name
		for _, row := range group.Rows {
			scheme := schemeText(row.Scheme)
			add := func(measure string, f difference.Figure) {
				// Flows that have not completed are shown even if there are as many as before.
				if !f.Same || measure == "flows" {
					before, after := cmp.Or(f.Before, missingFigure), cmp.Or(f.After, missingFigure)
					rows = append(rows, []string{name, scheme, measure, before, after, changeText(f)})
					name, scheme = "", ""
				}
			}
			if row.Flows != nil {
				add("flows", *row.Flows)
			}
			for i, f := range row.Figures {
				if slices.Index(row.Figures, f) == i {
					add(measuresWith(f, row.Figures, group.Measures), f)
				}
			}
			if scheme != "" {
				same = append(same, group.Name+" on "+scheme)
			}
		}
	}
	printGrid(w, rows, 3)
	if c.Quiet != nil {
		same = append(same, c.QuietNames())
	}
	if same != nil && c.Groups != nil {
		printLines(w, "Unchanged: "+strings.Join(same, ", ")+".")
	}
	printLines(w, c.GroupsNote)
}

// measuresWith lets measures that read the same share a row, as all the times of a single flow do.
func measuresWith(f difference.Figure, figures []difference.Figure, titles []string) string {
	var alike []string
	for i, other := range figures {
		if other == f {
			alike = append(alike, strings.ToLower(titles[i]))
		}
	}
	return strings.Join(alike, ", ")
}

func printCauses(w io.Writer, c *difference.Comparison) {
	for _, group := range c.Causes {
		var lines []string
		for _, cause := range group.Schemes {
			line := fmt.Sprintf("%s on %s, %s:", group.Name, schemeText(cause.Scheme), group.Subject)
			var parts []string
			for _, part := range cause.Parts {
				parts = append(parts, part.Change+" "+part.Label)
			}
			if parts != nil {
				line += " " + cause.Total + " = " + strings.Join(parts, " ")
			}
			lines = append(lines, line)
			for _, limit := range cause.Limits {
				line = "  " + fillRight(strings.ToLower(limit.When)+":", len("before: ")) + limit.Text
				if limit.Link != "" {
					line += "; link " + limit.Link
				}
				lines = append(lines, line)
			}
		}
		printSection(w, lines...)
	}
	var notes []string
	for _, remedy := range c.Remedies {
		notes = append(notes, strings.TrimSpace(remedy.Text+" "+remedy.Command))
	}
	if c.Causes != nil {
		notes = append(notes, c.CausesNote)
	}
	printSection(w, notes...)
}

func printMovedCounters(w io.Writer, c *difference.Comparison) {
	rows := [][]string{{"scheme", "whole run", "before", "after", "change"}}
	for _, fabric := range c.Fabrics {
		scheme := schemeText(fabric.Scheme)
		for _, counter := range fabric.Counters {
			rows = append(rows, []string{scheme, counter.Label, counter.Before, counter.After, changeText(counter.Figure)})
			scheme = ""
		}
	}
	printGrid(w, rows, 2)
	if c.Fabrics != nil {
		printLines(w, c.FabricsNote)
	}
}

// plain undoes the page's spaces that do not break, and keeps a user's text from acting on the terminal.
func plain(text string) string { return spelling.Printable(strings.ReplaceAll(text, "\u00a0", " ")) }

// printLines leaves out empty lines.
func printLines(w io.Writer, lines ...string) {
	for _, line := range lines {
		if line != "" {
			fmt.Fprintln(w, plain(line))
		}
	}
}

func printSection(w io.Writer, lines ...string) {
	if cmp.Or(lines...) != "" {
		fmt.Fprintln(w)
		printLines(w, lines...)
	}
}

// printGrid prints a table under its first row, unless that is all. So many columns are text, and the rest figures.
func printGrid(w io.Writer, rows [][]string, texts int) {
	if len(rows) == 1 {
		return
	}
	lines := make([]string, len(rows)+1)
	for column := range rows[0] {
		width := 0
		for _, row := range rows {
			width = max(width, uniseg.StringWidth(plain(row[column])))
		}
		fill := fillLeft
		if column < texts {
			fill = fillRight
		}
		lines[0] += fill(rows[0][column], width) + "   "
		lines[1] += strings.Repeat("─", width) + "   "
		for i, row := range rows[1:] {
			lines[i+2] += fill(plain(row[column]), width) + "   "
		}
	}
	fmt.Fprintln(w)
	for _, line := range lines {
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
}

package terminal

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/tune"
	"gselab/switchd/config/spelling"
)

// PrintTuning prints the settings that each search chose, and what they gained.
func PrintTuning(w io.Writer, c *campaign.Campaign, t *tune.Tuning) {
	points := slices.Collect(slices.Chunk(t.Choices(), len(c.Schemes)*t.Searches))
	shown := points[:min(len(points), pointsShown)]
	table := newChoiceTable(t, slices.Concat(shown...), c.Fast)
	fmt.Fprintln(w, spelling.Printable(table.title))
	for _, choices := range shown {
		if label := t.Label(choices[0]); label != "" {
			fmt.Fprintf(w, "At %s:\n", spelling.Printable(label))
		}
		rows := [][]string{table.columns()}
		for _, choice := range choices {
			rows = append(rows, table.row(choice))
		}
		printColumns(w, rows)
	}
	if left := len(points) - pointsShown; left > 0 {
		fmt.Fprintf(w, "%s has %d more points\n", tune.ChosenFile, left)
	}
}

// choiceTable puts the choices of a tuning into words.
type choiceTable struct {
	*tune.Tuning
	title string
	scale float64
}

func newChoiceTable(t *tune.Tuning, choices []tune.Choice, approximate bool) choiceTable {
	if t.From != "" {
		return choiceTable{Tuning: t, title: "Tuned in another campaign"}
	}
	var means []float64
	for _, c := range choices {
		means = append(means, c.Made.Mean(c.Made.Trials[0]), c.Made.Mean(c.Made.Chosen()))
	}
	figure, scale := chooseUnit(t.Objective, slices.DeleteFunc(means, math.IsNaN))
	if approximate {
		figure = "approximate " + figure
	}
	title := fmt.Sprintf("Tuned for %s: means over the trials' %s", figure, spelling.Count(len(t.Seeds), "seed"))
	if t.FinalSeeds > 0 {
		title += fmt.Sprintf(" and the last round's %d", t.FinalSeeds)
	}
	if t.Shared {
		title += ", and over all points"
	}
	return choiceTable{t, title, scale}
}

func (t choiceTable) columns() []string {
	columns := []string{"scheme"}
	if t.Searches > 1 {
		columns = append(columns, "search")
	}
	if t.From == "" {
		columns = append(columns, "trials", "untuned", "best")
	}
	return append(columns, "settings")
}

func (t choiceTable) row(c tune.Choice) []string {
	row, settings := []string{c.Scheme}, cmp.Or(strings.Join(c.Settings, " "), "unchanged")
	if t.Searches > 1 {
		row = append(row, strconv.Itoa(c.Search))
	}
	if s := c.Made; s != nil {
		row = append(row, strconv.Itoa(len(s.Trials)), t.score(s.Mean(s.Trials[0])), t.score(s.Mean(s.Chosen())))
		if s.Best() == nil {
			settings = "unchanged, because every trial lost; " + spelling.Printable(s.Trials[0].Fault)
		}
	}
	return append(row, settings)
}

func (t choiceTable) score(mean float64) string {
	if math.IsNaN(mean) {
		return "lost"
	}
	return strconv.FormatFloat(mean*t.scale, 'f', decimalsFor(mean*t.scale), 64)
}

// TuningSections returns what a tuning adds to its comparison: the figures over all searches if it has several, and the settings.
func TuningSections(t *tune.Tuning, compared *campaign.Tables) []campaign.Section {
	settings := settingsSection(t, compared.Approximate)
	if compared.Searches <= 1 {
		return []campaign.Section{settings}
	}
	return []campaign.Section{searchesSection(compared), settings}
}

func settingsSection(t *tune.Tuning, approximate bool) campaign.Section {
	choices := t.Choices()
	table := newChoiceTable(t, choices, approximate)
	s := campaign.Section{
		Title: "The chosen settings", Note: table.title + ".", Columns: table.columns(), File: tune.ChosenFile, ReportOnly: true,
	}
	byPoint := t.Label(choices[0]) != ""
	if byPoint {
		s.Columns = slices.Insert(s.Columns, 0, "point")
	}
	for _, c := range choices {
		row := table.row(c)
		if byPoint {
			row = slices.Insert(row, 0, t.Label(c))
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

func searchesSection(t *campaign.Tables) campaign.Section {
	s := campaign.Section{
		Title: fmt.Sprintf("Over %d searches and %s", t.Searches, spelling.Count(len(t.Seeds), "seed")),
		Note:  "The 95% intervals include the luck of the search. Spread is the worst search's mean against the best's.",
		File:  campaign.SearchesFile, Leads: true,
	}
	s.Columns = []string{"figure"}
	for _, axis := range t.SweptAxes() {
		s.Columns = append(s.Columns, axis.Key)
	}
	s.Columns = append(s.Columns, "scheme", "mean", "spread")
	if len(t.Schemes) > 1 {
		s.Columns = append(s.Columns, "against "+t.Baseline, "holds in")
	}
	for _, measure := range t.Measures {
		all := t.Pool(measure)
		var means []float64
		for _, p := range all {
			if p.Mean != nil {
				means = append(means, p.Mean.Value)
			}
		}
		title, scale := chooseUnit(measure, means)
		for _, p := range all {
			spread, agreeing := missingFigure, ""
			if p.Spread != nil {
				spread = fmt.Sprintf("%.3f×", *p.Spread)
			}
			if p.Versus != nil {
				agreeing = fmt.Sprintf("%d of %d", p.Agreeing, t.Searches)
			}
			row := slices.Concat([]string{title}, p.Values, []string{p.Scheme, meanText(p.Sample, scale), spread})
			row = append(row, versusText(p.Versus), agreeing)
			s.Rows = append(s.Rows, row[:len(s.Columns)])
		}
	}
	return s
}

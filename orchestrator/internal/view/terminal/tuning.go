package terminal

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/tune"
	"gselab/switchd/config/spelling"
)

// PrintTuning prints the settings that each search chose, and what they gained.
func PrintTuning(w io.Writer, c *campaign.Campaign, t *tune.Tuning) {
	var means []float64
	for _, searches := range t.Searches[:min(len(t.Searches), pointsShown)] {
		for _, search := range searches {
			means = append(means, search.Trials[0].Mean, search.Chosen().Mean)
		}
	}
	title, scale := chooseUnit(t.Objective, means)
	mean := func(trial *tune.Trial) string {
		if trial.Fault != "" {
			return "lost"
		}
		return strconv.FormatFloat(trial.Mean*scale, 'f', decimalsFor(trial.Mean*scale), 64)
	}
	if c.Fast {
		title = "approximate " + title
	}
	fmt.Fprintf(w, "Tuned for %s: means over the trials' %s\n", title, spelling.Count(len(t.Seeds), "seed"))
	for point, searches := range t.Searches[:min(len(t.Searches), pointsShown)] {
		if label := c.Points[point].Label(); label != "" {
			fmt.Fprintf(w, "At %s:\n", spelling.Printable(label))
		}
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "scheme\ttrials\tuntuned\tbest\tsettings")
		for scheme, search := range searches {
			settings := strings.Join(search.Chosen().Settings, " ")
			if search.Best() == nil {
				settings = "unchanged, because every trial lost; " + spelling.Printable(search.Trials[0].Fault)
			} else if settings == "" {
				settings = "unchanged"
			}
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n",
				c.Schemes[scheme], len(search.Trials), mean(search.Trials[0]), mean(search.Chosen()), settings)
		}
		_ = table.Flush()
	}
	if left := len(t.Searches) - pointsShown; left > 0 {
		fmt.Fprintf(w, "%s has %d more points\n", tune.ChosenFile, left)
	}
}

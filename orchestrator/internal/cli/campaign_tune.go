package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/tune"
)

func describeTuning(c *campaign.Campaign, plan *tune.Plan, f *campaignFlags) (string, error) {
	trialRuns, left, err := plan.Count(f.dir, f.engine)
	return fmt.Sprintf("%s: up to %s in trials, then %s; up to %d to do in %s",
		printable(c.Name), count(int64(trialRuns), "run"), campaignExtent(len(c.Points), len(c.Schemes), len(c.Seeds)), left, f.dir), err
}

// tune runs the trials, writes and prints their outcome, and returns the store of the comparison.
func (a *App) tune(ctx context.Context, plan *tune.Plan, store *campaign.Store, runner tune.Runner, f *campaignFlags) (*campaign.Store, error) {
	t := plan.Start(f.dir, f.engine)
	err := t.Search(ctx, runner, func(round, runs int) {
		fmt.Fprintf(a.Stderr, "Trials, round %d of %d: %s\n", round, tune.Rounds, count(int64(runs), "run"))
	})
	if err != nil {
		return nil, err
	}
	printTuning(a.Stdout, store.Campaign, t)
	if err := t.Write(store); err != nil {
		return nil, err
	}
	fmt.Fprintf(a.Stdout, "Trials: %s\n\n", filepath.Join(store.Dir, tune.TrialsFile))
	return t.Comparison()
}

func printTuning(w io.Writer, c *campaign.Campaign, t *tune.Tuning) {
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
	fmt.Fprintf(w, "Tuned for %s: means over the trials' %s\n", title, count(int64(len(t.Seeds)), "seed"))
	for point, searches := range t.Searches[:min(len(t.Searches), pointsShown)] {
		if label := c.Points[point].Label(); label != "" {
			fmt.Fprintf(w, "At %s:\n", printable(label))
		}
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "scheme\ttrials\tuntuned\tbest\tsettings")
		for scheme, search := range searches {
			settings := strings.Join(search.Chosen().Settings, " ")
			if search.Best() == nil {
				settings = "unchanged, because every trial lost; " + printable(search.Trials[0].Fault)
			} else if settings == "" {
				settings = "unchanged"
			}
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", c.Schemes[scheme], len(search.Trials), mean(search.Trials[0]), mean(search.Chosen()), settings)
		}
		_ = table.Flush()
	}
	if left := len(t.Searches) - pointsShown; left > 0 {
		fmt.Fprintf(w, "%s has %d more points\n", tune.ChosenFile, left)
	}
}

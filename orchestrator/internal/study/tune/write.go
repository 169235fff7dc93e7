package tune

import (
	"encoding/csv"
	"errors"
	"io"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
)

// The files that a tuning adds to a campaign's folder. They have the same columns.
const (
	TrialsFile = "trials.csv"
	ChosenFile = "tuned.csv"
)

// Write writes all trials, and the chosen ones by themselves.
func (t *Tuning) Write(store *campaign.Store) error {
	return errors.Join(
		store.WriteFile(TrialsFile, func(w io.Writer) error { return t.writeTrials(w, true) }),
		store.WriteFile(ChosenFile, func(w io.Writer) error { return t.writeTrials(w, false) }))
}

func (t *Tuning) writeTrials(w io.Writer, all bool) error {
	var seeds []string
	for _, seed := range t.Seeds {
		seeds = append(seeds, strconv.FormatUint(seed, 10))
	}
	rows := [][]string{{"point", "label", "scheme", "trial", "chosen", "settings", "seeds", "objective", "mean", "lost"}}
	for point, searches := range t.Searches {
		for scheme, search := range searches {
			chosen := search.Chosen()
			for i, trial := range search.Trials {
				if !all && trial != chosen {
					continue
				}
				mean := ""
				if trial.Fault == "" {
					mean = strconv.FormatFloat(trial.Mean, 'f', -1, 64)
				}
				rows = append(rows, []string{
					strconv.Itoa(point), results.TextCell(t.campaign.Points[point].Label()), t.campaign.Schemes[scheme], strconv.Itoa(i),
					strconv.FormatBool(trial == chosen), strings.Join(trial.Settings, " "), strings.Join(seeds, " "), t.Objective, mean, trial.Fault,
				})
			}
		}
	}
	if t.campaign.Fast {
		rows[0] = append(rows[0], results.ApproximateColumn)
		for i := 1; i < len(rows); i++ {
			rows[i] = append(rows[i], "true")
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

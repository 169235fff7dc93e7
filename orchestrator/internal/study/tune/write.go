package tune

import (
	"encoding/csv"
	"errors"
	"fmt"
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

// allPointsCell is the column point for AllPoints.
const allPointsCell = "all"

// Write writes all trials, and the chosen ones by themselves.
func (t *Tuning) Write(store *campaign.Store) error {
	err := store.WriteFile(ChosenFile, func(w io.Writer) error { return t.writeTrials(w, false) })
	if t.From != "" {
		return err
	}
	return errors.Join(err, store.WriteFile(TrialsFile, func(w io.Writer) error { return t.writeTrials(w, true) }))
}

func (t *Tuning) writeTrials(w io.Writer, all bool) error {
	rows := [][]string{{"point", "label", "scheme", "trial", "chosen", "settings", "seeds", "objective", "mean", "lost", "search", "keys"}}
	for _, c := range t.Choices() {
		if c.Made == nil {
			rows = append(rows, t.row(c, &Trial{Settings: c.Settings, seeds: c.Seeds}, "", true, ""))
			continue
		}
		chosen, geometric := c.Made.Chosen(), c.Made.isPositive()
		for i, trial := range c.Made.Trials {
			mean := ""
			if trial.hasScore() {
				mean = strconv.FormatFloat(trial.mean(geometric), 'f', -1, 64)
			}
			if all || trial == chosen {
				rows = append(rows, t.row(c, trial, strconv.Itoa(i), trial == chosen, mean))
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

func (t *Tuning) row(c Choice, trial *Trial, number string, chosen bool, mean string) []string {
	point := strconv.Itoa(c.Point)
	if c.Point == AllPoints {
		point = allPointsCell
	}
	return []string{
		point, results.TextCell(t.Label(c)), c.Scheme, number, strconv.FormatBool(chosen), strings.Join(trial.Settings, " "),
		strings.Trim(fmt.Sprint(trial.seeds), "[]"), t.Objective, mean, results.TextCell(trial.Fault),
		strconv.Itoa(c.Search), results.TextCell(strings.Join(c.Keys, " ")),
	}
}

package tune

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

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
	err := store.WriteCSV(ChosenFile, t.trialRows(false))
	if t.From != "" {
		return err
	}
	return errors.Join(err, store.WriteCSV(TrialsFile, t.trialRows(true)))
}

func (t *Tuning) trialRows(all bool) [][]string {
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
	return rows
}

func (t *Tuning) row(c Choice, trial *Trial, number string, chosen bool, mean string) []string {
	point := strconv.Itoa(c.Point)
	if c.Point == AllPoints {
		point = allPointsCell
	}
	return []string{
		point, campaign.TextCell(t.Label(c)), c.Scheme, number, strconv.FormatBool(chosen), strings.Join(trial.Settings, " "),
		strings.Trim(fmt.Sprint(trial.seeds), "[]"), t.Objective, mean, campaign.TextCell(trial.Fault),
		strconv.Itoa(c.Search), campaign.TextCell(strings.Join(c.Keys, " ")),
	}
}

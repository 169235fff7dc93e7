package tune

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/study/campaign"
)

// A stage is a derived campaign, and those of its runs that are wanted.
type stage struct {
	campaign *campaign.Campaign
	dir      string
	runs     []campaign.Run
	attempts []attempt
}

// An attempt is a trial that a round runs on some seeds.
type attempt struct {
	*entry
	trial *Trial
	seeds []uint64
	// first is the stage's point that stands for the first of the entry's. The others follow it.
	first int
}

func (t *Tuning) derive(name string, points [][]campaign.Setting, seeds []uint64) (*stage, error) {
	c, err := t.campaign.Derive(points, nil, seeds)
	if err != nil {
		return nil, err
	}
	return &stage{campaign: c, dir: c.StageDir(t.dir, name)}, nil
}

// nextRound returns nil if no search has another trial in this round.
func (t *Tuning) nextRound(round int) (*stage, error) {
	var points [][]campaign.Setting
	var attempts []attempt
	var seeds []uint64
	for entries := range slices.Chunk(t.entries, len(t.campaign.Schemes)*t.Searches) {
		// A row has a trial of each scheme, and becomes a point of the stage for each point of the scope.
		var rows [][][]string
		filled := make([]int, len(t.campaign.Schemes))
		scope := entries[0].points
		for _, e := range entries {
			trials, on := e.Next()
			for _, trial := range trials {
				row := filled[e.scheme]
				filled[e.scheme]++
				if row == len(rows) {
					rows = append(rows, make([][]string, len(filled)))
				}
				rows[row][e.scheme] = trial.Settings
				attempts = append(attempts, attempt{e, trial, on, len(points) + row*len(scope)})
			}
			seeds = append(seeds, on...)
		}
		for _, row := range rows {
			for _, point := range scope {
				points = append(points, t.settings(point, row))
			}
		}
	}
	if len(points) == 0 {
		return nil, nil
	}
	slices.Sort(seeds)
	s, err := t.derive(fmt.Sprintf("round%d", round+1), points, slices.Compact(seeds))
	if err != nil {
		return nil, err
	}
	s.attempts, s.campaign.TrialsFor = attempts, t.Objective
	for _, a := range attempts {
		s.runs = append(s.runs, slices.Concat(s.runsOf(a)...)...)
	}
	return s, nil
}

// runsOf returns an attempt's runs by point and seed.
func (s *stage) runsOf(a attempt) [][]campaign.Run {
	runs := make([][]campaign.Run, len(a.points))
	for i := range runs {
		for _, seed := range a.seeds {
			runs[i] = append(runs[i], s.campaign.RunAt(a.first+i, a.scheme, slices.Index(s.campaign.Seeds, seed)))
		}
	}
	return runs
}

// score tells each trial of a round how its runs went.
func (t *Tuning) score(s *stage, store *campaign.Store) {
	for _, a := range s.attempts {
		for point, runs := range s.runsOf(a) {
			for _, r := range runs {
				value, fault := store.Get(r).Score(t.Objective)
				if fault == "" {
					a.trial.Record(point, value)
					continue
				}
				place := fmt.Sprint("seed ", r.Seed)
				if len(a.points) > 1 {
					place = r.Point.Label() + ", " + place
				}
				a.trial.Lose(place + ": " + fault)
			}
		}
	}
}

package tune

import (
	"context"
	"fmt"
	"slices"

	"gselab/orchestrator/internal/study/campaign"
)

// Tuning is the searches of all schemes at all points. Each round, and the
// final comparison, is a campaign with a store of its own inside the main one.
// A resumed Tuning replays the searches from those stores.
type Tuning struct {
	*Plan
	// Searches is indexed by point and scheme.
	Searches [][]*Search

	dir, engine string
}

// Start begins a tuning whose results are kept in a campaign's folder.
func (p *Plan) Start(dir, engine string) *Tuning {
	t := &Tuning{Plan: p, dir: dir, engine: engine}
	for point, contestants := range p.contestants {
		var searches []*Search
		for scheme, c := range contestants {
			searches = append(searches, NewSearch(c.space, p.Trials, p.Seeds[0], func(settings []string) bool {
				trials := make([]*Trial, len(contestants))
				trials[scheme] = &Trial{Settings: settings}
				_, err := p.campaign.Lab(p.settings(point, trials), p.Seeds[0])
				return err == nil
			}))
		}
		t.Searches = append(t.Searches, searches)
	}
	return t
}

func (t *Tuning) score(s *stage, store *campaign.Store) {
	for runs := range slices.Chunk(s.runs, len(t.Seeds)) {
		trial, sum := s.trial(runs[0]), 0.0
		for _, r := range runs {
			value, fault := store.Get(r).Score(t.Objective)
			sum += value
			if fault != "" && trial.Fault == "" {
				trial.Fault = fmt.Sprintf("seed %d: %s", r.Seed, fault)
			}
		}
		if trial.Fault != "" {
			continue
		}
		trial.Mean = sum / float64(len(runs))
		if trial.Cost = trial.Mean; t.Maximise {
			trial.Cost = -trial.Mean
		}
	}
}

// Search runs the rounds of trials, and tells begin of each that has work to do.
func (t *Tuning) Search(ctx context.Context, runner campaign.Maker, begin func(round, runs int)) error {
	for round := range Rounds {
		s, err := t.nextRound(round)
		if err != nil {
			return err
		}
		if s == nil {
			continue
		}
		store, err := campaign.OpenStore(s.dir, s.campaign, t.engine)
		if err != nil {
			return err
		}
		if missing := store.Missing(s.runs); len(missing) > 0 {
			begin(round+1, len(missing))
			if err := runner.Run(ctx, store, missing); err != nil {
				return err
			}
		}
		t.score(s, store)
	}
	return nil
}

// Comparison opens the store in which, after Search, the chosen trials meet on
// the campaign's own seeds.
func (t *Tuning) Comparison() (*campaign.Store, error) {
	s, err := t.final()
	if err != nil {
		return nil, err
	}
	return campaign.OpenStore(s.dir, s.campaign, t.engine)
}

// Count returns at most how many runs the trials take, and at most how many of
// those and of the comparison are still to do. It writes nothing.
func (p *Plan) Count(dir, engine string) (trialRuns, left int, err error) {
	for _, contestants := range p.contestants {
		for _, c := range contestants {
			trialRuns += c.space.Size(p.Trials) * len(p.Seeds)
		}
	}
	left = trialRuns + len(p.campaign.Runs())
	t := p.Start(dir, engine)
	for round := 0; ; round++ {
		var s *stage
		if round < Rounds {
			s, err = t.nextRound(round)
		} else {
			s, err = t.final()
		}
		if err != nil {
			return 0, 0, err
		}
		if s == nil {
			continue
		}
		store, err := campaign.InspectStore(s.dir, s.campaign, engine)
		if err != nil {
			return 0, 0, err
		}
		missing := len(store.Missing(s.runs))
		if round == Rounds {
			return trialRuns, missing, nil
		}
		left -= len(s.runs) - missing
		if missing > 0 {
			return trialRuns, left, nil
		}
		t.score(s, store)
	}
}

// Chosen returns the settings of each point with what its searches chose, and by scheme the keys that they were free to change.
func (t *Tuning) Chosen() (points [][]campaign.Setting, keys map[string][]string) {
	keys = map[string][]string{}
	for point, searches := range t.Searches {
		var chosen []*Trial
		for scheme, search := range searches {
			chosen = append(chosen, search.Chosen())
			c := t.contestants[point][scheme]
			for _, p := range c.space {
				if !slices.Contains(keys[c.Name], p.Key) {
					keys[c.Name] = append(keys[c.Name], p.Key)
				}
			}
		}
		points = append(points, t.settings(point, chosen))
	}
	return points, keys
}

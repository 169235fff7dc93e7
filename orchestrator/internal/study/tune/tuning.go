package tune

import (
	"context"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
)

// Tuning is the searches of all schemes at all points. Each round, and the
// final comparison, is a campaign with a store of its own inside the main one.
// A resumed Tuning replays the searches from those stores.
type Tuning struct {
	*Plan
	// entries are by scope, then scheme, then search.
	entries     []*entry
	dir, engine string
}

// An entry is a Search, and what it tunes.
type entry struct {
	*Search
	points []int
	// scheme is an index of the campaign's, and search counts from 1.
	scheme, search int
}

// Start begins a tuning whose results are kept in a campaign's folder.
func (p *Plan) Start(dir, engine string) *Tuning {
	t := &Tuning{Plan: p, dir: dir, engine: engine}
	if p.From != "" {
		return t
	}
	goals := p.goals()
	for _, sc := range p.scopes {
		for scheme, space := range sc.spaces {
			allowed := remembered(func(settings []string) bool { return p.check(sc.points, scheme, settings) == nil })
			for i, goal := range goals {
				t.entries = append(t.entries, &entry{NewSearch(space, goal, allowed), sc.points, scheme, i + 1})
			}
		}
	}
	return t
}

// remembered spares the searches of a scheme from loading the same labs again.
func remembered(allowed func(settings []string) bool) func(settings []string) bool {
	known := map[string]bool{}
	return func(settings []string) bool {
		name := strings.Join(settings, " ")
		if _, ok := known[name]; !ok {
			known[name] = allowed(settings)
		}
		return known[name]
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

// Count returns at most how many runs the trials take, and at most how many of
// those and of the comparison are still to do. It writes nothing.
func (p *Plan) Count(dir, engine string) (trialRuns, left int, err error) {
	t := p.Start(dir, engine)
	for _, e := range t.entries {
		trialRuns += e.MostRuns() * len(e.points)
	}
	left = trialRuns + len(p.campaign.Runs())*p.Searches
	for round := 0; ; round++ {
		var s *stage
		if round < Rounds {
			s, err = t.nextRound(round)
		} else {
			s, err = t.comparison()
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

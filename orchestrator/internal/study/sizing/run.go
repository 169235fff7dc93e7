package sizing

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
)

// MostRuns bounds the runs that Run makes.
func (p *Plan) MostRuns() int {
	return len(p.campaign.Points) * len(p.campaign.Schemes) * p.mostTrials() * len(p.seeds)
}

// Run finds each scheme's need at each point, and writes the files. A resumed sizing replays its searches from the stored runs.
func (p *Plan) Run(ctx context.Context, after campaign.Compared) ([]campaign.Section, error) {
	var searches []*search
	for point := range p.campaign.Points {
		for _, scheme := range p.campaign.Schemes {
			searches = append(searches, &search{point: point, scheme: scheme, goal: &p.goal, trials: make([]*trial, len(p.values))})
		}
	}
	for number := 1; ; number++ {
		var batch []pending
		for _, s := range searches {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			batch = append(batch, p.nextTrials(s, after.Settings[s.point])...)
		}
		if len(batch) == 0 {
			break
		}
		if err := p.runBatch(ctx, after, number, batch); err != nil {
			return nil, err
		}
	}
	needs := p.needs(searches)
	return p.sections(needs, searches), write(after.Store, needs, searches)
}

// pending is a trial that has yet to run.
type pending struct {
	*trial
	scheme   string
	settings []campaign.Setting
}

// nextTrials returns those of a search's next values that the lab accepts. It returns none only if the search has ended.
func (p *Plan) nextTrials(s *search, point []campaign.Setting) (batch []pending) {
	for len(batch) == 0 {
		next := s.next(p.exhaustive)
		if len(next) == 0 {
			break
		}
		for _, i := range next {
			s.trials[i] = &trial{Value: p.values[i]}
			settings := p.settings(point, s.scheme, p.values[i])
			if reason := p.refusal(settings); reason != "" {
				s.trials[i].refused, s.trials[i].fault = true, "refused: "+reason
			} else {
				batch = append(batch, pending{s.trials[i], s.scheme, settings})
			}
		}
	}
	return batch
}

// settings gives a point one scheme, and that a value. A setting goes last and into the scheme's own entry, where nothing overrides it.
func (p *Plan) settings(point []campaign.Setting, scheme string, value Value) []campaign.Setting {
	path := p.key.path
	if lab.IsSetting(path) {
		path = "schemes." + scheme + "." + path
	}
	return append(slices.Clip(point), campaign.Setting{Key: path, Value: value.Text, Label: value.Text, Only: scheme})
}

// place matches the assignment or the line of a file with which a lab's message opens.
var place = regexp.MustCompile(`^(--set \S+|.*?:\d+(:\d+)?): `)

// refusal returns the lab's first objection to some settings, if it has one.
func (p *Plan) refusal(settings []campaign.Setting) string {
	_, err := p.campaign.Lab(settings, p.seeds[0])
	if err == nil {
		return ""
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return place.ReplaceAllString(first, "")
}

func (p *Plan) runBatch(ctx context.Context, after campaign.Compared, number int, batch []pending) error {
	var points [][]campaign.Setting
	for _, t := range batch {
		points = append(points, t.settings)
	}
	derived, err := p.campaign.Derive(points, p.campaign.Schemes, p.seeds)
	if err != nil {
		return err
	}
	derived.TrialsFor = p.goal.decidingFigure(p.campaign.Schemes)
	runs := slices.DeleteFunc(derived.Runs(), func(r campaign.Run) bool { return r.Scheme != batch[r.Point.Index].scheme })
	store, err := after.Stage(ctx, fmt.Sprint("sizing", number), fmt.Sprint("Sizing, batch ", number), derived, runs)
	if err != nil {
		return err
	}
	for own := range slices.Chunk(runs, len(p.seeds)) {
		p.score(batch[own[0].Point.Index].trial, store, own)
	}
	return nil
}

// score fills in a trial from its runs.
func (p *Plan) score(t *trial, store *campaign.Store, runs []campaign.Run) {
	var figures []float64
	sum := 0.0
	for _, r := range runs {
		result := store.Get(r)
		figure, fault := result.Score(p.goal.figure)
		if fault != "" {
			t.fault = fmt.Sprintf("seed %d: %s", r.Seed, fault)
			return
		}
		if unmet := p.goal.unmet(r.Scheme, result.Summary); unmet != "" && t.fault == "" {
			t.fault = fmt.Sprintf("seed %d: %s", r.Seed, unmet)
		}
		figures = append(figures, figure)
		sum += figure
	}
	t.figures, t.mean = figures, sum/float64(len(figures))
}

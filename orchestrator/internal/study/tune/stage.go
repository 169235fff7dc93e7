package tune

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/document"
)

// A stage is a derived campaign, and those of its runs that are wanted.
type stage struct {
	campaign *campaign.Campaign
	dir      string
	runs     []campaign.Run
	// trials is indexed by the derived campaign's point, and by scheme.
	trials [][]*Trial
}

func (s *stage) trial(r campaign.Run) *Trial {
	return s.trials[r.Point.Index][slices.Index(s.campaign.Schemes, r.Scheme)]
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
	var rows [][]*Trial
	for point, searches := range t.Searches {
		first := len(rows)
		for scheme, search := range searches {
			for i, trial := range search.Next() {
				if first+i == len(rows) {
					rows = append(rows, make([]*Trial, len(searches)))
				}
				rows[first+i][scheme] = trial
			}
		}
		for _, row := range rows[first:] {
			points = append(points, t.settings(point, row))
		}
	}
	if len(points) == 0 {
		return nil, nil
	}
	s, err := t.derive(fmt.Sprintf("round%d", round+1), points, t.Seeds)
	if err != nil {
		return nil, err
	}
	s.trials, s.campaign.TrialsFor = rows, t.Objective
	s.runs = slices.DeleteFunc(s.campaign.Runs(), func(r campaign.Run) bool { return s.trial(r) == nil })
	return s, nil
}

func (t *Tuning) final() (*stage, error) {
	points, _ := t.Chosen()
	s, err := t.derive("final", points, t.campaign.Seeds)
	if err != nil {
		return nil, err
	}
	c := s.campaign
	s.runs, c.Measures = c.Runs(), []string{t.Objective}
	if t.Maximise {
		c.Maximised = t.Objective
	}
	if len(c.File.Measures) > 0 {
		c.Measures = append(c.Measures, slices.DeleteFunc(slices.Clone(t.campaign.Measures), func(m string) bool { return m == t.Objective })...)
	}
	c.Description = strings.TrimSpace(fmt.Sprintf("%s Each scheme was tuned for %s on other seeds; %s has its settings.", c.Description, t.Objective, ChosenFile))
	return s, nil
}

// settings gives each scheme at a point its trial, or with nil its own values.
func (p *Plan) settings(point int, trials []*Trial) []campaign.Setting {
	settings := slices.Clone(p.campaign.Points[point].Settings)
	var keys []string
	values := make([]map[string]string, len(trials))
	for scheme, trial := range trials {
		if values[scheme] = map[string]string{}; trial == nil {
			continue
		}
		for _, assignment := range trial.Settings {
			key, value, _ := strings.Cut(assignment, "=")
			keys, values[scheme][key] = append(keys, key), value
		}
	}
	slices.Sort(keys)
	// Every scheme gets every key, or one would inherit the trial of its base.
	for _, key := range slices.Compact(keys) {
		for scheme, c := range p.contestants[point] {
			value, tuned := values[scheme][key]
			if !tuned {
				value = format(key, document.ValueAt(c.Settings, key))
			}
			settings = append(settings, campaign.Setting{Key: "schemes." + c.Name + "." + key, Value: value, Hidden: true})
		}
	}
	return settings
}

package tune

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/document"
	"gselab/switchd/units"
)

// Plan is a campaign's checked tuning.
type Plan struct {
	// Trials is the budget of each search, for each scheme.
	Trials    int
	Objective string
	Maximise  bool
	// Seeds are those of the first search's trials. Each other search has as many of its own. The campaign's are none of them.
	Seeds []uint64
	// FinalSeeds is on how many further seeds each search runs its best trials again.
	FinalSeeds int
	// Shared has a scheme take one setting for all points.
	Shared bool
	// Searches is how often the whole tuning is made.
	Searches int
	// From is the file of another tuning whose choices are taken, if any. There are then no trials, and no objective.
	From string

	campaign *campaign.Campaign
	// schemes and scales are indexed by point.
	schemes   [][]lab.Scheme
	scales    []Scale
	sweptKeys []string
	scopes    []scope
	taken     []Choice
}

// A scope is the points for which a search chooses one setting.
type scope struct {
	points []int
	// spaces is indexed by scheme.
	spaces []Space
}

func (p *Plan) loadPoints() error {
	for _, point := range p.campaign.Points {
		l, err := p.campaign.Lab(point.Settings, p.campaign.Seeds[0])
		if err != nil {
			return err
		}
		p.schemes = append(p.schemes, l.Schemes)
		p.scales = append(p.scales, ScaleOf(l))
		for _, s := range point.Settings {
			if !s.LabelOnly && !slices.Contains(p.sweptKeys, s.Key) {
				p.sweptKeys = append(p.sweptKeys, s.Key)
			}
		}
	}
	return nil
}

func (p *Plan) allPoints() (points []int) {
	for point := range p.campaign.Points {
		points = append(points, point)
	}
	return points
}

func (p *Plan) pointsByScope() [][]int {
	if p.Shared {
		return [][]int{p.allPoints()}
	}
	return slices.Collect(slices.Chunk(p.allPoints(), 1))
}

// scaleOf takes the geometric mean over points, so that one with a long link does not move the ranges away from all others.
func (p *Plan) scaleOf(points []int) Scale {
	var rates, roundTrips []float64
	for _, point := range points {
		rates = append(rates, float64(p.scales[point].Rate))
		roundTrips = append(roundTrips, float64(p.scales[point].RoundTrip))
	}
	mean := func(values []float64) float64 { return math.Round(steady(stat.GeometricMean(values, nil))) }
	return Scale{units.Rate(mean(rates)), units.Time(mean(roundTrips))}
}

// defaultSpace has the settings that a scheme's mechanisms name at any of the points, but for those that are swept.
func (p *Plan) defaultSpace(points []int, scheme int) (Space, error) {
	var space Space
	scale := p.scaleOf(points)
	for _, point := range points {
		s := &p.schemes[point][scheme]
		own, err := DefaultSpace(&s.Settings, scale)
		if err != nil {
			return nil, err
		}
		for _, parameter := range own {
			if !p.isSwept(s.Name, parameter.Key) && !slices.Contains(space.keys(), parameter.Key) {
				space = append(space, parameter)
			}
		}
	}
	return space, nil
}

// unusedSeeds returns the first seeds that neither the campaign nor the first search's trials have.
func (p *Plan) unusedSeeds(count int) (seeds []uint64) {
	for seed := uint64(firstSeed); len(seeds) < count; seed++ {
		if !slices.Contains(p.campaign.Seeds, seed) && !slices.Contains(p.Seeds, seed) {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// goals gives each search seeds of its own, which do not depend on how many searches follow.
func (p *Plan) goals() (goals []Goal) {
	first, each := len(p.Seeds), len(p.Seeds)+p.FinalSeeds
	for seeds := range slices.Chunk(slices.Concat(p.Seeds, p.unusedSeeds(p.Searches*each-first)), each) {
		goals = append(goals, Goal{Trials: p.Trials, Seeds: seeds[:first], FinalSeeds: seeds[first:], Maximise: p.Maximise})
	}
	return goals
}

// Tunes says that the search of some scheme at some point may change a setting, or was free to in the tuning that is taken.
func (p *Plan) Tunes(key string) bool {
	has := func(space Space) bool { return slices.Contains(space.keys(), key) }
	return slices.ContainsFunc(p.scopes, func(sc scope) bool { return slices.ContainsFunc(sc.spaces, has) }) ||
		slices.ContainsFunc(p.taken, func(c Choice) bool { return slices.Contains(c.Keys, key) })
}

// Identity is the same for plans that choose the same, in whatever order their keys were written.
func (p *Plan) Identity() string {
	var text strings.Builder
	fmt.Fprintln(&text, p.Trials, p.Objective, p.Maximise, p.Seeds, p.FinalSeeds, p.Searches, p.scopes)
	for _, c := range p.taken {
		fmt.Fprintln(&text, c.Search, c.Scheme, c.Settings)
	}
	return text.String()
}

// settings gives each scheme at a point its assignments KEY=VALUE, which are indexed by scheme.
func (p *Plan) settings(point int, assignments [][]string) []campaign.Setting {
	settings := slices.Clone(p.campaign.Points[point].Settings)
	var keys []string
	values := make([]map[string]string, len(assignments))
	for scheme := range assignments {
		values[scheme] = map[string]string{}
		for _, assignment := range assignments[scheme] {
			key, value, _ := strings.Cut(assignment, "=")
			keys = append(keys, key)
			values[scheme][key] = value
		}
	}
	slices.Sort(keys)
	// Every scheme gets every key, or one would inherit the trial of its base.
	for _, key := range slices.Compact(keys) {
		for scheme, s := range p.schemes[point] {
			value, tuned := values[scheme][key]
			if !tuned {
				value = format(key, document.ValueAt(s.Settings, key))
			}
			settings = append(settings, campaign.Setting{Key: "schemes." + s.Name + "." + key, Value: value, Hidden: true})
		}
	}
	return settings
}

// check returns why the lab refuses a scheme's assignments at one of the points, or nil.
func (p *Plan) check(points []int, scheme int, assignments []string) error {
	byScheme := make([][]string, len(p.campaign.Schemes))
	byScheme[scheme] = assignments
	for _, point := range points {
		settings := append(p.settings(point, byScheme), campaign.Setting{Key: "name", Value: "trial", Only: p.campaign.Schemes[scheme]})
		if _, err := p.campaign.Lab(settings, p.campaign.Seeds[0]); err != nil {
			return err
		}
	}
	return nil
}

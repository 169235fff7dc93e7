// Package tune searches a scheme's settings for those that score best.
//
// A Space (space.go, defaults.go) lists the values that each setting may take,
// which may follow the lab's Scale. A Search proposes trials in rounds, so that
// a round's runs can go side by side, from a model (model.go) of their scores.
// Read (file.go) takes a Plan from a campaign file, and a Tuning (tuning.go)
// makes the runs of all its searches, a stage (stage.go) at a time. Their choices
// (choice.go), or those of another tuning (from.go), then meet in the comparison.
package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Rounds is how often a Search proposes trials. The first spreads a third of the budget over the whole space, the next three
// follow the model, and the last runs the best few again on further seeds.
const Rounds = 5

const (
	// unchanged is the choice that leaves a setting as the scheme has it.
	unchanged = -1
	// draws bounds the attempts at a trial that is new and allowed.
	draws = 400
	// mostModelled keeps a large budget from making the model slow. It is given the best trials.
	mostModelled = 64
	// finalists is how many trials meet the defaults in the last round.
	finalists = 3
)

// Goal is what a Search may spend, and which way it looks.
type Goal struct {
	Trials int
	// Seeds are those of every trial. The first also seeds the search. FinalSeeds, if any, are those of the last round.
	Seeds, FinalSeeds []uint64
	Maximise          bool
}

// Search is the tuning of one scheme. The same figures give the same trials.
type Search struct {
	Trials []*Trial

	space     Space
	goal      Goal
	round     int
	finalists []*Trial
	allowed   func(settings []string) bool
	seen      map[string]bool
	random    *rand.Rand
}

// NewSearch starts a search. Settings that are not allowed together are passed over, and cost none of its budget.
func NewSearch(space Space, goal Goal, allowed func(settings []string) bool) *Search {
	return &Search{space: space, goal: goal, allowed: allowed, seen: map[string]bool{}, random: rand.New(rand.NewPCG(goal.Seeds[0], 0))}
}

// MostRuns bounds the runs that the search makes at each point.
func (s *Search) MostRuns() int {
	trials := s.space.Size(s.goal.Trials)
	if trials == 1 {
		return len(s.goal.Seeds)
	}
	return trials*len(s.goal.Seeds) + min(trials, finalists+1)*len(s.goal.FinalSeeds)
}

// Next returns the next round's trials and the seeds to run them on, once all before have their figures.
func (s *Search) Next() ([]*Trial, []uint64) {
	round, before := s.round, len(s.Trials)
	s.round++
	if round == Rounds-1 {
		return s.final(), s.goal.FinalSeeds
	}
	first := (s.goal.Trials + 2) / 3
	total := s.space.Size(first + (s.goal.Trials-first)*round/(Rounds-2))
	if round == 0 {
		s.add(slices.Repeat([]int{unchanged}, len(s.space)))
		s.spread(total - 1)
	} else if s.Best() != nil && len(s.Trials) < total {
		s.follow(total)
	}
	for failed := 0; len(s.Trials) < total && failed < draws; failed++ {
		if s.add(s.anywhere()) {
			failed = -1
		}
	}
	return s.Trials[before:], s.goal.Seeds
}

// spread adds trials that cover each setting's values evenly: a Latin hypercube.
func (s *Search) spread(count int) {
	all := make([][]int, count)
	for _, p := range s.space {
		for i, stratum := range s.random.Perm(count) {
			share := (float64(stratum) + s.random.Float64()) / float64(count)
			all[i] = append(all[i], int(share*float64(len(p.Values)+1))+unchanged)
		}
	}
	for _, choices := range all {
		s.add(choices)
	}
}

// follow adds the trials from which the model expects most, until there are so many in all.
func (s *Search) follow(total int) {
	m := s.fit()
	best := slices.MinFunc(m.forecasts(m.tried), func(a, b *forecast) int { return cmp.Compare(a.cost, b.cost) }).cost
	open := m.forecasts(s.candidates(m.tried))
	for len(s.Trials) < total && len(open) > 0 {
		next, most := 0, 0.0
		for i, f := range open {
			// The margin keeps the last digits, which differ from one CPU to another, from breaking a tie.
			if gain := f.improvement(best); gain > most*(1+1e-9) {
				next, most = i, gain
			}
		}
		planned := open[next]
		open = slices.Delete(open, next, next+1)
		if s.add(planned.choices) {
			m.expect(planned, open)
			best = min(best, planned.cost)
		}
	}
}

// fit models the logarithms of the scores where it can, so that a very bad trial does not hide the differences among the good.
// A lost trial counts as a little worse than the worst.
func (s *Search) fit() *model {
	ranked, cost, positive := s.ranked(s.Trials), s.coster(), s.isPositive()
	var tried [][]int
	var costs []float64
	lost := 0
	for _, t := range ranked[:min(len(ranked), mostModelled)] {
		tried = append(tried, t.choices)
		switch c := cost(t); {
		case !t.hasScore():
			lost++
		case !positive:
			costs = append(costs, c)
		case s.goal.Maximise:
			costs = append(costs, -math.Log(-c))
		default:
			costs = append(costs, math.Log(c))
		}
	}
	best, worst := costs[0], costs[len(costs)-1]
	costs = append(costs, slices.Repeat([]float64{worst + cmp.Or(worst-best, 1)/4}, lost)...)
	return fitModel(s.space, tried, costs)
}

// candidates are choices from the whole space, and as many near the first of ranked.
func (s *Search) candidates(ranked [][]int) (all [][]int) {
	const leaders = 3
	for i := range draws {
		near := slices.Clone(ranked[i%min(leaders, len(ranked))])
		for range 1 + s.random.IntN(3) {
			k := s.random.IntN(len(near))
			near[k] = s.anyValue(k)
		}
		all = append(all, near, s.anywhere())
	}
	return all
}

func (s *Search) anyValue(setting int) int {
	return s.random.IntN(len(s.space[setting].Values)+1) + unchanged
}

func (s *Search) anywhere() []int {
	choices := make([]int, len(s.space))
	for i := range choices {
		choices[i] = s.anyValue(i)
	}
	return choices
}

// final returns the best trials and the defaults, to be run on further seeds: the best of many is partly the luckiest.
func (s *Search) final() []*Trial {
	ranked := slices.DeleteFunc(s.ranked(s.Trials), func(t *Trial) bool { return !t.hasScore() })
	if len(s.goal.FinalSeeds) == 0 || len(ranked) < 2 {
		return nil
	}
	others := slices.DeleteFunc(ranked, func(t *Trial) bool { return t == s.Trials[0] })
	best := others[:min(len(others), finalists)]
	for i, t := range s.Trials {
		if slices.Contains(best, t) || i == 0 && t.hasScore() {
			t.seeds = slices.Concat(t.seeds, s.goal.FinalSeeds)
			s.finalists = append(s.finalists, t)
		}
	}
	return s.finalists
}

// Best returns the trial with the best score, or nil if all lost. After the last round it is one of that round's, unless those all
// lost. A tie goes to the earlier, so the defaults stay unless they are beaten.
func (s *Search) Best() *Trial {
	for _, trials := range [][]*Trial{s.finalists, s.Trials} {
		if slices.ContainsFunc(trials, (*Trial).hasScore) {
			return s.ranked(trials)[0]
		}
	}
	return nil
}

// Chosen returns a search's best trial, or its first if all lost.
func (s *Search) Chosen() *Trial { return cmp.Or(s.Best(), s.Trials[0]) }

// ranked returns the trials with the best first.
func (s *Search) ranked(trials []*Trial) []*Trial {
	cost := s.coster()
	return slices.SortedStableFunc(slices.Values(trials), func(a, b *Trial) int { return cmp.Compare(cost(a), cost(b)) })
}

// coster returns what ranks the trials as they now stand. The least is best.
func (s *Search) coster() func(*Trial) float64 {
	costs, geometric := map[*Trial]float64{}, s.isPositive()
	for _, t := range s.Trials {
		switch {
		case !t.hasScore():
			costs[t] = math.Inf(1)
		case s.goal.Maximise:
			costs[t] = -t.mean(geometric)
		default:
			costs[t] = t.mean(geometric)
		}
	}
	return func(t *Trial) float64 { return costs[t] }
}

func (s *Search) add(choices []int) bool {
	t := &Trial{choices: choices, seeds: s.goal.Seeds}
	for i, choice := range choices {
		if choice != unchanged {
			t.Settings = append(t.Settings, s.space[i].Key+"="+s.space[i].Values[choice])
		}
	}
	name := strings.Join(t.Settings, "\n")
	if s.seen[name] {
		return false
	}
	s.seen[name] = true
	if len(t.Settings) > 0 && !s.allowed(t.Settings) {
		return false
	}
	s.Trials = append(s.Trials, t)
	return true
}

// steady drops the digits that differ from one CPU to another.
func steady(value float64) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 10, 64), 64)
	return value
}

// Package tune searches a scheme's settings for those that score best.
//
// A Space (space.go, defaults.go) lists the values that each setting may take.
// A Search proposes trials in rounds, so that a round's runs can go side by
// side, and is told their scores. Read (file.go) takes a Plan from a campaign
// file, and a Tuning (tuning.go) makes the runs of all its searches, a
// stage (stage.go) at a time.
package tune

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Rounds is how often a Search proposes trials. The first spends half the
// budget on the whole space, and the others stay near the best trial so far.
const Rounds = 3

const (
	// unchanged is the choice that leaves a setting as the scheme has it.
	unchanged = -1
	// draws bounds the attempts at a trial that is new and allowed.
	draws = 400
)

// Goal is what a Search may spend, and which way it looks.
type Goal struct {
	Trials int
	// Seeds are those of every trial. The first also seeds the search.
	Seeds    []uint64
	Maximise bool
}

// Search is the tuning of one scheme. The same figures give the same trials.
type Search struct {
	Trials []*Trial

	space    Space
	budget   int
	seeds    []uint64
	maximise bool
	round    int
	allowed  func(settings []string) bool
	seen     map[string]bool
	random   *rand.Rand
}

// NewSearch starts a search. Settings that are not allowed together are passed over, and cost none of its budget.
func NewSearch(space Space, goal Goal, allowed func(settings []string) bool) *Search {
	return &Search{
		space: space, budget: goal.Trials, seeds: goal.Seeds, maximise: goal.Maximise,
		allowed: allowed, seen: map[string]bool{}, random: rand.New(rand.NewPCG(goal.Seeds[0], 0)),
	}
}

// MostRuns bounds the runs that the search makes at each point.
func (s *Search) MostRuns() int { return s.space.Size(s.budget) * len(s.seeds) }

// Next returns the next round's trials and the seeds to run them on, once all before have their figures.
func (s *Search) Next() ([]*Trial, []uint64) {
	first := len(s.Trials)
	if s.round == 0 {
		s.add(slices.Repeat([]int{unchanged}, len(s.space)))
	}
	near := s.Best()
	half := (s.budget + 1) / 2
	goal := half + (s.budget-half)*min(s.round, Rounds-1)/(Rounds-1)
	for failed := 0; len(s.Trials) < goal && failed < draws && len(s.space) > 0; failed++ {
		draw := s.anywhere
		if near != nil && failed < draws/4 {
			draw = func() []int { return s.beside(near.choices) }
		}
		if s.add(draw()) {
			failed = -1
		}
	}
	s.round++
	return s.Trials[first:], s.seeds
}

// Best returns the trial with the best score, or nil if all lost. A tie goes to the
// earlier, so the defaults stay unless they are beaten.
func (s *Search) Best() *Trial {
	var best *Trial
	least, geometric := math.Inf(1), s.isPositive()
	for _, t := range s.Trials {
		cost := t.mean(geometric)
		if s.maximise {
			cost = -cost
		}
		if cost < least {
			best, least = t, cost
		}
	}
	return best
}

// steady drops the digits that differ from one CPU to another.
func steady(value float64) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 10, 64), 64)
	return value
}

func (s *Search) add(choices []int) bool {
	t := &Trial{choices: choices, seeds: s.seeds}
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

// anywhere leaves a third of the settings unchanged, since a scheme's own
// values are better than most.
func (s *Search) anywhere() []int {
	choices := make([]int, len(s.space))
	for i, p := range s.space {
		if choices[i] = s.random.IntN(len(p.Values)); s.random.IntN(3) == 0 {
			choices[i] = unchanged
		}
	}
	return choices
}

// beside moves one setting by one or two values, or half the time to any.
func (s *Search) beside(best []int) []int {
	choices := slices.Clone(best)
	i := s.random.IntN(len(choices))
	count := len(s.space[i].Values)
	if choices[i] == unchanged || s.random.IntN(2) == 0 {
		choices[i] = s.random.IntN(count+1) + unchanged
	} else {
		choices[i] = min(max(choices[i]+s.random.IntN(5)-2, 0), count-1)
	}
	return choices
}

// Chosen returns a search's best trial, or its first if all lost.
func (s *Search) Chosen() *Trial {
	if best := s.Best(); best != nil {
		return best
	}
	return s.Trials[0]
}

// Package accuracy measures the error of fast-forward, by running a lab both ways (check.go) and comparing the results.
package accuracy

import (
	"math"

	"gselab/orchestrator/internal/run/results"
)

// Apart is how much longer one scheme must take than another in the exact run, for their order to count.
const Apart = 0.05

// The names of the figures.
const (
	JobTime  = "job time"
	StepTime = "step time"
	P99      = "p99"
)

// Figure is one time of a scheme, found both ways.
type Figure struct {
	// Group is empty for the whole run.
	Group, Name string
	// Each is nil if its run is invalid, or if a flow that decides it did not complete.
	ExactNs, FastNs *float64
}

// Deviation is the error as a share of the exact time: 0.01 if fast-forward gave 1% more. It is not known unless both times are.
func (f Figure) Deviation() (share float64, known bool) {
	switch {
	case f.ExactNs == nil || f.FastNs == nil:
		return 0, false
	case *f.ExactNs == *f.FastNs:
		return 0, true
	}
	return *f.FastNs / *f.ExactNs - 1, true
}

// Run is one scheme's, with the wall time that it took.
type Run struct {
	Summary *results.Summary
	Seconds float64
}

// Scheme compares the two runs of one.
type Scheme struct {
	Name        string
	Exact, Fast Run
	// Figures has the job time, and then each group's job or step time and its p99. All schemes of a lab have the same.
	Figures []Figure
}

// Compare takes the groups in the order given.
func Compare(groups []string, exact, fast Run) Scheme {
	s := Scheme{Name: exact.Summary.Scheme, Exact: exact, Fast: fast}
	add := func(group, name string, of func(*results.Summary) *float64) {
		f := Figure{Group: group, Name: name}
		if exact.Summary.Valid {
			f.ExactNs = of(exact.Summary)
		}
		if fast.Summary.Valid {
			f.FastNs = of(fast.Summary)
		}
		s.Figures = append(s.Figures, f)
	}
	add("", JobTime, func(s *results.Summary) *float64 { return s.JobTimeNs })
	for _, name := range groups {
		group := exact.Summary.Groups[name]
		if group.StepSummary != nil {
			add(name, StepTime, func(s *results.Summary) *float64 { return s.Groups[name].StepTimeNs })
		} else if !group.IsEmpty() {
			add(name, JobTime, func(s *results.Summary) *float64 { return s.Groups[name].JCTNs })
		}
		if group.Flows > 0 {
			add(name, P99, func(s *results.Summary) *float64 { return s.Groups[name].FCTP99Ns })
		}
	}
	return s
}

// Swap is a pair of schemes that are Apart by a figure in the exact run, and that fast-forward does not put in the same order.
type Swap struct {
	Group, Figure string
	// Quicker and Slower are by the exact run.
	Quicker, Slower string
}

// Swaps compares the schemes of one lab by their job and step times. One that did not complete is the slowest.
// It also counts the pairs that were Apart.
func Swaps(schemes []Scheme) (swaps []Swap, pairs int) {
	for _, quicker := range schemes {
		for _, slower := range schemes {
			if !quicker.isValid() || !slower.isValid() {
				continue
			}
			for i, a := range quicker.Figures {
				b := slower.Figures[i]
				if a.Name == P99 || orNever(b.ExactNs) <= orNever(a.ExactNs)*(1+Apart) {
					continue
				}
				pairs++
				if orNever(a.FastNs) >= orNever(b.FastNs) {
					swaps = append(swaps, Swap{Group: a.Group, Figure: a.Name, Quicker: quicker.Name, Slower: slower.Name})
				}
			}
		}
	}
	return swaps, pairs
}

func (s *Scheme) isValid() bool { return s.Exact.Summary.Valid && s.Fast.Summary.Valid }

func orNever(ns *float64) float64 {
	if ns == nil {
		return math.Inf(1)
	}
	return *ns
}

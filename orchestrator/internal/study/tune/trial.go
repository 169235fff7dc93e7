package tune

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Trial is one choice of settings.
type Trial struct {
	// Settings are assignments KEY=VALUE, in the order of their keys. The first trial has none.
	Settings []string
	// Fault says why the trial lost, if it did.
	Fault string

	choices []int
	seeds   []uint64
	// figures has the objective by point, and then in the order of the seeds.
	figures [][]float64
}

// Record adds the figure of a point's next seed.
func (t *Trial) Record(point int, figure float64) {
	for len(t.figures) <= point {
		t.figures = append(t.figures, nil)
	}
	t.figures[point] = append(t.figures[point], figure)
}

// Lose keeps the trial from being chosen. The first reason stays.
func (t *Trial) Lose(reason string) {
	if t.Fault == "" {
		t.Fault = reason
	}
}

func (t *Trial) hasScore() bool { return t.Fault == "" && len(t.figures) > 0 }

// pointMeans are sorted, so that the order of the points changes no sum's last digit.
func (t *Trial) pointMeans() (means []float64) {
	for _, figures := range t.figures {
		means = append(means, stat.Mean(figures, nil))
	}
	slices.Sort(means)
	return means
}

// Mean returns a trial's score: the geometric mean, over the points, of the objective's mean over the seeds. That has no sense
// for a figure of zero or less, so a search that has met one takes the plain mean for all its trials. It is NaN for a lost trial.
func (s *Search) Mean(t *Trial) float64 { return t.mean(s.isPositive()) }

func (t *Trial) mean(geometric bool) float64 {
	if !t.hasScore() {
		return math.NaN()
	}
	means := t.pointMeans()
	if len(means) == 1 || !geometric {
		return stat.Mean(means, nil)
	}
	return steady(stat.GeometricMean(means, nil))
}

func (s *Search) isPositive() bool {
	return !slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.hasScore() && t.pointMeans()[0] <= 0 })
}

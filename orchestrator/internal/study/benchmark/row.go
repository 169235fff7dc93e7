package benchmark

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
)

// A row is the trials of one scheme at one point. A figure that any of them lacks is NaN, since the others would flatter the scheme.
type row struct {
	*point
	scheme scheme
	// trials is by seed. One that is excluded has neither summary nor figures.
	trials []trial
}

type trial struct {
	id      string
	summary *results.Summary
	figures figures
	// excluded is why it does not count.
	excluded string
}

func readRows(e *experiment, store *campaign.Store) (rows []row) {
	for runs := range slices.Chunk(e.campaign.Runs(), len(e.campaign.Seeds)) {
		r := row{point: e.points[runs[0].Point.Index], scheme: e.schemes[len(rows)%len(e.schemes)]}
		for _, run := range runs {
			t := trial{id: campaign.RunID(run.Point.Index, run.Scheme, run.Seed)}
			t.excluded = t.read(store, run, r.timed)
			r.trials = append(r.trials, t)
		}
		rows = append(rows, r)
	}
	return rows
}

func (t *trial) read(store *campaign.Store, run campaign.Run, timed bool) (excluded string) {
	result := store.Get(run)
	switch {
	case result == nil:
		return campaign.StatusNotRun
	case result.Summary == nil:
		return result.Error
	}
	s := result.Summary
	switch {
	case !s.Valid:
		return "invalid: " + s.InvalidReason
	case !timed && s.JobTimeNs == nil:
		return fmt.Sprintf("flows failed: %d, unfinished: %d", s.FlowsFailed, s.FlowsUnfinished)
	}
	var f figures
	data, err := os.ReadFile(filepath.Join(store.Dir, figuresFile(run.Point.Index, run.Scheme, run.Seed)))
	if err != nil || json.Unmarshal(data, &f) != nil {
		return fmt.Sprintf("what its probe found is missing or damaged; delete %s to make it again", store.Dir)
	}
	t.summary, t.figures = s, f
	return ""
}

// A figure is read from a trial that counts. It is NaN if the trial lacks it.
type figure func(trial) float64

// found is a figure that the probe found.
func found(name string) figure {
	return func(t trial) float64 {
		if len(t.figures[name]) == 0 {
			return math.NaN()
		}
		return t.figures[name][0]
	}
}

func (r row) values(f figure) []float64 {
	return r.pooled(func(t trial) []float64 { return []float64{f(t)} })
}

// pooled returns the samples of all trials.
func (r row) pooled(samples func(trial) []float64) (all []float64) {
	for _, t := range r.trials {
		if t.excluded != "" {
			return []float64{math.NaN()}
		}
		all = append(all, samples(t)...)
	}
	return all
}

func (r row) mean(f figure) float64 { return mean(r.values(f)) }

// of is the mean of a figure that the probe found.
func (r row) of(name string) float64 { return r.mean(found(name)) }

// variation is the coefficient of variation over the trials, in percent.
func (r row) variation(f figure) float64 {
	values := r.values(f)
	if len(values) > 1 && slices.Min(values) == slices.Max(values) {
		return 0
	}
	return 100 * stat.StdDev(values, nil) / math.Abs(mean(values))
}

// share says in how many of the trials something held.
func (r row) share(holds func(trial) bool) string {
	count := 0
	for _, t := range r.trials {
		if t.excluded == "" && holds(t) {
			count++
		}
	}
	return fmt.Sprintf("%d of %d", count, len(r.trials))
}

func mean(values []float64) float64 { return stat.Mean(values, nil) }

// percentile is by nearest rank.
func percentile(values []float64, percent float64) float64 {
	if len(values) == 0 || slices.ContainsFunc(values, math.IsNaN) {
		return math.NaN()
	}
	return stat.Quantile(percent/100, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func orNaN(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}

// find returns the first row that fits.
func (e *experiment) find(fits func(row) bool) (row, bool) {
	if i := slices.IndexFunc(e.rows, fits); i >= 0 {
		return e.rows[i], true
	}
	return row{}, false
}

// at returns the row of a point and a scheme. If there is none, all its figures are NaN.
func (e *experiment) at(pointName string, s scheme) row {
	if r, ok := e.find(func(r row) bool { return r.name == pointName && r.scheme.name == s.name }); ok {
		return r
	}
	return row{point: &point{}, scheme: s, trials: []trial{{excluded: campaign.StatusNotRun}}}
}

package sensitivity

import (
	"context"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
)

// runs makes the runs of variations in batches, and each of them once.
type runs struct {
	plan  *Plan
	after campaign.Compared
	// figure is the one that pairs are judged by, and read the one that decides whether runs have twins.
	figure, read string
	// places has all that is made or requested, and requested what the next batch is to make.
	places    map[runKey]*place
	requested []request
}

type runKey struct {
	site            *site
	scheme, changes string
}

// A place is where the runs of one scheme in one variation are stored.
type place struct {
	store *campaign.Store
	point int
}

type request struct {
	variation *variation
	schemes   []string
}

func newRuns(p *Plan, after campaign.Compared) *runs {
	figure := after.Comparison.Campaign.Measures[0]
	r := &runs{plan: p, after: after, figure: figure, read: figure, places: map[runKey]*place{}}
	// A run is repeated without its faults only if a verdict reads a figure of that twin.
	for _, v := range slices.Concat(p.verdicts...) {
		if v.expectation == nil {
			continue
		}
		for _, field := range v.expectation.Fields() {
			if slices.Contains(results.TwinFigures, field[strings.LastIndex(field, ".")+1:]) {
				r.read = field
			}
		}
	}
	return r
}

func keyOf(x *variation, scheme string) runKey { return runKey{x.site, scheme, x.changes(scheme)} }

// adopt takes the runs of an unvaried site from the comparison.
func (r *runs) adopt(x *variation, schemes []string) {
	for _, scheme := range schemes {
		r.places[keyOf(x, scheme)] = &place{r.after.Comparison, r.after.FirstSearch(x.site.point.Index)}
	}
}

func (r *runs) lacking(x *variation, schemes []string) []string {
	return slices.DeleteFunc(slices.Clone(schemes), func(scheme string) bool { return r.places[keyOf(x, scheme)] != nil })
}

// cost returns how many runs a request would add.
func (r *runs) cost(x *variation, schemes []string) int {
	return len(r.lacking(x, schemes)) * len(r.plan.seeds)
}

// request adds to the next batch, and returns how many runs that adds.
func (r *runs) request(x *variation, schemes []string) (added int) {
	schemes = r.lacking(x, schemes)
	if len(schemes) == 0 {
		return 0
	}
	for _, scheme := range schemes {
		r.places[keyOf(x, scheme)] = &place{point: len(r.requested)}
	}
	r.requested = append(r.requested, request{x, schemes})
	return len(schemes) * len(r.plan.seeds)
}

// finish makes the requested runs.
func (r *runs) finish(ctx context.Context, name, title string) error {
	requested := r.requested
	r.requested = nil
	if len(requested) == 0 {
		return nil
	}
	var points [][]campaign.Setting
	for _, q := range requested {
		points = append(points, q.variation.settings)
	}
	derived, err := r.plan.campaign.Derive(points, nil, r.plan.seeds)
	if err != nil {
		return err
	}
	derived.TrialsFor = r.read
	wanted := slices.DeleteFunc(derived.Runs(), func(run campaign.Run) bool {
		return !slices.Contains(requested[run.Point.Index].schemes, run.Scheme)
	})
	store, err := r.after.Stage(ctx, name, title, derived, wanted)
	for _, q := range requested {
		for _, scheme := range q.schemes {
			r.places[keyOf(q.variation, scheme)].store = store
		}
	}
	return err
}

// of returns a scheme's result for each seed.
func (r *runs) of(x *variation, scheme string, seeds []uint64) (all []*campaign.Result) {
	at := r.places[keyOf(x, scheme)]
	for _, seed := range seeds {
		all = append(all, at.store.Get(campaign.Run{Point: at.store.Campaign.Points[at.point], Scheme: scheme, Seed: seed}))
	}
	return all
}

func (r *runs) ofEach(x *variation, schemes []string, seeds []uint64) (all [][]*campaign.Result) {
	for _, scheme := range schemes {
		all = append(all, r.of(x, scheme, seeds))
	}
	return all
}

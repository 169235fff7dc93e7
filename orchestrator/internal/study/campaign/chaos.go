package campaign

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/chaos"
)

// In a campaign with chaos, each point and seed has a schedule of faults of its own.

const (
	failuresFolder = "failures"
	mostShrunk     = 8
)

type scheduleKey struct {
	point *Point
	seed  uint64
}

// readChaos follows readSeeds.
func (c *Campaign) readChaos() {
	section := c.Root.Child("chaos")
	if section == nil {
		return
	}
	if c.File.Chaos == nil {
		c.File.Chaos = &chaos.Spec{}
	}
	c.File.Chaos.Resolve(section)
	c.schedules = &sync.Map{}
	c.fixed = append(c.fixed, Setting{Key: "faults", Value: "[]"})
	for _, entry := range c.File.Sweep.Node.Entries() {
		if strings.HasPrefix(strings.ToLower(entry.Key()), "faults") {
			entry.Problemf("chaos draws the faults; remove this key, or chaos")
		}
	}
	if c.File.Seeds.Node == nil {
		c.Seeds = nil
		for i := range c.File.Chaos.Schedules {
			c.Seeds = append(c.Seeds, uint64(i+1))
		}
	} else if section.Child("schedules") != nil {
		section.At("schedules").Problemf("each seed has one schedule; give either schedules or seeds")
	}
}

// schedule draws in virtual time, so that both engines get the same faults.
func (c *Campaign) schedule(ctx context.Context, e virtual.Engine, p *Point, seed uint64) (chaos.Schedule, error) {
	if drawn, ok := c.schedules.Load(scheduleKey{p, seed}); ok {
		return drawn.(chaos.Schedule), nil
	}
	l, err := c.Lab(p.Settings, seed)
	if err != nil {
		return nil, err
	}
	traffic, err := chaos.Survey(ctx, e, l)
	if err != nil {
		return nil, err
	}
	drawn := c.File.Chaos.Draw(traffic)
	if len(drawn) == 0 {
		return nil, fmt.Errorf("none of the kinds of fault can happen where the data of %s moves; add others to chaos.kinds", l.Name)
	}
	c.schedules.Store(scheduleKey{p, seed}, drawn)
	return drawn, nil
}

func (x Runner) simulateChaos(ctx context.Context, s *Store, r Run, o run.Options) (*results.Summary, *chaos.Finding, error) {
	faults, err := s.Campaign.schedule(ctx, virtual.Like(x.Engine), r.Point, r.Seed)
	if err != nil {
		return nil, nil, err
	}
	drawn := Setting{Key: "faults", Value: faults.String()}
	l, err := s.Campaign.Lab(append(slices.Clip(r.Point.Settings), drawn), r.Seed)
	if err != nil {
		return nil, nil, err
	}
	plan, err := l.Plan(r.Scheme)
	if err != nil {
		return nil, nil, err
	}
	summary, finding, err := chaos.Try(ctx, x.Engine, plan, faults, o)
	if err == nil && summary == nil {
		err = s.panicked(r, finding.Violations[0].Reason, drawn, Setting{Key: "audit", Value: "true"})
	}
	return summary, finding, err
}

// withChaos lets a finding decide which flows had to complete.
func (row RunRow) withChaos(result *Result) RunRow {
	if result == nil || result.Chaos == nil {
		return row
	}
	row.Chaos = result.Chaos
	if row.Status == StatusOK || row.Status == StatusIncomplete {
		row.Status, row.Detail = StatusOK, ""
		if len(row.Chaos.Violations) > 0 {
			row.Status, row.Detail = StatusIncomplete, row.Chaos.Violations[0].Reason
		}
	}
	return row
}

var chaosColumns = []string{"chaos_faults", "chaos_hits", "chaos_excused", "chaos_violations", "chaos_schedule"}

func (t *Tables) chaosColumns() []string {
	if !t.Chaos {
		return nil
	}
	return chaosColumns
}

func (t *Tables) chaosCells(f *chaos.Finding) []string {
	if f == nil {
		return make([]string, len(t.chaosColumns()))
	}
	var names []string
	for _, v := range f.Violations {
		names = append(names, v.Name)
	}
	return []string{strconv.Itoa(f.Faults), strconv.Itoa(f.Hits), strconv.Itoa(f.Excused), strings.Join(names, " "), f.Schedule}
}

// Reproduction is a failure, shrunk to the lab file at Path unless there is an Err.
type Reproduction struct {
	Run
	// Broken is an invariant or an expectation.
	Broken string
	Path   string
	Faults int
	// Fast says that the lab fails when it is fast-forwarded.
	Fast bool
	Err  error
}

// Shrink makes a lab file of the first failure of each expectation, and of each invariant on each scheme.
func (s *Store) Shrink(ctx context.Context, e engine.Engine, done func(Reproduction)) error {
	if err := os.RemoveAll(filepath.Join(s.Dir, failuresFolder)); err != nil {
		return err
	}
	seen := map[[3]string]bool{}
	for _, r := range s.Campaign.Runs() {
		for _, f := range s.failures(r) {
			if key := [3]string{f.Scheme, f.Invariant, f.Expectation}; !seen[key] && len(seen) < mostShrunk {
				seen[key] = true
				reproduction := Reproduction{Run: r, Broken: f.Invariant + f.Expectation, Fast: s.Campaign.Fast}
				reproduction.Path, reproduction.Faults, reproduction.Err = s.shrink(ctx, e, r, f, len(seen))
				if ctx.Err() != nil {
					return ctx.Err()
				}
				done(reproduction)
			}
		}
	}
	return nil
}

// failures returns a run's violations, and the failed expectations that name its scheme first.
func (s *Store) failures(r Run) (failures []chaos.Failure) {
	result := s.Get(r)
	if result == nil || result.Chaos == nil {
		return nil
	}
	for _, v := range result.Chaos.Violations {
		failures = append(failures, chaos.Failure{Scheme: r.Scheme, Invariant: v.Name})
	}
	summary := func(scheme string) *results.Summary {
		if other := s.Get(Run{Point: r.Point, Scheme: scheme, Seed: r.Seed}); other != nil {
			return other.Summary
		}
		return nil
	}
	for _, e := range r.Point.expectations {
		if e.Schemes()[0] == r.Scheme && e.Evaluate(summary).Outcome == results.Failed {
			failures = append(failures, chaos.Failure{Expectation: e.Text})
		}
	}
	return failures
}

func (s *Store) shrink(ctx context.Context, e engine.Engine, r Run, f chaos.Failure, number int) (path string, faults int, err error) {
	if f.Faults, err = s.Campaign.schedule(ctx, virtual.Like(e), r.Point, r.Seed); err != nil {
		return "", 0, err
	}
	f.Load = func(o lab.Overrides) (*lab.Lab, error) {
		c, settings := *s.Campaign, slices.Clone(r.Point.Settings)
		if o.Schemes != nil {
			c.chosen = o.Schemes
		}
		for _, assignment := range o.Set {
			key, value, _ := strings.Cut(assignment, "=")
			settings = append(settings, Setting{Key: key, Value: value})
		}
		return c.Lab(settings, r.Seed)
	}
	shrunk, err := chaos.Shrink(ctx, e, f)
	if err != nil {
		return "", 0, err
	}
	path, err = shrunk.Write(filepath.Join(s.Dir, failuresFolder, strconv.Itoa(number)))
	return path, len(shrunk.Faults), err
}

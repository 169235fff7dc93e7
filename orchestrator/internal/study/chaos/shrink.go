package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
)

const (
	// mostAttempts bounds the candidates that one failure is tried on.
	mostAttempts = 400
	smallestSize = units.KB
)

// Failure is a schedule under which an invariant or an expectation failed.
type Failure struct {
	// Load returns the lab, with its seed and with more changes.
	Load   func(lab.Overrides) (*lab.Lab, error)
	Faults Schedule
	// Either Invariant was broken on Scheme, or Expectation failed.
	Scheme, Invariant, Expectation string
}

// Shrunk is the smallest lab that was found to fail in the same way.
type Shrunk struct {
	Lab    *lab.Lab
	Faults Schedule
	Reason string
}

// A candidate is a lab, as its changes to the one that failed.
type candidate struct {
	faults Schedule
	// traffic has assignments, as for --set.
	traffic []string
}

type shrinker struct {
	Failure
	engine   engine.Engine
	best     candidate
	shrunk   Shrunk
	attempts int
}

// Shrink removes and shortens faults, and then traffic, for as long as the
// failure persists. An expectation keeps its traffic, since its numbers describe that.
func Shrink(ctx context.Context, e engine.Engine, failure Failure) (*Shrunk, error) {
	s := &shrinker{Failure: failure, engine: e}
	if !s.accepts(ctx, candidate{faults: failure.Faults}) {
		return nil, cmp.Or(ctx.Err(), errors.New("the failure did not happen again, so it cannot be shrunk"))
	}
	for smaller := true; smaller; {
		smaller = s.shrinkFaults(ctx)
		smaller = s.Expectation == "" && s.shrinkTraffic(ctx) || smaller
	}
	return &s.shrunk, ctx.Err()
}

func (s *shrinker) shrinkFaults(ctx context.Context) (smaller bool) {
	for i := len(s.best.faults) - 1; i >= 0; i-- {
		smaller = s.accepts(ctx, candidate{slices.Delete(slices.Clone(s.best.faults), i, i+1), s.best.traffic}) || smaller
	}
	for i := range s.best.faults {
		for _, reduce := range []func(*Fault) bool{shorten, bringForward} {
			for {
				faults := slices.Clone(s.best.faults)
				if !reduce(&faults[i]) || !s.accepts(ctx, candidate{faults, s.best.traffic}) {
					break
				}
				smaller = true
			}
		}
	}
	return smaller
}

// shorten first tries a fault that lasts at a millisecond.
func shorten(f *Fault) bool {
	f.For = halve(cmp.Or(f.For, 2*units.Millisecond))
	return f.For > 0
}

// bringForward lets less traffic meet the fault.
func bringForward(f *Fault) bool {
	f.At = halve(f.At)
	return f.At > 0
}

func halve(t units.Time) units.Time { return t / 2 / units.Microsecond * units.Microsecond }

func (s *shrinker) shrinkTraffic(ctx context.Context) (smaller bool) {
	assign := func(format string, args ...any) bool {
		accepted := s.accepts(ctx, candidate{s.best.faults, append(slices.Clone(s.best.traffic), fmt.Sprintf(format, args...))})
		smaller = smaller || accepted
		return accepted
	}
	workloads := s.shrunk.Lab.Workloads()
	for i := len(workloads) - 1; i >= 0; i-- {
		if assign("traffic.%d=", i) {
			continue
		}
		for size := workloads[i].Size / 2; size >= smallestSize && assign("traffic.%d.size=%d", i, size); {
			size /= 2
		}
	}
	return smaller
}

func (s *shrinker) load(c candidate) (*lab.Lab, error) {
	o, expectations := lab.Overrides{}, strconv.Quote(s.Expectation)
	if s.Expectation == "" {
		o.Schemes, expectations = []string{s.Scheme}, ""
	}
	o.Set = slices.Concat([]string{"audit=true", "faults=" + c.faults.String(), "expect=[" + expectations + "]"}, c.traffic)
	return s.Load(o)
}

// accepts makes c the best candidate if it fails as the first did.
func (s *shrinker) accepts(ctx context.Context, c candidate) bool {
	s.attempts++
	if s.attempts > mostAttempts || ctx.Err() != nil {
		return false
	}
	l, err := s.load(c)
	if err != nil {
		return false
	}
	reason := s.reason(ctx, l, c.faults)
	if reason != "" {
		s.best, s.shrunk = c, Shrunk{l, c.faults, reason}
	}
	return reason != ""
}

// reason says how the failure shows in a lab, and is empty if it does not.
func (s *shrinker) reason(ctx context.Context, l *lab.Lab, faults Schedule) string {
	summaries := map[string]*results.Summary{}
	for _, scheme := range l.Schemes {
		plan, err := l.Plan(scheme.Name)
		if err != nil {
			return ""
		}
		summary, finding, err := Try(ctx, s.engine, plan, faults, run.Options{Twins: run.NoTwin})
		if err != nil {
			return ""
		}
		for _, v := range finding.Violations {
			if v.Name == s.Invariant {
				return v.Reason
			}
		}
		summaries[scheme.Name] = summary
	}
	for _, e := range l.Expectations {
		if verdict := e.Evaluate(func(scheme string) *results.Summary { return summaries[scheme] }); verdict.Outcome == results.Failed {
			return verdict.Detail
		}
	}
	return ""
}

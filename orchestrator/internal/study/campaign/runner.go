package campaign

import (
	"context"
	"errors"
	"sync"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/chaos"
	"gselab/switchd/units"
)

// Runner makes runs and stores them.
type Runner struct {
	Engine engine.Engine
	// Workers is how many run at once. Zero means one per core, as far as memory allows.
	Workers int
	// Progress, if set, is called after each stored run, one call at a time.
	Progress func(done, total int, r Run, result Result)
	// Advanced, if set, is called as the runs begin and after each of their steps, one call at a time.
	Advanced func(Advance)
}

// Run makes those of runs that the store lacks. A run that fails is stored as
// such. The error is the context's, the store's or an *engine.MissingError.
func (x Runner) Run(ctx context.Context, s *Store, runs []Run) error {
	runs = s.Missing(runs)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	workers, err := x.WorkersFor(runs)
	if err != nil {
		return err
	}
	var (
		running sync.WaitGroup
		mutex   sync.Mutex
		done    int
	)
	meter := x.newMeter(s.Campaign, runs, workers)
	slots := make(chan struct{}, workers)
	for _, r := range runs {
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-slots }()
			advance := meter.follow(r)
			result, err := x.store(ctx, s, r, advance)
			if err != nil {
				stop(err)
				return
			}
			advance(1)
			mutex.Lock()
			defer mutex.Unlock()
			done++
			if x.Progress != nil {
				x.Progress(done, len(runs), r, result)
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

func (x Runner) store(ctx context.Context, s *Store, r Run, advance func(done float64)) (Result, error) {
	summary, finding, err := x.simulate(ctx, s, r, run.Options{
		EngineName: s.identity.Engine, Twins: s.Campaign.twins(r.Point), Progress: func(_ units.Time, done float64) { advance(done) },
	})
	if _, missing := errors.AsType[*engine.MissingError](err); missing {
		return Result{}, err
	}
	if crash, panicked := errors.AsType[*run.PanicError](err); panicked {
		err = s.panicked(r, crash.Summary)
	}
	result := Result{Summary: summary}
	switch {
	case (err != nil || summary.Partial) && ctx.Err() != nil:
		return Result{}, ctx.Err()
	case err != nil:
		result = Result{Error: err.Error()}
	case summary.Partial:
		result = Result{Error: summary.InvalidReason}
	}
	result.Chaos = finding
	return result, s.put(r, result)
}

func (x Runner) simulate(ctx context.Context, s *Store, r Run, o run.Options) (_ *results.Summary, _ *chaos.Finding, err error) {
	defer run.Catch(r.Scheme, &err)
	if s.Campaign.File.Chaos != nil {
		return x.simulateChaos(ctx, s, r, o)
	}
	l, err := s.Campaign.Lab(r.Point.Settings, r.Seed)
	if err != nil {
		return nil, nil, err
	}
	plan, err := l.Plan(r.Scheme)
	if err != nil {
		return nil, nil, err
	}
	summary, err := run.Plan(ctx, x.Engine, plan, o)
	return summary, nil, err
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"gselab/orchestrator/internal/engine"
)

// A mode is one half of the test.
type mode struct {
	name   string
	faults bool
	shares mix
}

// The shares keep the mean run to some tens of milliseconds. Faults make a run longer.
var (
	healthy    = mode{"healthy", false, mix{medium: 0.15, heavy: 0.1}}
	withFaults = mode{"chaos", true, mix{medium: 0.06, heavy: 0.01}}
)

// mostSkipped is how many refusals for each run that is wanted end the test, as the schemes then suit hardly any lab.
const mostSkipped = 100

type soak struct {
	engine    engine.Engine
	firstSeed uint64
	schemes   []string
	workers   int
}

// run tries labs of consecutive seeds until it has made this many runs. The result does not depend on the workers.
func (s soak) run(ctx context.Context, m mode, runs int) (*tally, error) {
	t := &tally{mode: m, findings: map[class][]outcome{}}
	for t.runs < runs {
		if t.skipped > mostSkipped*runs {
			return nil, fmt.Errorf("validation refused %d of %d runs; choose other schemes", t.skipped, t.skipped+t.runs)
		}
		labs := make([][]outcome, min(s.batch(), (runs-t.runs+len(s.schemes)-1)/len(s.schemes)))
		err := s.each(len(labs), func(w worker, i int) (err error) {
			lab := draw(s.firstSeed+uint64(t.labs+i), m.shares)
			if m.faults {
				labs[i], err = w.tryWithFaults(ctx, lab, s.schemes)
			} else {
				labs[i], err = w.tryAll(ctx, lab, s.schemes)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, outcomes := range labs {
			t.add(outcomes)
		}
	}
	return t, nil
}

// batch is enough labs to keep the workers busy, and few enough to hold all their summaries.
func (s soak) batch() int { return 200 * s.workers }

// each shares the jobs 0 to count-1 among the workers.
func (s soak) each(count int, job func(w worker, i int) error) error {
	var next atomic.Int64
	work := func() error {
		dir, err := os.MkdirTemp("", "soak")
		if err != nil {
			return err
		}
		for i := int(next.Add(1)) - 1; i < count && err == nil; i = int(next.Add(1)) - 1 {
			err = job(worker{s.engine, dir}, i)
		}
		return errors.Join(err, os.RemoveAll(dir))
	}
	errs := make([]error, min(s.workers, count))
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() { errs[i] = work() })
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

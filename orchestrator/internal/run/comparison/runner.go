package comparison

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/explain"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// runner runs the schemes of a lab on one engine.
type runner struct {
	lab *lab.Lab
	// first is the plan of the first scheme.
	first      *engine.Plan
	engine     engine.Engine
	engineName string
	folder     *folder
	progress   run.Progress
	keepFlows  bool
	explains   bool
}

// schemeResult is what one scheme's run leaves in memory.
type schemeResult struct {
	summary *results.Summary
	// forReport is nil if nothing is written, and flows unless they were asked for.
	forReport *results.Scheme
	flows     []results.Flow
	seconds   float64
}

func (r *runner) workers() int {
	if r.engineName != engine.Virtual {
		return 1
	}
	if r.explains {
		return explain.Need(r.lab).AtOnce()
	}
	return min(r.lab.Need().AtOnce(), virtual.AtOnce(r.engine))
}

// runAll runs the schemes, and closes the engine. It returns those that have results, in the lab's order.
func (r *runner) runAll(ctx context.Context) ([]*schemeResult, error) {
	defer r.progress.Clear()
	announced := make(chan struct{})
	stopAnnouncing := context.AfterFunc(ctx, func() {
		r.progress.Log("Interrupted: writing partial results and cleaning up")
		close(announced)
	})

	schemes := make([]*schemeResult, len(r.lab.Schemes))
	failures := make([]error, len(schemes))
	// A scheme that cannot be run or saved keeps the later ones from starting.
	starting, stopStarting := context.WithCancel(ctx)
	defer stopStarting()
	slots := make(chan struct{}, r.workers())
	var running sync.WaitGroup
	for i := range schemes {
		slots <- struct{}{}
		if starting.Err() != nil {
			break
		}
		running.Go(func() {
			schemes[i], failures[i] = r.runOne(ctx, i)
			if failures[i] != nil {
				stopStarting()
			}
			<-slots
		})
	}
	running.Wait()
	failures = append(failures, r.engine.Close())

	schemes = slices.DeleteFunc(schemes, func(s *schemeResult) bool { return s == nil })
	if !stopAnnouncing() {
		<-announced
	}
	if left := len(r.lab.Schemes) - len(schemes); left > 0 && ctx.Err() != nil {
		failures = append(failures, fmt.Errorf("interrupted, with %s not run", spelling.Count(left, "scheme")))
	}
	return schemes, errors.Join(failures...)
}

func (r *runner) runOne(ctx context.Context, index int) (_ *schemeResult, err error) {
	defer r.progress.Finish(index)
	name, plan := r.lab.Schemes[index].Name, r.first
	defer run.Catch(name, &err)
	if index > 0 {
		if plan, err = r.lab.Plan(name); err != nil {
			return nil, err
		}
	}
	result, began := new(schemeResult), time.Now()
	options := run.Options{
		EngineName: r.engineName,
		Progress:   func(now units.Time, done float64) { r.progress.Update(index, name, now, done) },
		Keep:       func(s *results.Scheme) { result.forReport = s },
	}
	if r.folder != nil {
		options.Dir = filepath.Join(r.folder.staging(), name)
	}
	if r.keepFlows {
		options.KeepFlows = func(flows []results.Flow) { result.flows = flows }
	}
	if r.explains {
		err = r.runExplained(ctx, plan, options, result)
	} else {
		result.summary, err = run.Plan(ctx, r.engine, plan, options)
	}
	if result.summary == nil {
		return nil, err
	}
	result.seconds = time.Since(began).Seconds()
	return result, err
}

// runExplained traces a run in virtual time as it goes. One in containers is repeated there, which gives the same results.
func (r *runner) runExplained(ctx context.Context, plan *engine.Plan, o run.Options, result *schemeResult) (err error) {
	var x *explain.Explanation
	if e, isVirtual := r.engine.(virtual.Engine); isVirtual {
		result.summary, x, err = explain.Run(ctx, e, plan, o, nil)
	} else if result.summary, err = run.Plan(ctx, r.engine, plan, o); err == nil && !result.summary.Partial {
		x, err = explain.Again(ctx, plan, run.Options{Twins: run.NoTwin}, nil)
	}
	if x == nil || err != nil {
		return err
	}
	result.forReport.Why = x.Why
	return x.Write(o.Dir)
}

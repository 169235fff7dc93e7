package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/expect"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/report"
	"gselab/switchd/units"
)

// Virtual schemes run side by side while together they stay within this, and within the machine's memory.
const memoryAtOnce = 2 * units.GiB

// A comparison is one run of a lab: all its schemes, on one engine.
type comparison struct {
	lab *lab.Lab
	// first is the plan of the first scheme.
	first      *engine.Plan
	out        *results.Output
	engine     engine.Engine
	engineName string
	progress   *progress

	// summaries has those of the schemes that have results, in the lab's order.
	summaries []*results.Summary
	run       results.Run
	// kept has what the report needs of each of the lab's schemes, or nil.
	kept []*results.Scheme
}

func (c *comparison) workers() int {
	if c.engineName != virtualEngine {
		return 1
	}
	available, _ := memory.Available() // loading the lab has reported any error
	need := c.lab.Need()
	return min(need.RunsIn(min(available, memoryAtOnce)), need.Congested().RunsIn(available), runtime.GOMAXPROCS(0))
}

// runSchemes runs the schemes, and closes the engine.
func (c *comparison) runSchemes(ctx context.Context) error {
	defer c.progress.close()
	const stopping = "Interrupted: writing partial results and cleaning up"
	announced := make(chan struct{})
	stopAnnouncing := context.AfterFunc(ctx, func() {
		c.progress.log(stopping)
		close(announced)
	})

	summaries := make([]*results.Summary, len(c.lab.Schemes))
	failures := make([]error, len(summaries))
	c.kept = make([]*results.Scheme, len(summaries))
	// A scheme that cannot be run or saved keeps the later ones from starting.
	starting, stopStarting := context.WithCancel(ctx)
	defer stopStarting()
	slots := make(chan struct{}, c.workers())
	var running sync.WaitGroup
	for i := range summaries {
		if slots <- struct{}{}; starting.Err() != nil {
			break
		}
		running.Go(func() {
			if summaries[i], failures[i] = c.runScheme(ctx, i); failures[i] != nil {
				stopStarting()
			}
			<-slots
		})
	}
	running.Wait()
	failures = append(failures, c.engine.Close())

	c.summaries = slices.DeleteFunc(summaries, func(s *results.Summary) bool { return s == nil })
	if !stopAnnouncing() {
		<-announced
	}
	if left := len(c.lab.Schemes) - len(c.summaries); left > 0 && ctx.Err() != nil {
		failures = append(failures, fmt.Errorf("interrupted, with %s not run", count(int64(left), "scheme")))
	}
	return errors.Join(failures...)
}

func (c *comparison) runScheme(ctx context.Context, index int) (_ *results.Summary, err error) {
	defer c.progress.finish(index)
	name, plan := c.lab.Schemes[index].Name, c.first
	if index > 0 {
		if plan, err = c.lab.Plan(name); err != nil {
			return nil, err
		}
	}
	return run.Plan(ctx, c.engine, plan, run.Options{
		EngineName: c.engineName, Dir: filepath.Join(c.out.Staging, name),
		Progress: func(now units.Time, done float64) { c.progress.update(index, name, now, done) },
		Keep:     func(s *results.Scheme) { c.kept[index] = s },
	})
}

// save judges the expectations and completes the result folder.
func (c *comparison) save() error {
	var fabric results.Fabric
	c.run, fabric = results.Describe(c.first)
	c.run.Version, c.run.Engine = programVersion(), c.engineName
	byName := map[string]*results.Summary{}
	for _, s := range c.summaries {
		c.run.Schemes, byName[s.Scheme] = append(c.run.Schemes, s.Scheme), s
	}
	for _, e := range c.lab.Expectations {
		c.run.Verdicts = append(c.run.Verdicts, judge(e, byName))
	}
	err := results.WriteRun(c.out.Staging, &c.run, &fabric)
	if err == nil {
		schemes := slices.DeleteFunc(c.kept, func(s *results.Scheme) bool { return s == nil })
		err = report.WriteFolder(c.out.Staging, &results.Folder{Run: c.run, Fabric: fabric, Schemes: schemes})
	}
	return errors.Join(err, c.out.Commit(&c.run))
}

// judge evaluates an expectation, unless the figures cannot be trusted.
func judge(e expect.Expectation, summaries map[string]*results.Summary) results.Verdict {
	for _, scheme := range e.Schemes() {
		if s := summaries[scheme]; s != nil && !s.Valid {
			return results.Verdict{Expectation: e.Text, Outcome: results.Skipped, Detail: "the run of " + scheme + " is invalid"}
		}
	}
	return e.Evaluate(func(scheme string) *results.Summary { return summaries[scheme] })
}

// shortfall says why the run does not count as a success, if it does not.
func (c *comparison) shortfall() error {
	var reasons []string
	for _, s := range c.summaries {
		if !s.Valid {
			reason := fmt.Sprintf("the run of %s is invalid", s.Scheme)
			if s.Partial {
				reason += ": " + s.InvalidReason
			}
			reasons = append(reasons, reason)
			continue
		}
		var failed, unfinished int64
		for name, group := range s.Groups {
			if !slices.ContainsFunc(c.lab.Expectations, func(e expect.Expectation) bool { return e.CountsFlowsOf(s.Scheme, name) }) {
				failed, unfinished = failed+group.FlowsFailed, unfinished+group.FlowsUnfinished
			}
		}
		if failed > 0 {
			reasons = append(reasons, fmt.Sprintf("%s failed on %s (%s says why)",
				count(failed, "flow"), s.Scheme, filepath.Join(c.out.Dir, s.Scheme, results.FailuresFile)))
		}
		switch {
		case unfinished == 0:
		case s.Diagnosis == results.NothingCanStart:
			reasons = append(reasons, fmt.Sprintf("%s on %s could never start", count(unfinished, "flow"), s.Scheme))
		case s.Stalled:
			reasons = append(reasons, fmt.Sprintf("%s on %s could never end", count(unfinished, "flow"), s.Scheme))
		default:
			reasons = append(reasons, fmt.Sprintf("%s on %s had not ended by the lab's stop, %v", count(unfinished, "flow"), s.Scheme, c.first.Stop))
		}
	}
	var unmet int64
	for _, verdict := range c.run.Verdicts {
		if verdict.Outcome == results.Failed {
			unmet++
		}
	}
	if unmet > 0 {
		reasons = append(reasons, count(unmet, "expectation")+" failed")
	}
	if len(reasons) == 0 {
		return nil
	}
	return errors.New(strings.Join(reasons, "; "))
}

package main

import (
	"context"
	"iter"
	"slices"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/chaos"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// The shrinking of one finding ends after this many tries, or once they have made this many frames.
const (
	mostTries        = 300
	mostShrinkFrames = 10_000_000
)

// shrink returns the smallest lab that it finds on which the scheme still has a finding of this kind.
func (w worker) shrink(ctx context.Context, best outcome, kind string) (outcome, error) {
	tries, frames := 0, int64(0)
	accepts := func(s sketch) (bool, error) {
		if tries >= mostTries || frames >= mostShrinkFrames {
			return false, nil
		}
		o, err := w.try(ctx, s, best.scheme)
		tries, frames = tries+1, frames+o.frames
		again := o.has(kind)
		if again {
			best = o
		}
		return again, err
	}
	if len(best.lab.faults) > 0 && !slices.Contains([]string{runaway, refusedFaults}, kind) {
		if _, err := accepts(w.shrinkFaults(ctx, best, kind)); err != nil {
			return best, err
		}
	}
	// After a step that works, the search goes on with the step in that place, and it ends after a round without one.
	for next, failed := 0, 0; ; {
		candidates := slices.Collect(smaller(best.lab))
		if failed >= len(candidates) {
			return best, nil
		}
		accepted, err := accepts(candidates[next%len(candidates)])
		switch {
		case err != nil:
			return best, err
		case accepted:
			failed = 0
		default:
			next, failed = next%len(candidates)+1, failed+1
		}
	}
}

// shrinkFaults has chaos shrink the faults and the traffic. The lab stays as it is if that fails.
func (w worker) shrinkFaults(ctx context.Context, o outcome, kind string) sketch {
	s := o.lab.clone()
	path, err := s.write(w.dir, "lab", "", o.scheme)
	if err != nil {
		return s
	}
	load := func(overrides lab.Overrides) (*lab.Lab, error) { return lab.Load(path, overrides) }
	failure := chaos.Failure{Load: load, Faults: s.faults, Scheme: o.scheme, Invariant: kind}
	shrunk, err := chaos.Shrink(ctx, &limited{Engine: w.engine}, failure)
	if err != nil {
		return s
	}
	s.faults, s.traffic = shrunk.Faults, nil
	for _, kept := range shrunk.Lab.Workloads() {
		e := o.lab.traffic[slices.IndexFunc(o.lab.traffic, func(e entry) bool { return e.name == kept.Name })]
		if kept.Size > 0 {
			e.size = kept.Size
		}
		s.traffic = append(s.traffic, e)
	}
	return s
}

// smaller yields the labs that are one step smaller or plainer. Validation refuses those that make no sense.
func smaller(s sketch) iter.Seq[sketch] {
	return func(yield func(sketch) bool) {
		text := s.text("")
		for _, step := range slices.Concat(fabricSteps(s), trafficSteps(s)) {
			next := s.clone()
			step(&next)
			if next.hosts() >= 2 && next.text("") != text && !yield(next) {
				return
			}
		}
	}
}

type step func(*sketch)

func trafficSteps(s sketch) (steps []step) {
	for i := range s.traffic {
		if len(s.traffic) > 1 {
			steps = append(steps, func(s *sketch) { s.traffic = slices.Delete(s.traffic, i, i+1) })
		}
		for _, change := range []func(*entry){
			func(e *entry) { e.repeat = 1 },
			func(e *entry) { e.size = halfSize(e.size) },
			func(e *entry) { e.members = max(2, e.membersIn(s)/2) },
			func(e *entry) { e.operation = "" },
			func(e *entry) { e.priority = frame.DataPriority },
			func(e *entry) { e.at = 0 },
			func(e *entry) { e.after = "" },
			func(e *entry) { e.options = nil },
		} {
			steps = append(steps, func(s *sketch) { change(&s.traffic[i]) })
		}
	}
	return steps
}

// halfSize rounds down to whole kilobytes, which read better, and stops at one.
func halfSize(size units.Bytes) units.Bytes {
	return max(min(size, units.KB), size/2/units.KB*units.KB)
}

func fabricSteps(s sketch) []step {
	steps := []step{
		func(s *sketch) { s.gsos = false },
		func(s *sketch) { s.servers = servers{} },
		func(s *sketch) { s.rails = 0 },
		func(s *sketch) { s.leavesPerHost = 0 },
		func(s *sketch) { s.odd = cable{} },
		func(s *sketch) { s.buffer = 0 },
		func(s *sketch) { s.payload = 0 },
	}
	for i := range s.keys {
		steps = append(steps, func(s *sketch) { s.keys = slices.Delete(s.keys, i, i+1) })
	}
	for i := range s.tiers {
		if len(s.tiers) > 1 {
			steps = append(steps, func(s *sketch) {
				s.tiers = slices.Delete(s.tiers, i, i+1)
				s.tiers[len(s.tiers)-1].up = 0
			})
		}
		for _, change := range []func(*tier){
			func(t *tier) { t.down = (t.down + 1) / 2 },
			func(t *tier) { t.down = max(1, t.down-1) },
			func(t *tier) { t.up = (t.up + 1) / 2 },
			func(t *tier) { t.parallel = 1 },
			func(t *tier) { t.rate = 100 * units.Gbps },
			func(t *tier) { t.delay = units.Microsecond },
		} {
			steps = append(steps, func(s *sketch) { change(&s.tiers[i]) })
		}
	}
	return steps
}

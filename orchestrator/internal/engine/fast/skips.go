package fast

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
)

// mostStretches bounds those of a result.
const mostStretches = 512

// hindrance is why packets are being simulated.
type hindrance int

const (
	changing hindrance = iota
	unsettled
	faulty
)

var hindrances = [...]string{
	changing:  "connections began and ended before their rates could be measured, and their bursts did not repeat",
	unsettled: "the rates did not settle",
	faulty:    "faults were in force, or being recovered from",
}

// skips counts what became of the messages' bytes.
type skips struct {
	// drained is the bytes of stale pieces, which the fabric carried besides those simulated.
	simulated, skipped, drained units.Bytes
	// hindered splits those simulated, up to blamed.
	hindered  [len(hindrances)]units.Bytes
	blamed    units.Bytes
	stretches []engine.Stretch
}

// carried returns the bytes that the devices have counted.
func (s *skips) carried() units.Bytes { return s.simulated + s.drained }

// blame puts the bytes simulated since the last call down to a hindrance.
func (s *skips) blame(h hindrance) {
	s.hindered[h] += s.simulated - s.blamed
	s.blamed = s.simulated
}

// add notes a skipped time. It joins that to the last stretch if they touch, and else the nearest two if there are too many.
func (s *skips) add(from, until units.Time) {
	if from >= until {
		return
	}
	s.stretches = append(s.stretches, engine.Stretch{From: from, Until: until, Skipped: until - from})
	gapBefore := func(i int) units.Time { return s.stretches[i].From - s.stretches[i-1].Until }
	nearest := len(s.stretches) - 1
	if nearest == 0 || gapBefore(nearest) > 0 && len(s.stretches) <= mostStretches {
		return
	}
	for i := 1; i < len(s.stretches); i++ {
		if gapBefore(i) < gapBefore(nearest) {
			nearest = i
		}
	}
	s.stretches[nearest-1].Until = s.stretches[nearest].Until
	s.stretches[nearest-1].Skipped += s.stretches[nearest].Skipped
	s.stretches = slices.Delete(s.stretches, nearest, nearest+1)
}

func (s *skips) report() *engine.Skips {
	report := &engine.Skips{Stretches: slices.Clone(s.stretches), Bytes: s.skipped, AllBytes: s.skipped + s.simulated}
	if most := slices.Max(s.hindered[:]); most > 0 {
		report.Hindrance = hindrances[slices.Index(s.hindered[:], most)]
	}
	return report
}

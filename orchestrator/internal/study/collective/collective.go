// Package collective times a collective over a range of sizes, as nccl-tests does.
package collective

import (
	"errors"
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
)

// Group is the name of the traffic entry that is timed.
const Group = "collective"

// Names are the collectives that can be swept.
var Names = []string{"allreduce", "allgather", "reducescatter", "alltoall", "moe"}

// Spec describes a sweep.
type Spec struct {
	// Name is one of Names.
	Name string
	// Datatype is what the table calls an element, and ElementSize its size.
	Datatype    string
	ElementSize units.Bytes
	// WarmUp is how many of the iterations are not timed.
	WarmUp int
	// Sizes rise, and there is at least one.
	Sizes []units.Bytes
	// Load returns the lab at one size. Its first traffic entry is the collective, named Group.
	Load func(size units.Bytes) (*lab.Lab, error)
}

// A Sweep is one collective at several sizes, on every scheme of a lab.
type Sweep struct {
	spec Spec
	// Largest is the lab at the last size.
	Largest *lab.Lab
	// first is the first plan of Largest.
	first *engine.Plan
	// sizes are those of the spec, in whole elements.
	sizes []units.Bytes
}

// New checks a sweep. Any error is in the spec or its lab.
func New(spec Spec) (_ *Sweep, err error) {
	s := &Sweep{spec: spec}
	// The largest size has the most flows, so it shows any problem before the work starts.
	if s.Largest, err = spec.Load(spec.Sizes[len(spec.Sizes)-1]); err != nil {
		return nil, err
	}
	if s.first, err = s.Largest.Plan(s.Largest.Schemes[0].Name); err != nil {
		return nil, err
	}
	if s.first.Groups[0] != Group || s.first.Collectives[0].Ranks == 0 {
		return nil, errors.New("--set has replaced the collective; add other traffic after it, as in --set traffic.1={...}")
	}
	if s.sizes, err = wholeElements(spec.Sizes, s.sizePerCount()); err != nil {
		return nil, err
	}
	return s, nil
}

// Rows is the number of runs: one for each scheme at each size.
func (s *Sweep) Rows() int { return len(s.Largest.Schemes) * len(s.sizes) }

// Times estimates each row on one core, as its size's share of the largest.
func (s *Sweep) Times() (rows []effort.Span) {
	for i := range s.Largest.Schemes {
		largest := effort.Of(s.first, &s.Largest.Schemes[i].Settings).Time(s.first.Fast, 1)
		for _, size := range s.sizes {
			rows = append(rows, largest.Times(float64(size)/float64(s.sizes[len(s.sizes)-1])))
		}
	}
	return rows
}

// sizePerCount is the bytes of one element, on every rank unless all share the buffer.
func (s *Sweep) sizePerCount() units.Bytes {
	if s.spec.Name == "allreduce" || s.spec.Name == "moe" {
		return s.spec.ElementSize
	}
	return s.spec.ElementSize * units.Bytes(s.first.Collectives[0].Ranks)
}

// wholeElements rounds sizes down, as nccl-tests does, and drops those that vanish or repeat.
func wholeElements(sizes []units.Bytes, element units.Bytes) ([]units.Bytes, error) {
	var whole []units.Bytes
	for _, size := range sizes {
		if size >= element {
			whole = append(whole, size-size%element)
		}
	}
	if whole == nil {
		return nil, fmt.Errorf("no size has room for a count of 1, which takes %d bytes; raise -e", element)
	}
	return slices.Compact(whole), nil
}

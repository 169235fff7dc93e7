package traffic

import (
	"math/rand/v2"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// libraryKeys are those of a pattern that can also be played as a program.
var libraryKeys = []string{"library", "nccl", "flow_rows"}

// isProgram says that an entry which could be flows is played as a program: if it asks for NCCL, or has too many for a lab to hold.
func (e *entry) isProgram(flows float64) bool {
	e.library(plainLibrary)
	if e.usesNCCL(plainLibrary) {
		return true
	}
	writes := e.operation() == device.Write
	if writes && e.env.Servers.Rails > 1 && (e.PXN == nil || *e.PXN) {
		flows *= 2 // each may go by a proxy
	}
	if flows > MaxFlows && writes {
		return true
	}
	if flows > MaxFlows {
		e.failf("operation", "this makes about %.0f flows, and past %d only RDMA writes can be played; "+
			"remove this, or use fewer ranks or iterations", flows, MaxFlows)
	}
	if e.FlowRows != 0 {
		e.failf("flow_rows", "each flow of library plain has a row; remove this, or write library: nccl")
	}
	return false
}

// repeating returns the source of n ranks that compute and then run some operations together, so many times.
// If shares is not nil, it draws the split that they name.
func (e *entry) repeating(n, times int, place func(*rand.Rand) []uint32, ops []program.Op, shares func(*rand.Rand) []units.Bytes) source {
	g, computed := new(program.Graph), program.None
	if e.Compute > 0 {
		computed = g.Add(program.Op{Duration: e.Compute})
	}
	for _, op := range ops {
		g.Add(op, computed)
	}
	g.Seal()
	p := program.Program{Graphs: []*program.Graph{g}, Groups: [][]int32{make([]int32, n)}}
	for rank := range p.Groups[0] {
		p.Groups[0][rank], p.Ranks = int32(rank), append(p.Ranks, program.Rank{Groups: []int32{0}})
	}
	return e.sourceOf(&p, &programSource{
		place: place, library: e.library(plainLibrary), steps: times,
		program: func(random *rand.Rand) *built {
			drawn := p
			if shares != nil {
				drawn.Shares = [][]units.Bytes{shares(random)}
			}
			return &built{Program: &drawn, idealStep: e.Compute}
		},
	})
}

package traffic

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
)

// programKeys are the optional keys of a pattern that calls playing.
var programKeys = []string{"hosts", "placement", "jobs", "library", "nccl", "flow_rows"}

// built is a sealed program that can finish.
type built struct {
	*program.Program
	// idealStep is how long a step takes on a network that takes no time.
	idealStep units.Time
	// library is the one to use unless the entry names one.
	library string
}

// programSource is how an entry's jobs run.
type programSource struct {
	// program may draw from the entry's random stream.
	program func(*rand.Rand) *built
	// place returns the hosts of all ranks, job after job.
	place   func(*rand.Rand) []uint32
	library collective.Library
	steps   int
	// trains says that a step is one of training, and not just a collective.
	trains bool
}

// playing returns the source of a pattern whose ranks run a program so many times. The function build makes it, unsealed,
// with the library that suits it. It returns nil after it has noted a problem. A program that cannot run is blamed on key.
func (e *entry) playing(key string, steps int, build func() (p *program.Program, library string)) source {
	b := e.buildOnce(key, build)
	if b == nil {
		return source{}
	}
	if steps > 0 && b.idealStep > (units.MaxTime-e.At)/units.Time(steps) {
		e.failf("steps", "%d steps compute for %.0fs, and the longest run is %gs; use fewer",
			steps, float64(steps)*b.idealStep.Seconds(), units.MaxTime.Seconds())
	}
	place := e.placeRanks("hosts", len(b.Ranks))
	return e.sourceOf(b.Program, &programSource{
		program: func(*rand.Rand) *built { return b }, place: place, library: e.library(b.library), steps: steps, trains: true,
	})
}

// buildOnce keeps the program under all that the entry says, as a large one takes seconds.
func (e *entry) buildOnce(key string, build func() (*program.Program, string)) *built {
	unnamed := e.Workload
	unnamed.Name = ""
	said, err := json.Marshal(unnamed)
	if b := e.env.built[string(said)]; b != nil {
		return b
	}
	p, library := build()
	if p == nil {
		return nil
	}
	b := &built{Program: p, library: library}
	if problem := b.seal(); problem != nil {
		if e.File != "" {
			problem = fmt.Errorf("%s: %w", e.File, problem)
		}
		e.failf(key, "%v", problem)
		return nil
	}
	if e.env.built != nil && err == nil && len(e.problems) == 0 {
		e.env.built[string(said)] = b
	}
	return b
}

func (b *built) seal() (err error) {
	if err = b.Seal(); err == nil {
		b.idealStep, err = b.Rehearse()
	}
	return err
}

// sourceOf estimates the rows of a source whose programs are all like p.
func (e *entry) sourceOf(p *program.Program, s *programSource) source {
	if e.operation() != device.Write {
		e.failf("operation", "these ranks send with RDMA writes, as NCCL does; remove this")
	}
	e.checkRange("flow_rows", float64(e.FlowRows), MaxFlows, "")
	// A ring or a tree has a few neighbours, and a connection a few sizes of message.
	const neighbours, sizes = 2, 4
	peers := make([]map[int32]bool, len(p.Graphs))
	for i, g := range p.Graphs {
		peers[i] = map[int32]bool{}
		for j := range g.Ops {
			if op := &g.Ops[j]; op.Verb != program.Compute {
				peers[i][op.Slot] = peers[i][op.Slot] || op.Verb == program.AllToAll
			}
		}
	}
	var pairs, ofAllToAll float64
	for _, rank := range p.Ranks {
		for slot, toAll := range peers[rank.Graph] {
			others := len(p.Groups[rank.Groups[slot]]) - 1
			if toAll {
				ofAllToAll += float64(others * max(e.Jobs, 1))
			} else {
				others = min(others, neighbours)
			}
			pairs += float64(others * max(e.Jobs, 1))
		}
	}
	if ofAllToAll > MaxFlows {
		e.failf("pattern", "this makes at least %.0f flows, one for each pair of an all-to-all, and a lab holds at most %d; use smaller groups",
			ofAllToAll, MaxFlows)
		return source{}
	}
	return source{program: s, pairs: pairs, count: max(float64(e.FlowRows), min(sizes*pairs, max(pairs, MaxFlows)))}
}

package traffic

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gselab/switchd/units"
)

// MaxFlows is the most flows that a lab holds. Every flow is kept for its row
// in the results, so this bounds the memory of a run.
const MaxFlows = 5_000_000

const fewerFlows = "use fewer hosts, fewer iterations, a lower load or a shorter time"

// Generate returns the flows of a lab, entry by entry and within an entry in
// order of start. An entry's flows depend on the seed, the environment and that
// entry alone, apart from their IDs, and from the origin of time that files of
// ns-3 share. Names must differ; entries without one are told apart by their
// place in the list.
func Generate(workloads []Workload, env Environment, seed uint64) ([]Flow, error) {
	workloads = slices.Clone(workloads)
	sources, expected, err := prepareAll(workloads, env)
	if err != nil {
		return nil, err
	}
	if expected > MaxFlows {
		return nil, fmt.Errorf("the traffic makes about %.0f flows, and a lab holds at most %d; %s", expected, MaxFlows, fewerFlows)
	}
	if err := shareOrigin(workloads, sources); err != nil {
		return nil, err
	}
	flows := make([]Flow, 0, int(expected*1.01))
	var triggers Trigger
	for group, w := range workloads {
		first, operation := len(flows), w.operation()
		for f := range sources[group].flows(randomStream(seed, w.Name)) {
			if len(flows) == MaxFlows {
				return nil, fmt.Errorf("the traffic makes more than the %d flows that a lab holds; %s", MaxFlows, fewerFlows)
			}
			f.Group, f.Start = group, w.At+f.Start
			if w.Priority != nil {
				f.Priority = uint8(*w.Priority)
			}
			f.Operation = cmp.Or(f.Operation, operation)
			flows = append(flows, f)
		}
		sortByStart(flows[first:])
		triggers = renumberTriggers(flows[first:], triggers)
	}
	for id := range flows {
		flows[id].ID = id
	}
	return flows, nil
}

// renumberTriggers moves an entry's triggers above those taken, and returns the highest.
func renumberTriggers(flows []Flow, taken Trigger) (last Trigger) {
	last = taken
	for i := range flows {
		for _, t := range [...]*Trigger{&flows[i].After.Trigger, &flows[i].Also.Trigger, &flows[i].OnCompleted, &flows[i].OnDelivered} {
			if *t != 0 {
				*t += taken
				last = max(last, *t)
			}
		}
	}
	return last
}

// prepareAll checks the workloads and fills in their defaults.
func prepareAll(workloads []Workload, env Environment) (sources []source, expected float64, err error) {
	var errs []error
	named := map[string]bool{}
	for i, w := range workloads {
		if w.Name == "" {
			w.Name = fmt.Sprintf("#%d", i+1)
		}
		if named[w.Name] {
			errs = append(errs, fmt.Errorf("two traffic entries are named %q; rename one", w.Name))
		}
		named[w.Name] = true
		resolved, flows, problems := prepare(w, env)
		for _, p := range problems {
			errs = append(errs, fmt.Errorf("traffic %s: %s: %s", w.Name, p.Key, p.Message))
		}
		workloads[i] = resolved
		sources = append(sources, flows)
		expected += flows.count
	}
	return sources, expected, errors.Join(errs...)
}

// randomStream returns an entry's own random numbers.
func randomStream(seed uint64, name string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "traffic %d %s", seed, name))))
}

// sortByStart keeps the order of flows that start together. A flow is large, so
// it sorts their keys, and then moves each flow once.
func sortByStart(flows []Flow) {
	sorted := true
	for i := 1; i < len(flows) && sorted; i++ {
		sorted = flows[i-1].Start <= flows[i].Start
	}
	if sorted {
		return
	}
	type key struct {
		start units.Time
		from  int
	}
	keys := make([]key, len(flows))
	for i := range flows {
		keys[i] = key{flows[i].Start, i}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(a.start, b.start), a.from-b.from) })
	for first := range keys {
		displaced, to := flows[first], first
		for keys[to].from != first {
			from := keys[to].from
			flows[to], keys[to].from, to = flows[from], to, from
		}
		flows[to], keys[to].from = displaced, to
	}
}

package traffic

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/job"
)

// MaxFlows is the most flows that a lab holds. Every flow is kept for its row
// in the results, so this bounds the memory of a run.
const MaxFlows = 5_000_000

const fewerFlows = "use fewer hosts, fewer iterations, a lower load or a shorter time"

// Traffic is all that a lab's hosts play.
type Traffic struct {
	// Flows has those of the programs last, and those of sketched programs last of all.
	Flows    []Flow
	Programs []*Program
	Servers  Servers
}

// Generate returns the flows of a lab, entry by entry and within an entry in
// order of start. An entry's flows depend on the seed, the environment and that
// entry alone, apart from their IDs, and from the origin of time that files of
// ns-3 share. Names must differ; entries without one are told apart by their
// place in the list. It refuses an entry that needs Make.
func Generate(workloads []Workload, env Environment, seed uint64) ([]Flow, error) {
	t, err := Make(workloads, env, seed)
	if err != nil {
		return nil, err
	}
	if len(t.Programs) > 0 {
		return nil, fmt.Errorf("traffic entry %d makes its messages as it runs, and is no list of flows; use Make", t.Programs[0].Group+1)
	}
	return t.Flows, nil
}

// Make is Generate for any entries, those that are programs too.
func Make(workloads []Workload, env Environment, seed uint64) (*Traffic, error) {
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
	t := &Traffic{Flows: make([]Flow, 0, int(expected*1.01)), Servers: env.Servers}
	maker := programMaker{Traffic: t, hostRates: env.HostRates, numbering: job.Numbering{}}
	var programs []placed
	var triggers Trigger
	firsts := make([]int, len(workloads)+1)
	for group := range workloads {
		w, s := &workloads[group], &sources[group]
		if s.program == nil {
			triggers, err = t.addFlows(group, w, s, randomStream(seed, w.Name), triggers)
		} else {
			programs = append(programs, placed{})
			programs[len(programs)-1], err = maker.place(group, w, s, randomStream(seed, w.Name))
		}
		if err != nil {
			return nil, fmt.Errorf("traffic %s: %w", w.Name, err)
		}
		firsts[group+1] = len(t.Flows)
	}
	flowsOf := func(group int) []Flow { return t.Flows[firsts[group]:firsts[group+1]] }
	if err := t.order(workloads, flowsOf, triggers); err != nil {
		return nil, err
	}
	for _, sketched := range []bool{false, true} {
		for _, p := range programs {
			if p.Sketched != sketched {
				continue
			}
			if err := maker.addRows(p); err != nil {
				return nil, fmt.Errorf("traffic %s: %w", workloads[p.Group].Name, err)
			}
		}
	}
	for id := range t.Flows {
		f := &t.Flows[id]
		f.ID, f.InServer = id, env.Servers.Join(f.Src, f.Dst)
	}
	return t, nil
}

// addFlows appends those of an entry. Their triggers come after taken, and it returns the highest.
func (t *Traffic) addFlows(group int, w *Workload, s *source, random *rand.Rand, taken Trigger) (Trigger, error) {
	first, operation := len(t.Flows), w.operation()
	tooMany := fmt.Errorf("it makes more than the %d flows that a lab holds; %s", MaxFlows, fewerFlows)
	for f := range s.flows(random) {
		if len(t.Flows) == MaxFlows {
			return 0, tooMany
		}
		f.Group, f.Start, f.Rate = group, w.At+f.Start, w.Rate
		if w.Priority != nil {
			f.Priority = uint8(*w.Priority)
		}
		f.Operation = cmp.Or(f.Operation, operation)
		t.Flows = append(t.Flows, f)
	}
	sortByStart(t.Flows[first:])
	taken = renumberTriggers(t.Flows[first:], taken)
	if w.usesPXN(s) {
		t.Flows, taken = throughProxies(t.Flows, first, t.Servers, taken)
	}
	if len(t.Flows) > MaxFlows {
		return 0, tooMany
	}
	return taken, nil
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
		if flows.program == nil {
			expected += flows.count
		}
	}
	problems := CheckOrder(workloads)
	for _, i := range slices.Sorted(maps.Keys(problems)) {
		errs = append(errs, fmt.Errorf("traffic %s: after: %s", workloads[i].Name, problems[i].Message))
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

// Package benchmark runs the tests of the IETF's draft on benchmarking AI training fabrics, on the fabric and schemes of a lab.
//
// draft.go lists the draft's tests. Each is a view of one or more experiments, and each experiment (experiment.go) is a campaign
// that is generated for the fabric (fabric.go), saved in the folder (folder.go) and run as any other (run.go, slurm.go).
// A campaign keeps only summaries, so probes watch the runs for what those lack (probe.go). The trials of a point and a scheme form
// a row (row.go), from which a test makes the draft's tables (report.go).
// Most other files each have an experiment, with the tests that show it.
package benchmark

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
)

// Options say what is benchmarked, and where the results go.
type Options struct {
	Dir string
	// Tests are sections or categories of the draft, such as 9.1 or 7. Without any, all are run.
	Tests []string
	// Seeds is the number of trials. They have the lab's seed and those after it.
	Seeds int
	Scale Scale
	// Fast fast-forwards the experiments that do not follow single packets.
	Fast bool
}

// Benchmark is the chosen tests, checked against the lab and the folder.
type Benchmark struct {
	options Options
	bench   *bench
	chosen  []string
	// experiments are those that the chosen tests need, in the order of the first that does.
	experiments []*experiment
}

// bench is what experiments are designed for.
type bench struct {
	*fabric
	Scale
	lab     *lab.Lab
	schemes []scheme
}

func newBench(l *lab.Lab, scale Scale) (*bench, error) {
	plan, err := l.Plan(l.Schemes[0].Name)
	if err != nil {
		return nil, err
	}
	return &bench{fabric: survey(plan), Scale: scale, lab: l, schemes: schemesOf(l)}, nil
}

// Load is lab.Load for a lab of which only the fabric and the schemes count.
func Load(nameOrPath string, overrides lab.Overrides) (*lab.Lab, error) {
	const anyTraffic = lab.TrafficList + "=[{pattern: flow, from: h0, to: h1, size: 1}]"
	// A key must be there to be removed.
	replaced := []string{anyTraffic, lab.FaultList + "=[]", "expect=[]", "linux=[]", "audit=false", "stop=1s", "real_time={}", "real_time="}
	overrides.Set = slices.Concat(overrides.Set, replaced)
	const source = "the benchmark's traffic"
	overrides.Sources = map[string]string{anyTraffic: source}
	l, err := lab.Load(nameOrPath, overrides)
	if err != nil && strings.HasPrefix(err.Error(), source) {
		return nil, fmt.Errorf("%s: a benchmark needs two hosts or more, and a path from h0 to h1; add them to the topology", nameOrPath)
	}
	return l, err
}

// Prepare generates the campaigns for a lab from Load, and checks them against the folder. It writes nothing there.
func Prepare(l *lab.Lab, o Options) (*Benchmark, error) {
	chosen, err := choose(o.Tests)
	if err != nil {
		return nil, input.Bad(err)
	}
	b := &Benchmark{options: o, chosen: chosen}
	if b.bench, err = newBench(l, o.Scale); err != nil {
		return nil, err
	}
	if err := b.checkFolder(); err != nil {
		return nil, input.Bad(err)
	}
	for _, t := range tests {
		if !slices.Contains(chosen, t.section) || t.refusal(b.bench) != "" {
			continue
		}
		for _, name := range t.experiments {
			if b.experiment(name) == nil {
				b.experiments = append(b.experiments, design(name, b.bench))
			}
		}
	}
	return b, b.loadCampaigns()
}

func (b *Benchmark) experiment(name string) *experiment {
	if i := slices.IndexFunc(b.experiments, func(e *experiment) bool { return e.name == name }); i >= 0 {
		return b.experiments[i]
	}
	return nil
}

// runnable returns the experiments that have a campaign.
func (b *Benchmark) runnable() []*experiment {
	return slices.DeleteFunc(slices.Clone(b.experiments), func(e *experiment) bool { return e.refusal != "" })
}

// Work says in a line how many runs there are, and how many are left to do.
func (b *Benchmark) Work() string {
	runs, left := 0, 0
	for _, e := range b.runnable() {
		runs += len(e.campaign.Runs())
		left += len(e.missing)
	}
	return fmt.Sprintf("%s: %s in %s; %d to do in %s", spelling.Printable(b.bench.lab.Name),
		spelling.Count(runs, "run"), spelling.Count(len(b.runnable()), "campaign"), left, b.options.Dir)
}

// Time estimates the runs that are left, on one core.
func (b *Benchmark) Time() (whole effort.Span) {
	for _, e := range b.runnable() {
		for _, r := range e.missing {
			whole = whole.Plus(e.campaign.Time(r, virtual.Engine{Threads: 1}, 1))
		}
	}
	return whole
}

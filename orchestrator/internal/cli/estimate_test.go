package cli

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/orchestrator/internal/view/terminal"
)

const ringLab = `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
schemes: [roce, ecmp]
traffic: [{name: ring, pattern: allreduce, size: 100KB, library: nccl, compute: 1ms, iterations: 2}]
`

func TestValidateEstimatesARun(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", ringLab)
	u.types("validate lab.yaml", statusDone)
	// Each of 4 ranks sends 2 × 3/4 of the size.
	u.sees(&u.stderr, "time on one core: under 1 s for each scheme", "ring: 4 ranks, 2 iterations", "each with a row", "iteration: 600 KB")

	u.saves("lab.yaml", strings.NewReplacer("100KB", "10GB", "iterations: 2", "iterations: 150").Replace(ringLab))
	u.types("validate lab.yaml", statusDone)
	u.sees(&u.stderr, " min for each scheme", "sketched")
	_, exact, _ := strings.Cut(u.stderr.String(), "time on one core: about ")
	exact, _, _ = strings.Cut(exact, "\n")
	u.types("validate lab.yaml --fast", statusDone)
	u.sees(&u.stderr, " s to "+exact, "never does")
	u.types("validate lab.yaml --scheme roce --threads 1", statusDone)
	u.sees(&u.stderr, "time on this machine: about "+strings.TrimSuffix(exact, " for each scheme"),
		" in all, as 1 scheme at a time with 1 thread")
}

func TestADryRunEstimatesTheRunsThatAreLeft(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", strings.Replace(tinyLab, "100KB", "10GB", 1))
	u.saves("c.yaml", "lab: lab.yaml\nseeds: 12")
	l, err := lab.Load("lab.yaml", lab.Overrides{})
	must(t, err)
	plan, err := l.Plan("roce")
	must(t, err)
	times := estimateTime(l, plan, virtual.Engine{}).alone
	of := func(runs float64) string { return terminal.DescribeSpan(times[0].Times(runs)) }
	u.types("campaign c.yaml --dry-run --workers 5", statusDone)
	u.sees(&u.stderr, "time on one core: "+of(12), "with 5 workers that each have their cores: "+of(3))
	u.types("campaign c.yaml --dry-run --slurm --tasks 2", statusDone)
	u.sees(&u.stderr, "the longest of 2 tasks takes "+of(6), "--sbatch=--time=1 ")
	u.types("campaign c.yaml --dry-run --fast --workers 1", statusDone)
	u.sees(&u.stderr, "under 1 s to ")
}

func TestOnlyALongRunIsAnnounced(t *testing.T) {
	newUser(t).saves("lab.yaml", ringLab)
	for size, long := range map[string]bool{"1MB": false, "10GB": true} {
		l, err := lab.Load("lab.yaml", lab.Overrides{Set: []string{
			"traffic=[{pattern: allreduce, library: nccl, iterations: 600, size: " + size + "}]",
		}})
		testkit.Must(t, err)
		plan, err := l.Plan("roce")
		testkit.Must(t, err)
		var said strings.Builder
		beginRun(console{stderr: &said}, l, plan, engine.Choice{})
		if strings.Contains(said.String(), "long run") != long {
			t.Errorf("with %s it says %q", size, &said)
		}
	}
}

func TestRanksThatOnlyComputeAtTheStopFailTheRun(t *testing.T) {
	u := newUser(t)
	u.saves("job.goal", "num_ranks 2\nrank 0 {\na: send 8b to 1\n}\nrank 1 {\na: recv 8b from 0\nb: calc 2000000\nb requires a\n}\n")
	u.saves("lab.yaml", "topology: {leaves: 1, spines: 0, hosts_per_leaf: 2}\nschemes: [roce]\nstop: 1ms\n"+
		"traffic: [{name: job, pattern: trace, file: job.goal}]\n")
	u.types("run lab.yaml -o out", statusFailed)
	u.sees(&u.stdout, "h1 did not end job: rank 1 is in compute")
	u.sees(&u.stderr, "the ranks of job on roce had not ended by the lab's stop, 1ms")
}

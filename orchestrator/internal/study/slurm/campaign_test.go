package slurm_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/cli"
)

// TestMain stands in for gselab when a task starts the program that submitted it.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "slurm-task" {
		app := cli.App{Stdout: os.Stdout, Stderr: os.Stderr}
		os.Exit(app.Execute(context.Background(), os.Args[1:]))
	}
	m.Run()
}

const sweep = `
lab:
  topology: {leaves: 2, spines: 2, hosts_per_leaf: 4}
  traffic: [{name: mix, pattern: permutation, size: 100KB}]
seeds: 2
sweep: {traffic.mix.size: [50KB, 200KB]}
`

func gselab(t *testing.T, status int, args ...string) (progress string) {
	t.Helper()
	var stdout, stderr strings.Builder
	app := cli.App{Stdout: &stdout, Stderr: &stderr}
	if got := app.Execute(t.Context(), append([]string{"campaign", awkward + ".yaml"}, args...)); got != status {
		t.Fatalf("%v: exit status %d, want %d\n%s%s", args, got, status, &stdout, &stderr)
	}
	return stderr.String()
}

func sameAsLocal(t *testing.T, names ...string) {
	t.Helper()
	gselab(t, 0, "-o", "local")
	for _, name := range names {
		want, err := os.ReadFile(filepath.Join("local", name))
		must(t, err)
		if got, err := os.ReadFile(filepath.Join(awkward, name)); err != nil || string(got) != string(want) {
			t.Errorf("%s through Slurm is\n%s%v\nwant\n%s", name, got, err, want)
		}
	}
}

func TestACampaignGivesTheSameBytesThroughSlurm(t *testing.T) {
	if !onSlurm(t) {
		return
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile(awkward+".yaml", []byte(sweep), 0o666))
	if progress := gselab(t, 0, "-o", awkward, "--slurm", "--workers=3", "--sbatch=--time=5"); !strings.Contains(progress, "has 3 tasks") {
		t.Errorf("8 runs were not dealt to 3 tasks:\n%s", progress)
	}
	sameAsLocal(t, "runs.csv", "summary.csv")

	must(t, os.Remove(filepath.Join(awkward, "store", "1.gse.2.json")))
	if progress := gselab(t, 0, "-o", awkward, "--slurm"); !strings.Contains(progress, "has 1 task;") {
		t.Errorf("more than the missing run was submitted:\n%s", progress)
	}
	sameAsLocal(t, "runs.csv")
	if progress := gselab(t, 0, "-o", awkward, "--slurm"); strings.Contains(progress, "Slurm job") {
		t.Errorf("a finished campaign submitted a job:\n%s", progress)
	}
}

func TestATuningGivesTheSameBytesThroughSlurm(t *testing.T) {
	if !onSlurm(t) {
		return
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile(awkward+".yaml", []byte(sweep+"tune: {trials: 3, minimise: job_time_ns}"), 0o666))
	gselab(t, 0, "-o", awkward, "--slurm")
	sameAsLocal(t, "runs.csv", "trials.csv")
}

func TestAJobOverThePartitionsTimeLimitIsCancelled(t *testing.T) {
	if !onSlurm(t) {
		return
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile(awkward+".yaml", []byte(sweep), 0o666))
	must(t, exec.Command("scontrol", "update", "PartitionName=main", "MaxTime=10").Run())
	// Obeyed, the last two would keep sbatch from returning, or send it to another cluster.
	t.Setenv("SBATCH_TIMELIMIT", "11")
	t.Setenv("SBATCH_WAIT", "1")
	t.Setenv("SBATCH_CLUSTERS", "other")
	wantAll(t, gselab(t, 1, "-o", awkward, "--slurm"),
		"SBATCH_TIMELIMIT=11", "ignoring SBATCH_CLUSTERS, SBATCH_WAIT", "main (PartitionTimeLimit)", "--sbatch=--time=")
	if queued, err := exec.Command("squeue", "--noheader").Output(); err != nil || len(queued) > 0 {
		t.Errorf("the queue holds %q (%v)", queued, err)
	}
	gselab(t, 0, "-o", awkward, "--slurm", "--tasks=1", "--sbatch=--time=10")
}

package slurm_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gselab/orchestrator/internal/study/slurm"
	"gselab/orchestrator/internal/tools/testkit"
)

const (
	insideVariable = "GSELAB_TEST_INSIDE_SLURM"
	// awkward has what a shell or Slurm's file patterns would take for their own.
	awkward = `it's 100%a "$HOME"; b`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onSlurm says whether the test has a Slurm of its own, with arrays of three
// tasks at most. If not, it runs the test again under one.
func onSlurm(t *testing.T) bool {
	if os.Getenv(insideVariable) != "" {
		return true
	}
	testkit.NeedLinux(t, "for a Slurm in namespaces of its own")
	t.Parallel()
	again := exec.Command("../../../../.ci/slurm", os.Args[0], "-test.v", "-test.timeout=3m", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), insideVariable+"=1", "MAX_ARRAY_SIZE=3")
	output, err := again.CombinedOutput()
	if again.ProcessState.ExitCode() == 3 && os.Getenv("CI") == "" {
		t.Skipf("needs Slurm and root: %s", output)
	}
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

func array(t *testing.T, script string, items ...string) *slurm.Array {
	return &slurm.Array{
		Items: items, Command: []string{"sh", "-c", script, awkward}, Dir: filepath.Join(t.TempDir(), awkward),
		Submitted: func(string, int, string) {}, Poll: func() {}, Log: func(string) {},
	}
}

func TestFailuresAreReportedAndOnlyOurJobIsCancelled(t *testing.T) {
	if !onSlurm(t) {
		return
	}
	a := array(t, `echo "$0 in $SLURM_JOB_NAME"; test "$SLURM_ARRAY_TASK_ID" != 1`, "a", "b", "c", "d")
	a.Options = []string{"--job-name=two words"}
	err := a.Run(t.Context())
	if _, ok := errors.AsType[*slurm.TasksError](err); !ok || !strings.Contains(err.Error(), "1 of 3 tasks") ||
		!strings.HasSuffix(err.Error(), "task-1.log\n    "+awkward+" in two words") {
		t.Errorf("a failed task gives: %v", err)
	}

	a.Options = []string{"--partition=absent"}
	if err := a.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "invalid partition") {
		t.Errorf("a refused job gives: %v", err)
	}

	must(t, exec.Command("sbatch", "--job-name=other", "--hold", "--output=/dev/null", "--wrap=true").Run())
	queued := func() string {
		printed, err := exec.Command("squeue", "--noheader", "--format=%j %K").Output()
		must(t, err)
		return string(printed)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	a = array(t, "sleep 600", "a", "b", "c")
	a.Throttle = 1
	a.Poll = func() {
		if !strings.Contains(queued(), "-2%1") {
			t.Errorf("the array is not throttled:\n%s", queued())
		}
		interrupt()
	}
	if err := a.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("an interruption gives: %v", err)
	}
	for deadline := time.Now().Add(time.Minute); queued() != "other N/A\n"; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the queue holds:\n%s", queued())
		}
	}
}

func TestOptions(t *testing.T) {
	must(t, slurm.CheckOptions([]string{"--time=30", "-pshort", "--comment=a b", "--exclusive", "--wait-all-nodes=1"}))
	for _, option := range []string{"", "-", "--", "time=30", "--time 30", "--array=1-2", "-oout", "--wrap=true", "--out=x"} {
		if slurm.CheckOptions([]string{option}) == nil {
			t.Errorf("%q is passed on", option)
		}
	}
}

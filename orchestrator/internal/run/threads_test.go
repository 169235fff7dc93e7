package run_test

import (
	"errors"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
)

func TestAPanicIsTheSameOnAnyThread(t *testing.T) {
	l, err := lab.Load("demo", lab.Overrides{})
	testkit.Must(t, err)
	var summaries []string
	for _, threads := range []int{1, 3} {
		plan, err := l.Plan("gse")
		testkit.Must(t, err)
		plan.Nodes[len(plan.Nodes)-1].Trace = func(*device.Event) { panic("planted") }
		_, err = run.Plan(t.Context(), virtual.Engine{Threads: threads, AlwaysThreads: true}, plan, run.Options{})
		crash, panicked := errors.AsType[*run.PanicError](err)
		if !panicked || !strings.Contains(crash.Summary, "threads_test.go") || !strings.Contains(crash.Error(), "(*Node).RunBefore") {
			t.Fatalf("on %d threads: %v", threads, err)
		}
		summaries = append(summaries, crash.Summary)
	}
	if summaries[0] != summaries[1] {
		t.Errorf("one thread says %q, and three %q", summaries[0], summaries[1])
	}
}

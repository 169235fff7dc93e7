package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

// asProgram makes the test binary act as gselab.
const asProgram = "GSELAB_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestSIGTERMLeavesPartialResults(t *testing.T) {
	dir := t.TempDir()
	const endless = "{topology: {leaves: 1, spines: 0, hosts_per_leaf: 8}, schemes: [roce], stop: 200s," +
		" traffic: [{name: all, pattern: permutation, size: 900GB}]}"
	lab, out := filepath.Join(dir, "lab.yaml"), filepath.Join(dir, "out")
	if err := os.WriteFile(lab, []byte(endless), 0o666); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), os.Args[0], "run", lab, "-o", out)
	command.Env = []string{asProgram + "=1"}
	stderr, err := command.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stderr)
	for lines.Scan() && !strings.Contains(lines.Text(), "roce at") {
		t.Log(lines.Text())
	}
	if err := command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 1 {
		t.Fatalf("ended with %v, want exit status 1", err)
	}
	folder, err := results.Read(out)
	if err != nil {
		t.Fatal(err)
	}
	if s := folder.Schemes[0].Summary; !s.Partial || s.Engine != "virtual" || s.FlowsUnfinished != 8 || s.DataPacketHops == 0 {
		t.Errorf("summary %+v", s)
	}
}

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/tools/testkit"
)

// installed is a folder with gselab alone, which is run through a link from another.
type installed struct {
	*testing.T
	dir, work string
}

func install(t *testing.T) installed {
	i := installed{t, t.TempDir(), t.TempDir()}
	program, err := os.ReadFile(os.Args[0])
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(filepath.Join(i.dir, "gselab"), program, 0o777))
	testkit.Must(t, os.Symlink(filepath.Join(i.dir, "gselab"), filepath.Join(i.work, "gselab")))
	return i
}

func (i installed) run(line string, status int, want string) (output string, pid int) {
	i.Helper()
	command := exec.Command(filepath.Join(i.work, "gselab"), strings.Fields(line)...)
	command.Dir, command.Stdin = i.work, strings.NewReader("typed\n")
	command.Env = []string{asProgram + "=1", live.FolderVariable + "=" + i.work} // so that no real lab is destroyed
	text, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status || !strings.Contains(string(text), want) {
		i.Fatalf("gselab %s ended with %v, want status %d and %q:\n%s", line, err, status, want, text)
	}
	return string(text), command.Process.Pid
}

// standIn is a gselab-containers of a version, which says how it was called.
func (i installed) standIn(version string) {
	script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = version ] && echo '%s' && exit\nread input; echo \"process $$ got $* and $input\"; exit 42\n", version)
	testkit.Must(i.T, os.WriteFile(filepath.Join(i.dir, "gselab-containers"), []byte(script), 0o777))
}

func TestHandsOverWhatNeedsContainersAndNothingElse(t *testing.T) {
	i := install(t)
	version, _ := i.run("version", 0, "gselab ")
	i.standIn(strings.TrimSpace(version))
	for _, line := range []string{
		"run /dev/stdin --engine=containers", "collective moe --engine auto", "campaign chaos --engine containers", "deploy demo",
		"deploy demo --engine virtual", "destroy --all", "doctor", "exec h0 -- true", "serve out", "export grafana --push URL",
	} {
		if output, pid := i.run(line, 42, ""); output != fmt.Sprintf("process %d got %s and typed\n", pid, line) {
			t.Errorf("%s: %s", line, output)
		}
	}
	for _, line := range []string{"run one-loss", "deploy --help", "export grafana -o boards", "campaign incast --dry-run"} {
		i.run(line, 0, "")
	}
}

func TestAMissingOrMismatchedProgramIsNamed(t *testing.T) {
	i := install(t)
	other := filepath.Join(i.dir, "gselab-containers")
	for _, line := range []string{"run demo --engine containers", "deploy demo", "destroy demo", "doctor", "serve out"} {
		i.run(line, 3, "gselab-containers is missing: run `make build` in the source folder, or install again")
	}
	i.run("run no-such-lab --engine containers", 2, "neither a file")
	i.run("run one-loss --engine auto", 0, "Running in virtual time, because ")

	i.standIn("gselab v0.0.1")
	i.run("destroy demo", 3, `is "gselab v0.0.1", and this is`)
	testkit.Must(t, os.Chmod(other, 0o644))
	i.run("destroy demo", 3, "does not run")
	testkit.Must(t, os.Remove(other))
	testkit.Must(t, os.Link(filepath.Join(i.dir, "gselab"), other))
	i.run("destroy demo", 3, "only a copy of gselab")
}

func TestLinksNothingThatIsSlowToStart(t *testing.T) {
	output, err := exec.Command("go", "list", "-pgo=off", "-deps", ".").Output()
	testkit.Must(t, err)
	packages := strings.Fields(string(output))
	if !slices.Contains(packages, "github.com/spf13/cobra") {
		t.Fatalf("go list printed %s", output)
	}
	// Chakra's traces need only protobuf's wire format, which has no registry of types to fill.
	packages = slices.DeleteFunc(packages, func(p string) bool {
		return slices.Contains([]string{"encoding/protowire", "internal/errors", "internal/detrand"}, strings.TrimPrefix(p, "google.golang.org/protobuf/"))
	})
	for _, slow := range []string{"/containerlab", "github.com/docker/", "github.com/prometheus/", "/go-openapi/", "google.golang.org/", "/go-runewidth"} {
		if at := slices.IndexFunc(packages, func(p string) bool { return strings.Contains(p, slow) }); at >= 0 {
			t.Errorf("gselab links %s; reach it through cli.Containers", packages[at])
		}
	}
}

func TestCompletesInBash(t *testing.T) {
	const library = "/usr/share/bash-completion/bash_completion"
	if _, err := os.Stat(library); err != nil && os.Getenv("CI") == "" {
		t.Skipf("needs bash-completion: apt-get install bash-completion")
	}
	i := install(t)
	testkit.Must(t, os.WriteFile(filepath.Join(i.work, "demand.yaml"), nil, 0o666))
	// Bash splits words at an equals sign too.
	command := exec.Command("bash", "-c", `source `+library+`; source <(gselab completion bash)
		tab() { COMP_LINE=$1 COMP_POINT=${#1}; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); __start_gselab; echo "${COMPREPLY[*]}"; }
		tab 'gselab run dema' gselab run dema
		tab 'gselab run demo --scheme gse,ecm' gselab run demo --scheme gse,ecm
		tab 'gselab run demo --set faults.0.kind=fl' gselab run demo --set faults.0.kind = fl`)
	command.Dir, command.Env = i.work, []string{asProgram + "=1", "PATH=" + i.work + ":" + os.Getenv("PATH")}
	if output, err := command.Output(); err != nil || strings.ReplaceAll(string(output), `\`, "") != "demand.yaml\ngse,ecmp\nflap\n" {
		t.Errorf("error %v, output %q", err, output)
	}
}

package released

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

// A tree is the project's sources at one commit.
type tree struct {
	root string
	// buildID makes the release's program differ from this tree's, even while their sources are the same.
	buildID string
	// path is where its gselab is built, on first use.
	path  string
	built bool
}

func newTree(t *testing.T, root, buildID string) *tree {
	return &tree{root: root, buildID: buildID, path: filepath.Join(t.TempDir(), "gselab")}
}

func (tr *tree) program(t *testing.T) string {
	if !tr.built {
		execute(t, tr.root, "go", "build", "-buildvcs=false", "-pgo=off", "-ldflags=-s -w -buildid="+tr.buildID,
			"-o", tr.path, "./orchestrator/cmd/gselab")
		tr.built = true
	}
	return tr.path
}

// gselab runs a command that must succeed, and returns its standard output.
func (tr *tree) gselab(t *testing.T, arguments ...string) string {
	t.Helper()
	return execute(t, ".", tr.program(t), arguments...)
}

func execute(t *testing.T, dir, program string, arguments ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir, command.Stderr = dir, &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(stdout)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	testkit.Must(t, err)
	return string(data)
}

func save(t *testing.T, path, text string) {
	t.Helper()
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o666))
}

// find returns the files that match a pattern, of which there must be some.
func find(t *testing.T, pattern ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	if len(paths) == 0 {
		t.Fatalf("there is no %s (%v)", filepath.Join(pattern...), err)
	}
	return paths
}

func copyOf(t *testing.T, folder string) string {
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS(folder)))
	return dir
}

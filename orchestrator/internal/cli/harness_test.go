package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
)

// busyLab has pauses, marks and a link failure within a few milliseconds.
const busyLab = `
topology: {leaves: 4, spines: 2, hosts_per_leaf: 2}
switch: {buffer: 1MiB}
nic: {ack_timeout: 500us}
ecn: {kmin: 20KB, kmax: 200KB}
schemes: [gse, roce]
traffic:
  - {name: burst, pattern: incast, from: h2-h6, to: h0, size: 300KB}
  - {name: mix, pattern: permutation, size: 200001}
faults:
  - {at: 20us, kind: link-down, link: leaf1-spine0, for: 100us}
`

const tinyLab = `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
schemes: [roce]
traffic:
  - {name: lone, pattern: flow, from: h0, to: h1, size: 100KB}
`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

// A user works in an empty folder, on a machine without Docker.
type user struct {
	testing.TB
	app            App
	ctx            context.Context
	stdout, stderr strings.Builder
	// slowdown, unless zero, is that of the labs that it deploys.
	slowdown float64
}

func newUser(t testing.TB) *user {
	t.Chdir(t.TempDir())
	t.Setenv(live.FolderVariable, t.TempDir())
	u := &user{TB: t, ctx: t.Context()}
	u.app = App{Stdout: &u.stdout, Stderr: &u.stderr}
	u.app.Containers.New = func(context.Context, engine.ContainerOptions) (engine.Engine, error) {
		return nil, &engine.MissingError{Reason: "container labs need Docker"}
	}
	return u
}

func (u *user) saves(name, text string) { must(u, os.WriteFile(name, []byte(text), 0o666)) }

// types runs a command line, and checks its exit status.
func (u *user) types(line string, status int) {
	u.Helper()
	u.stdout.Reset()
	u.stderr.Reset()
	if got := u.app.Execute(u.ctx, strings.Fields(line)); got != status {
		u.Fatalf("gselab %s: exit status %d, want %d\n%s%s", line, got, status, &u.stdout, &u.stderr)
	}
}

func (u *user) sees(output *strings.Builder, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(output.String(), part) {
			u.Errorf("no %q in:\n%s", part, output)
		}
	}
}

func (u *user) opens(dir string) *results.Folder {
	u.Helper()
	folder, err := results.Read(dir)
	must(u, err)
	return folder
}

func (u *user) hasOnly(names string) {
	u.Helper()
	found, err := filepath.Glob("*")
	if got := strings.Join(found, " "); err != nil || got != names {
		u.Errorf("the folder holds %q (%v), want %q", got, err, names)
	}
}

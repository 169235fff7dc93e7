//go:build linux

package containers

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func wantMissing(t *testing.T, err error, want string) {
	t.Helper()
	if _, missing := errors.AsType[*engine.MissingError](err); !missing || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want a MissingError of one line with %q", err, want)
	}
}

func TestAnyLabNameGivesASafeAndUniqueID(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(rapid.String(), rapid.StringMatching(`[-a/.$ ]{0,40}`)).Draw(t, "name")
		if id := newID(name); !idPattern.MatchString(id) || len(id) > 36 || id == newID(name) {
			t.Fatalf("%q", id)
		}
	})
}

func TestWhatTheMachineLacksIsNamed(t *testing.T) {
	wantMissing(t, checkSize(make([]node.Spec, 501), 0), "501 nodes")
	wantMissing(t, checkSize(make([]node.Spec, 100), units.GiB), "1024 MiB is available")
	if err := checkSize(make([]node.Spec, 2), availableMemory()); err != nil || availableMemory() == 0 {
		t.Errorf("two nodes in %v: %v", availableMemory(), err)
	}
	_, err := readPrograms(t.TempDir())
	wantMissing(t, err, "switchd is missing")
	t.Setenv("DOCKER_HOST", "unix://"+t.TempDir()+"/none")
	_, err = connect(t.Context())
	wantMissing(t, err, "container labs need")
}

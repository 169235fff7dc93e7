package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

// The make of macOS, 3.81, ignores .SHELLFLAGS.
func TestAFailedTestFailsAnOldMake(t *testing.T) {
	_, err := exec.LookPath("make")
	testkit.Need(t, "make: apt-get install make", err)
	bin := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(bin, "go"), []byte("#!/bin/sh\necho \"go $1\"\n[ \"$1\" = run ] && cat\n"), 0o777))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	output, err := outputOf(exec.Command("make", "-C", checkout(t), ".SHELLFLAGS=-c", "test"))
	if err == nil || !strings.Contains(output, "go run\ngo test") {
		t.Errorf("make ended with %v:\n%s", err, output)
	}
}

// Package testkit has what the tests of several packages share. Only tests import it.
package testkit

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Must ends the test if err is not nil.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Need skips the test if err says that a tool is missing, but fails it under CI.
// what names the tool and how to get it.
func Need(tb testing.TB, what string, err error) {
	tb.Helper()
	if err != nil && os.Getenv("CI") != "" {
		tb.Fatalf("needs %s (%v)", what, err)
	} else if err != nil {
		tb.Skipf("needs %s", what)
	}
}

// NeedLinux skips the test on other systems. why says what for.
func NeedLinux(tb testing.TB, why string) {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skipf("needs Linux, %s", why)
	}
}

// SourceFolders are the folders of the checkout that the programs are built from.
var SourceFolders = []string{"orchestrator", "switchd", "traffic", "labs", "dashboards", "images"}

// DependOnSources has go test run again after a change to a program that the test builds, and does not import.
func DependOnSources(tb testing.TB, root string) {
	tb.Helper()
	for _, folder := range SourceFolders {
		Must(tb, filepath.WalkDir(filepath.Join(root, folder), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
}

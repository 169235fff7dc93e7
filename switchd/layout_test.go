package switchd_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const builtIn = "gselab/switchd/internal/mechanisms/"

// folderOf returns the built-in mechanism that a package or file belongs to, or "".
func folderOf(path string) string {
	rest, inside := strings.CutPrefix(path, builtIn)
	if !inside {
		return ""
	}
	folder, _, _ := strings.Cut(rest, "/")
	return folder
}

// Nothing outside switchd can import a built-in mechanism, as those are internal.
func TestOnlyItsLineOfRegistrationImportsABuiltInMechanism(t *testing.T) {
	var registered []string
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			switch imported := folderOf(path); {
			case imported == "" || imported == folderOf("gselab/switchd/"+filepath.ToSlash(name)):
			case name == "builtin.go":
				registered = append(registered, imported)
			default:
				t.Errorf("%s imports the mechanism %s; ask for a trait, or move what they share to a library", name, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	folders, err := os.ReadDir("internal/mechanisms")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no mechanisms: %v", err)
	}
	for _, folder := range folders {
		if !slices.Contains(registered, folder.Name()) {
			t.Errorf("builtin.go has no line for %s", folder.Name())
		}
	}
}

package switchd_test

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Device code may compute, and nothing else.
var computing = []string{
	"bytes", "cmp", "container/heap", "encoding", "encoding/binary", "encoding/gob", "errors", "fmt", "hash/fnv", "iter", "maps",
	"math", "math/bits", "math/rand/v2", "reflect", "slices", "strconv", "strings",
}

func TestDeviceCodeHasNoClockGoroutineIOOrSharedRandomness(t *testing.T) {
	seen := map[string]bool{
		"gselab/switchd/frame": true, "gselab/switchd/units": true, "gselab/switchd/internal/prefetch": true,
		"gselab/switchd/internal/memo": true, "gselab/switchd/internal/crew": true,
	}
	files := 0
	var visit func(path string)
	visit = func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		pkg, err := build.ImportDir("."+strings.TrimPrefix(path, "gselab/switchd"), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range pkg.Imports {
			if strings.HasPrefix(imported, "gselab/switchd") {
				visit(imported)
			} else if !slices.Contains(computing, imported) {
				t.Errorf("%s imports %s", path, imported)
			}
		}
		for _, name := range pkg.GoFiles {
			files++
			inspect(t, filepath.Join(pkg.Dir, name))
		}
	}
	visit("gselab/switchd/node")
	if files < 30 {
		t.Fatalf("only %d files were checked", files)
	}
}

func inspect(t *testing.T, name string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GoStmt:
			t.Errorf("%s starts a goroutine", name)
		case *ast.SelectorExpr:
			pkg, _ := n.X.(*ast.Ident)
			switch call := n.Sel.Name; {
			case pkg == nil:
			case pkg.Name == "rand" && !slices.Contains([]string{"Rand", "New", "NewPCG"}, call),
				pkg.Name == "fmt" && strings.HasPrefix(call, "Print"):
				t.Errorf("%s uses %s.%s", name, pkg.Name, call)
			}
		}
		return true
	})
}

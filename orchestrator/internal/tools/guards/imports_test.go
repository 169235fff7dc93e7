package guards

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

func TestImportsRunOneWay(t *testing.T) {
	const root = "../../../.."
	testkit.DependOnSources(t, root)
	for folder, above := range map[string][]string{"switchd": {"traffic", "orchestrator"}, "traffic": {"orchestrator"}} {
		testkit.Must(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, imported := range file.Imports {
				for _, other := range above {
					if strings.HasPrefix(imported.Path.Value, `"gselab/`+other) {
						t.Errorf("%s imports %s", path, imported.Path.Value)
					}
				}
			}
			return nil
		}))
	}
}

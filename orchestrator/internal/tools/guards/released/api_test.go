package released

import (
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"gselab/orchestrator/internal/tools/testkit"
)

const (
	module = "gselab"
	// A package's export data is in a file named after its path, with this for each slash.
	slashInFileName = "."
	// newerImage is the one change that is allowed: the pinned image follows Prometheus's security fixes.
	newerImage = "./dashboards.PrometheusImage: value changed from "
)

func (tr *tree) keepsTheAPI(t *testing.T) {
	for _, change := range incompatible(readAPI(t), tr.api(t)) {
		if !strings.HasPrefix(change, newerImage) {
			t.Error(change)
		}
	}
}

func findsALostDeclaration(t *testing.T) {
	emptied := readAPI(t)
	for i, p := range emptied {
		if p.Path() == module+"/switchd/units" {
			emptied[i] = types.NewPackage(p.Path(), p.Name())
		}
	}
	if changes := incompatible(readAPI(t), emptied); !slices.Contains(changes, "./switchd/units.Time: removed") {
		t.Errorf("without package units, the incompatible changes are %q", changes)
	}
}

func incompatible(before, after []*types.Package) (changes []string) {
	report := apidiff.ModuleChanges(moduleOf(before), moduleOf(after))
	for _, change := range report.Changes {
		if !change.Compatible {
			changes = append(changes, change.Message)
		}
	}
	slices.Sort(changes)
	return changes
}

// api returns the packages that another module can import, as they are on Linux.
func (tr *tree) api(t *testing.T) (api []*types.Package) {
	config := &packages.Config{Mode: packages.NeedName, Dir: tr.root, Env: append(os.Environ(), "GOOS=linux", "CGO_ENABLED=0")}
	all, err := packages.Load(config, "./...")
	testkit.Must(t, err)
	var public []string
	for _, p := range all {
		if p.Name != "main" && !isInternal(p.PkgPath) {
			public = append(public, p.PkgPath)
		}
	}
	config.Mode |= packages.NeedTypes
	loaded, err := packages.Load(config, public...)
	testkit.Must(t, err)
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		api = append(api, p.Types)
	}
	return api
}

func writeAPI(t *testing.T, api []*types.Package) {
	for _, p := range api {
		var data strings.Builder
		testkit.Must(t, gcexportdata.Write(&data, nil, p)) // without positions, which name this machine's folders
		save(t, filepath.Join(apiFolder, strings.ReplaceAll(p.Path(), "/", slashInFileName)), data.String())
	}
}

func readAPI(t *testing.T) (api []*types.Package) {
	imported := map[string]*types.Package{}
	for _, file := range find(t, apiFolder, "*") {
		path := strings.ReplaceAll(filepath.Base(file), slashInFileName, "/")
		p, err := gcexportdata.Read(strings.NewReader(read(t, file)), token.NewFileSet(), imported, path)
		if err != nil {
			t.Fatalf("%s: %v; if golang.org/x/tools has changed its format, run this test with -record", file, err)
		}
		api = append(api, p)
	}
	return api
}

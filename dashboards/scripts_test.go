package dashboards

import (
	"html"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/dashboards/internal/jslink"
)

// A page's script starts from a module whose name ends in main.js.
func TestThePagesUseEveryScript(t *testing.T) {
	files, err := fs.Glob(reportFiles, "report/scripts/*.js")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d scripts: %v", len(files), err)
	}
	var linked []string
	for _, file := range files {
		if !strings.HasSuffix(file, "main.js") {
			continue
		}
		_, err := jslink.Link(path.Base(file), func(name string) (string, error) {
			linked = append(linked, name)
			return readModule(name)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range files {
		if !slices.Contains(linked, path.Base(file)) {
			t.Errorf("nothing imports %s", file)
		}
	}
}

func TestThePolicyAllowsOneScriptAndNoRequest(t *testing.T) {
	policy := regexp.MustCompile(`content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-[\w+/]{43}='">`)
	for _, page := range []htmlWriter{sampleReport(), sampleCampaign()} {
		if !policy.MatchString(html.UnescapeString(render(t, page))) {
			t.Errorf("%T lacks the policy %s", page, policy)
		}
	}
}

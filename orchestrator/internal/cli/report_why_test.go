package cli

import (
	"strings"
	"testing"
)

func TestAReportHasTheFabricAndOnceExplainedTheCauses(t *testing.T) {
	u := newUser(t)
	u.saves("rails.yaml", `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2, rails: 2}
switch: {buffer: 2MiB}
schemes: [gse, {name: small, base: roce-pfc, switch: {buffer: 1MiB}}]
traffic: [{name: burst, pattern: incast, from: h1-h3, to: h0, size: 1MB}]
`)
	pageHas := func(want ...string) string {
		t.Helper()
		page := read(t, "out/report.html")
		for _, text := range want {
			if !strings.Contains(strings.ReplaceAll(page, "\u00a0", " "), text) {
				t.Errorf("the report lacks %q", text)
			}
		}
		return page
	}
	u.types("run rails.yaml -o out --explain never", statusDone)
	written := pageHas("2 rails", "2 MiB of buffer per switch (1 MiB under small), oversubscription 2:1",
		"<code>gselab explain DIR</code>", `"ports":["`)
	u.types("report out", statusDone)
	if pageHas() != written {
		t.Error("the report made from the files is not the one that the run wrote")
	}
	u.types("explain out", statusDone)
	if strings.Contains(pageHas("Why the schemes differ", "the incast at h0", `"bottleneck":"leaf0 → h0"`), `id="unexplained"`) {
		t.Error("the explained report asks to be explained")
	}
}

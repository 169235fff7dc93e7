package difference_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/tools/browser"
	"gselab/orchestrator/internal/view/difference"
)

// trainingLab has a group that is sketched, and one that only computes.
const trainingLab = `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
schemes: [gse, roce]
traffic:
  - {name: llm, pattern: training, model: {layers: 2, hidden: 256, ffn: 512, heads: 8, vocabulary: 500},
     pp: 2, dp: 2, sequence: 256, microbatches: 2, flow_rows: 1}
  - {name: alone, pattern: training, model: {layers: 2, hidden: 256, ffn: 512, heads: 8, vocabulary: 500}, hosts: h0, sequence: 256}
`

// explained runs that lab with an explanation, which a sketched group gets only on request.
func explained(t *testing.T, name string, args ...string) difference.Side {
	return run(t, name, trainingLab, append(args, "--explain", "always")...)
}

func TestStepsAreComparedByKindAndFewerTokensAreWorse(t *testing.T) {
	c := compare(t, explained(t, "before"), explained(t, "after", "--set", "topology.uplink.rate=10G"))
	wantText(t, c.Groups[0].Measures, "[Step time Tokens/s Ideal step Exposed pp Exposed dp]")
	wantText(t, c.Why, "Its step spent")
	wantText(t, c.QuietNames(), "alone")
	for i, want := range []string{difference.Worse, difference.Worse, "", difference.Worse} {
		if got := c.Groups[0].Rows[0].Figures[i]; got.Verdict != want {
			t.Errorf("%s is %+v; want %q", c.Groups[0].Measures[i], got, want)
		}
	}
}

func TestCommandsSayThatASketchedGroupHasNoRows(t *testing.T) {
	dir := run(t, "run", trainingLab).Dir
	for command, parts := range map[string][]string{
		"run " + dir + "/lab.yaml -o " + dir + "2": {"a step sends pp", "ideal network", "more than flow_rows", "collectives.csv"},
		"explain " + dir:               {"communication on its critical path (", "through stages 0 → 1 → 0", "the step was all compute"},
		"explain " + dir + " --flow 0": {`It has none for "llm"`},
	} {
		var output strings.Builder
		app := cli.App{Stdout: &output, Stderr: &output}
		app.Execute(t.Context(), strings.Fields(command))
		wantText(t, &output, parts...)
	}
}

func TestTheReportOfStepsInABrowser(t *testing.T) {
	browser.Need(t)
	server := httptest.NewServer(http.FileServer(http.Dir(explained(t, "run").Dir)))
	defer server.Close()
	p := browser.Open(t, server.URL+"/report.html", 640, 900)
	p.WaitText("#steps", "Tokens a second")
	p.WaitText("#comparison", "more than flow_rows")
	p.Wait("nothing to scroll sideways", "document.documentElement.scrollWidth <= innerWidth")
	browser.Evaluate[bool](p, `(URL.createObjectURL = file => { file.text().then(text => window.saved = text); return '#'; },
		HTMLAnchorElement.prototype.click = () => {}, true)`)
	p.Click(".step .exports button:last-child")
	p.Wait("the bars as CSV", `/^"scheme",.*"compute_ns","tp_ns".*"ideal_ns"\s+"gse",/.test(window.saved)`)
	p.Click(".step-paths .exports button")
	p.Wait("the path as SVG", `/<svg[^]*critical path[^]*stage 1/.test(window.saved)`)
}

func TestAStepsStatesAreLineRateAndLatency(t *testing.T) {
	before := explained(t, "before")
	c := compare(t, before, explained(t, "after", "--set", "topology.link.delay=20us"))
	wantText(t, c.Why, "more on latency")
	var output strings.Builder
	app := cli.App{Stdout: &output, Stderr: &output}
	app.Execute(t.Context(), []string{"explain", before.Dir})
	wantText(t, &output, "time  line rate", "compute  latency")
}

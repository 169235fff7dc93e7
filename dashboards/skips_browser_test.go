package dashboards

import (
	"strings"
	"testing"
)

func TestSkippedStretchesAreShadedAndSavedFiguresSaySo(t *testing.T) {
	curves := []Curve{{X: []float64{500, 1000}, Y: []float64{1, 2}}}
	p := open(t, &Report{
		Lab: "steady", Runs: []Run{{Scheme: "gse"}},
		Timelines:     []Timeline{{Title: "Own", Curves: curves}, {Title: "Of the twin", Curves: curves, Skips: [][]Skip{nil}}},
		Approximation: &Approximation{Lines: []string{"gse skipped half"}, Skips: [][]Skip{{{From: 250, Until: 750, Skipped: 500}}}},
	})
	p.expect(`document.querySelector('#approximate li').textContent`, "gse skipped half.")
	const own, twin = "#timelines figure:first-child", "#timelines figure:last-child"
	p.expectPhrases(own, "steady · Approximate", "Yellow spans were skipped")
	for figure, want := range map[string]int{own: 1, twin: 0} {
		if _, svg := p.save(figure, "SVG"); strings.Count(svg, "opacity") != want {
			t.Errorf("%s should have %d shaded spans:\n%s", figure, want, svg)
		}
	}
	name, table := p.save(own, "CSV")
	if !strings.HasSuffix(name, "steady-own-approximate.csv") || !strings.Contains(table, ",\"approximate\"\n0,1,\"true\"\n") {
		t.Errorf("%s is not marked:\n%s", name, table)
	}
}

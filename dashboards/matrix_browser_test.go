package dashboards

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var eightSchemes = []string{"roce", "gse", markup, "roce-spray", "roce-multiqp", "a-scheme-with-a-name-of-forty-characters", "uet", "ecmp"}

// faultCampaign has a point without faults and one with, at which each scheme takes twice as long.
// Against the first scheme, the second is quicker, the third no different and the fourth an outlier.
func faultCampaign() *Campaign {
	ratios, sides := []float64{1, 0.5, 1.02, 100, 1.2, 1.2, 1.2, 1.2}, []int{0, -1, 0, 1, 1, 1, 1, 1}
	times := Measure{Name: "job_time_ns", Title: "Job completion time of dp", Unit: "ns"}
	sweep := Sweep{
		Keys:   []SweptKey{{Name: "faults", Title: "Faults", Labels: []string{"none", markup}}},
		Points: [][]int{{0}, {1}}, Seeds: []string{"1", "18446744073709551615"},
	}
	for p := range sweep.Points {
		var values, versus, slowdowns []Estimate
		var bySeed [][]*float64
		var runs [][]CampaignRun
		for s, ratio := range ratios {
			mean := 1e5 * ratio * float64(1+p)
			values, bySeed = append(values, Estimate{Mean: &mean}), append(bySeed, []*float64{new(0.9 * mean), new(1.1 * mean)})
			versus, slowdowns = append(versus, Estimate{Mean: &ratio, Side: sides[s]}), append(slowdowns, Estimate{})
			if p == 1 {
				slowdowns[s] = Estimate{Mean: new(2.0), Side: 1}
			}
			id := fmt.Sprintf("%d.s%d.", p, s)
			runs = append(runs, []CampaignRun{{ID: id + "1", Status: "ok"}, {ID: id + "2", Status: "ok"}})
		}
		versus[0] = Estimate{}
		times.Values, times.Ratios = append(times.Values, values), append(times.Ratios, versus)
		times.Slowdowns = append(times.Slowdowns, slowdowns)
		times.BySeed, sweep.Runs = append(times.BySeed, bySeed), append(sweep.Runs, runs)
	}
	sweep.Runs[1][2][0].Status, sweep.Runs[1][2][0].Detail = "incomplete", markup
	rate := Measure{Name: "busbw", HigherIsBetter: true, Values: times.Values, Ratios: times.Ratios}
	sweep.Measures = []Measure{times, rate}
	return &Campaign{
		Name: "faults", Measure: "job completion time of dp", Schemes: eightSchemes, Sweep: sweep, Repeatable: true,
		Findings: []Finding{{Scheme: 1, Verdicts: []string{"gse wins at every point"}, Details: []string{markup}}},
		Costs:    []Finding{{Scheme: 2, Verdicts: []string{"2× as long"}}},
		Rows:     []PointRow{{Label: "none", Cells: make([]PointCell, len(eightSchemes))}},
	}
}

// cell selects a cell of the matrix while no row above it is opened. The first row has the cost of faults.
func cell(point, scheme int) string {
	return fmt.Sprintf(".matrix > tbody > tr:nth-child(%d) > td:nth-of-type(%d) .cell", point+2, scheme+1)
}

func (p tab) expectParts(selector string, want ...string) {
	p.t.Helper()
	p.expect(fmt.Sprintf(`[...document.querySelector(%q).children].map(e => e.textContent).join('|')`, selector), strings.Join(want, "|"))
}

func (p tab) expectTint(selector, want string) {
	p.t.Helper()
	p.expect(fmt.Sprintf(`document.querySelector(%q).style.background`, selector), "var(--"+want+")")
}

// leastContrast is an expression for the least contrast ratio, by WCAG, of the matrix's ink on the colours of its scale.
const leastContrast = `(() => {
	const luminance = (colour) => colour.match(/\d+/g).slice(0, 3).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	return Math.min(...[...document.querySelectorAll('.scale i, .cell')].map((e) => getComputedStyle(e))
		.map(({color, backgroundColor}) => luminance(color) / luminance(backgroundColor)).map((r) => Math.max(r, 1 / r)));
})()`

func TestMatrixInBrowser(t *testing.T) {
	p := open(t, faultCampaign())
	p.do(chromedp.EmulateViewport(1280, 900))
	p.expect(`document.querySelector('main section').id`, "matrix")
	p.expectText("#matrix h2", "Job completion time of dp, against roce")
	p.expectParts(cell(0, 0), "baseline", "100 µs")
	p.expectParts(cell(1, 1), "▼ 0.5×", "100 µs", "2× fault-free")
	p.expectParts(cell(1, 2), "1.02×", "204 µs", "2× fault-free", "1 of 2 incomplete")
	p.expectText(".fault-cost td", "2×")
	for scheme, tint := range []string{"even", "better-2", "even", "worse-3", "worse-1"} {
		p.expectTint(cell(0, scheme), tint)
	}
	for range 2 {
		p.expect(leastContrast+" >= 4.5", "true")
		p.click("#theme")
	}

	p.press(cell(1, 2), kb.Enter)
	p.expectParts(".opened tbody tr:has(:checked)", "1.s2.1", "1", "183.6 µs", "180 µs", "1.02×", "incomplete"+markup)
	p.click(cell(1, 1))
	p.expect(`document.querySelectorAll('.opened').length`, "1")
	p.expectParts(".opened tbody tr:has(:checked)", "1.s1.2", "18446744073709551615", "110 µs", "220 µs", "0.5×", "ok")
	p.expectNothingClipped()
	p.expect(`document.images.length`, "0")
	p.click(cell(1, 1))
	p.expect(`document.querySelectorAll('.opened').length`, "0")

	p.expectPhrases("#matrix", "Job completion time of dp, against roce", "Worst cost of faults", "0.5×", "2× fault-free", "Better by")
	p.expectPhrases("#winners", "Which scheme did better", "roce against gse", "gse wins at every point")
	p.expectPhrases("#costs", "What the faults cost", "2× as long")
	if _, text := p.save("#matrix", "CSV"); !strings.Contains(text, "\n\"none\",\"gse\",50000,,,0.5,,,,,,\n") {
		t.Errorf("the CSV lacks gse's cell:\n%s", text)
	}

	p.press("#against", kb.ArrowDown)
	p.expectParts(cell(1, 1), "▲ 2×", "100 µs", "0.5× roce")
	p.expectTint(cell(1, 1), "worse-2")
	p.press("#matrix-measure", kb.ArrowDown)
	p.expectText("#matrix h2", "busbw, against roce")
	p.expectTint(cell(0, 1), "worse-2")
	p.expectText(".fault-cost th", "Worst cost of faults in job time")
	p.expectText(".fault-cost td", "2×")
}

func TestTheCommandOfARunSurvivesAShell(t *testing.T) {
	dir := filepath.Join(t.TempDir(), `it's $(echo a) "b" é; 100%`)
	path := filepath.Join(dir, "report.html")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(render(t, faultCampaign())), 0o600); err != nil {
		t.Fatal(err)
	}
	p := visit(t, (&url.URL{Scheme: "file", Path: path}).String())
	expectWords := func(ids string) {
		t.Helper()
		command := evaluate[string](p, `document.querySelector('.command code').textContent`)
		words, err := exec.Command("sh", "-c", `printf '%s|' `+command).Output()
		if want := "gselab|explain|" + dir + "|--run|" + ids + "|"; err != nil || string(words) != want {
			t.Errorf("a shell reads %s as %s (%v), want %s", command, words, err, want)
		}
	}
	p.click(cell(1, 1))
	expectWords("1.s1.2")
	p.click(".opened tbody input")
	p.click(".beside input")
	expectWords("1.s1.1,1.s0.1")
}

func TestALargeMatrixIsDrawnWhenAskedFor(t *testing.T) {
	c := &Campaign{Schemes: []string{"gse"}, Sweep: Sweep{Keys: []SweptKey{{Name: "n"}}, Measures: []Measure{{Name: "drops"}}}}
	for n := range 70 {
		key, drops := &c.Sweep.Keys[0], &c.Sweep.Measures[0]
		key.Labels, c.Sweep.Points = append(key.Labels, fmt.Sprint(n)), append(c.Sweep.Points, []int{n})
		drops.Values, drops.Ratios = append(drops.Values, []Estimate{{Mean: new(float64(n))}}), append(drops.Ratios, []Estimate{{}})
	}
	p := open(t, c)
	p.expect(`document.querySelectorAll('.cell').length`, "60")
	p.expectPhrases("#matrix", "the first 60 of 70 points")
	p.click("#all-points")
	p.expectParts(".matrix tr:last-child:not(:first-child)", "69", "69")
}

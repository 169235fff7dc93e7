package dashboards

import (
	"encoding/xml"
	"fmt"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// textsOnSheet saves a figure as SVG, checks that its texts keep within the sheet, and returns them.
func (p tab) textsOnSheet(figure string) []string {
	p.t.Helper()
	_, file := p.save(figure, "SVG")
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(file), &svg); err != nil || strings.Contains(file, "NaN") {
		p.t.Fatalf("%s: %v:\n%s", figure, err, file)
	}
	p.expect(fmt.Sprintf(`(() => {
		const svg = document.body.appendChild(new DOMParser().parseFromString(%q, 'image/svg+xml').documentElement);
		const sheet = svg.getBoundingClientRect();
		const outside = [...svg.querySelectorAll('text')].filter((text) => {
			const box = text.getBoundingClientRect();
			return text.textContent &&
				(box.left < sheet.left || box.right > sheet.right || box.top < sheet.top || box.bottom > sheet.bottom);
		});
		svg.remove();
		return outside.map((text) => text.textContent);
	})()`, file), "")
	return svg.Texts
}

// expectPhrases checks that a saved figure has some phrases, in their order.
func (p tab) expectPhrases(figure string, phrases ...string) {
	p.t.Helper()
	all := strings.Join(p.textsOnSheet(figure), " ")
	rest := all
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			p.t.Fatalf("%s was saved without %q in its place: %s", figure, phrase, all)
		}
	}
}

func (p tab) expectNothingClipped() {
	p.t.Helper()
	p.expect(`[document.documentElement, ...document.querySelectorAll('.scroll, .cell, .readout, figure')]
		.filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.tagName + '.' + e.className + ' ' + e.ariaLabel)`, "")
}

// outlierReport has eight runs of 10 µs that queue up to 1 to 8 KB, but that the fourth takes 1 ms and queues 1 MB.
func outlierReport() *Report {
	r := &Report{
		Lab:       "outlier",
		Groups:    []Group{{Name: "ring", Traffic: "8 hosts → 8 hosts", Verdict: "roce was quickest", Details: []Counter{{}}}},
		Timelines: []Timeline{{Title: "Deepest port queue", Unit: "B"}},
		Counters:  []Counter{{Label: "Fullest switch buffer", Help: "ingress queues included"}},
	}
	for i, scheme := range eightSchemes {
		end, queue := 1e4, 1e3*float64(i+1)
		if i == 3 {
			end, queue = 1e6, 1e6
		}
		group := &r.Groups[0]
		r.Runs = append(r.Runs, Run{Scheme: scheme})
		r.Timelines[0].Curves = append(r.Timelines[0].Curves, Curve{X: []float64{end / 2, end}, Y: []float64{queue, 0}})
		r.Counters[0].Values = append(r.Counters[0].Values, "601.6 KB")
		group.Details[0].Values = append(group.Details[0].Values, "322.4\u00a0µs\u00a0/ 384.1\u00a0µs")
		group.Results = append(group.Results, GroupResult{
			P99: fmt.Sprint(end/1e3, " µs"), Bar: end / 1e6, CDF: Curve{X: []float64{end}, Y: []float64{1}},
		})
	}
	return r
}

func TestAnOutlierOfARunIsNamedAndFlattensNothing(t *testing.T) {
	p := open(t, outlierReport())
	p.do(chromedp.EmulateViewport(1280, 900))
	p.expectNothingClipped()
	p.expect(`[...document.querySelectorAll('.meter i')].slice(2, 5).map((e) => e.style.width + e.matches('.cut'))`,
		"80%false,100%true,80%false")
	p.expectPhrases(".group", "ring: roce was quickest", "outlier · 8 hosts to 8 hosts", "roce-spray 1000 µs", "A broken bar")

	p.expectWindow("0 ns to 11 µs")
	p.expect(`document.querySelector('#long-runs').textContent.includes('roce-spray runs on to 1 ms')`, "true")
	p.expectText("#timelines .outliers span", "Off the scale: roce-spray at 1 MB.")
	p.expectPhrases("#timelines", "Deepest port queue", "Off the scale: roce-spray at 1 MB.", "a part of 0 ns to 1 ms", "(KB)", "ecmp")
	p.click("#timelines .outliers button")
	p.expectText("#timelines .outliers span", "")
	p.expectPhrases("#timelines", "(MB)")
	p.click(".toggle:nth-of-type(4)")
	p.expect(`document.querySelector('#timelines .outliers').hidden`, "true")

	_, file := p.save(".group", "PNG")
	if picture, err := png.DecodeConfig(strings.NewReader(file)); err != nil || picture.Width < 1920 {
		t.Errorf("the picture is %d wide: %v", picture.Width, err)
	}
}

func TestAnOutlierOfACampaignIsNamedAndFlattensNothing(t *testing.T) {
	p := open(t, faultCampaign())
	p.expectText("#means h3", "Job completion time of dp, by faults")
	p.expectText("#ratios .outliers span", "Off the scale: roce-spray at 100×.")
	p.expectPhrases("#ratios", "Job completion time of dp against roce, by faults", "roce-spray at 100×", "0.6× 0.8× 1× 1.2× Ratio")
	p.press("#ratios .outliers button", kb.Enter)
	p.expectPhrases("#ratios", "20× 50× 100×")
}

func TestANarrowLogarithmicAxisHasRoundTicks(t *testing.T) {
	only := Measure{Name: "time", Values: [][]Estimate{{{Mean: new(1.0)}, {Mean: new(1.0)}}}, Ratios: [][]Estimate{{{}, {Mean: new(1.0)}}}}
	p := open(t, &Campaign{Schemes: []string{"roce", "gse"}, Sweep: Sweep{Points: [][]int{{}}, Measures: []Measure{only}}})
	p.expectPhrases("#ratios", " 0.99× 1× 1.01× ")
}

func TestAMeanBelowZeroIsOnTheChart(t *testing.T) {
	gain := Measure{Name: "cost", Unit: "ns", Values: [][]Estimate{{{Mean: new(-2000.0)}}}, Ratios: [][]Estimate{{{}}}}
	p := open(t, &Campaign{Schemes: []string{"gse"}, Sweep: Sweep{Points: [][]int{{}}, Measures: []Measure{gain}}})
	p.expectPhrases("#means", " -2 -1.5 ", "(µs)")
}

func TestALegendHasTheMarksOfItsChart(t *testing.T) {
	c := faultCampaign()
	const differentMarkers = `new Set([...document.querySelectorAll('#means .readout polygon')].map((e) => e.getAttribute('points'))).size`
	const dashes = `[...document.querySelectorAll('#means .readout path')].slice(1, 4).map((e) => e.getAttribute('stroke-dasharray'))`
	p := open(t, c)
	p.expect(differentMarkers, "8")
	p.expect(dashes, "")
	// The baseline is not among the ratios, where it is the line at 1.
	p.expect(`[...document.querySelector('#ratios .readout svg').children].map((e) => e.tagName)`, "path")

	c.Sweep.Keys[0].Numbers = []float64{1, 2}
	p = open(t, c)
	p.expect(dashes, "none,7 3,2 3")
	_, file := p.save("#means", "SVG")
	// There is a marker for each of two points and for the legend, and a line for the chart and for the legend.
	markers := regexp.MustCompile(`<path [^>]*fill="rgb\(0,114,178\)"`).FindAllString(file, -1)
	if lines := strings.Count(file, `stroke-dasharray="7 3"`); len(markers) != 3 || lines != 2 {
		t.Errorf("the file has %d markers of gse, and %d lines with the third scheme's dashes", len(markers), lines)
	}
}

func TestOneLongRunOfTwoDoesNotSqueezeTheOther(t *testing.T) {
	short, long := Curve{X: []float64{1e4}, Y: []float64{1}}, Curve{X: []float64{5e5}, Y: []float64{1}}
	p := open(t, &Report{
		Runs:      []Run{{Scheme: "gse"}, {Scheme: "ecmp"}},
		Timelines: []Timeline{{Title: "Throughput", Curves: []Curve{short, long}}},
	})
	p.expectWindow("0 ns to 11 µs")
	p.expectText("#long-runs", "The charts open zoomed to the shorter run: ecmp runs on to 500 µs. “Whole run” shows it all.")
	p.click("#zoom-reset")
	p.expectWindow("0 ns to 500 µs")
}

func TestLongNamesDoNotPushTheBottleneckOutOfTheList(t *testing.T) {
	report := whyReport()
	for i := range report.Runs {
		report.Runs[i].Scheme = fmt.Sprint("gse-with-a-very-long-name-and-then-some-more-", i)
	}
	for i := range report.Why.Flows {
		report.Why.Flows[i].Group, report.Why.Flows[i].Dst = "tensor_parallel_allgather_layer", "h1"
	}
	p := open(t, report)
	p.expect(`(e => e.scrollWidth - e.clientWidth)(document.querySelector('#flow-list .scroll'))`, "0")
}

func TestAnOutlierDoesNotFlattenWhereTheTimeWent(t *testing.T) {
	report := outlierReport()
	group := WhyGroup{Name: "ring", Title: "The time of ring"}
	for run := range report.Runs {
		group.Splits = append(group.Splits, Split{Run: run, Times: []float64{1e4, 0}})
	}
	group.Splits[3].Times = []float64{0, 1e6}
	report.Why = &Why{States: []State{{Key: "ideal"}, {Key: "recovery"}}, Groups: []WhyGroup{group}}
	p := open(t, report)
	// Seven bars of four fifths of the width, against one of all of it.
	p.expect(painted(".why", "state-ideal")+" > 5 * "+painted(".why", "state-recovery"), "true")
	p.expectPhrases(".why figure", "A broken bar", "1 ms")
}

func TestOfTwoSchemesTheFarSlowerDoesNotFlattenAFlow(t *testing.T) {
	report := whyReport()
	report.Why.Flows = report.Why.Flows[:2]
	slow := &report.Why.Flows[1]
	slow.Times, slow.Step, slow.Delivered = []float64{0, 0, 50e3}, 25e3, []int64{500, 500}
	p := open(t, report)
	// The flow of 1 µs keeps a fifth of the width, and not a fiftieth.
	p.expect(painted("#flow-states", "state-ideal")+" > 0.15 * "+painted("#flow-states", "state-recovery"), "true")
	p.expectPhrases("#flow-states", "A broken bar", "50 µs")
	p.expectText("#flow-rate > .note", "It opens zoomed to the shorter run: "+markup+" runs on to 51 µs. A double click shows it all. "+
		"Rates are means over 1 µs for gse, 25 µs for "+markup+", so compare their areas rather than their peaks.")
	quickLine := painted("#flow-rate", fmt.Sprint("colour-", presetColours["gse"]))
	zoomed := evaluate[int](p, quickLine)
	p.press("#flow-rate .plot", "0")
	p.expect(fmt.Sprintf("2 * %s < %d", quickLine, zoomed), "true")
}

func TestAFlowThatFailsEarlyDoesNotHideOneThatCompletes(t *testing.T) {
	report := whyReport()
	report.Why.Flows = report.Why.Flows[:2]
	failed, slow := &report.Why.Flows[0], &report.Why.Flows[1]
	failed.Times, failed.Status = nil, "failed"
	slow.Times, slow.Delivered = []float64{0, 0, 50e3}, make([]int64, 50)
	open(t, report).expectText("#flow-rate > .note", "Rates are means over 1 µs.")
}

func TestWhatTheFaultsCostARunIsSaved(t *testing.T) {
	report := outlierReport()
	whole := FaultCostRow{"All", "+118.9 µs (1.20×)", "706.4 µs", "587.5 µs", "223 of 229, by up to 137.3 µs"}
	report.Impacts = []Impact{{Fault: "link-down"}}
	report.FaultCosts = []FaultCost{{Scheme: "gse", Rows: []FaultCostRow{whole, {Flows: "ring"}}}}
	p := open(t, report)
	p.expectPhrases("#fault-costs", "What the faults cost", "no faults", "Without faults", "gse", whole.Cost, whole.Delayed)
	p.expectCSV("#fault-costs", []string{"Scheme", "Flows", "Cost", "Job time", "Without faults", "Flows delayed"},
		[]string{"gse", "All", "'" + whole.Cost, whole.JobTime, whole.WithoutFaults, whole.Delayed})
}

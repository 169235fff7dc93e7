package dashboards

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// whyReport explains both runs of fabricReport. Its states are ideal, paused and recovery.
func whyReport() *Report {
	report := fabricReport()
	hops := []Hop{
		{From: "h0", To: "leaf0", Share: 1},
		{Step: 1, From: "leaf0", To: "spine0", Share: 0.75, Wait: 2e3, Lost: 3, Others: 6, Bottleneck: true},
		{Step: 1, From: "leaf0", To: markup, Share: 0.25, Others: 6},
	}
	quick := Flow{
		Split: Split{ID: 7, Times: []float64{1e3, 0, 0}}, Group: "burst", Src: "h0", Dst: formula, Bytes: 1e3, Status: "completed",
		Start: 1e3, Step: 1e3, Delivered: []int64{1000},
	}
	slow := quick
	slow.Split = Split{Run: 1, ID: 7, Times: []float64{1e3, 3e3, 0}, Cause: "paused, by " + markup}
	slow.Kind, slow.Bottleneck, slow.Rivals, slow.Hops = "pause victim", "leaf0 → spine0", []int{2, 3}, hops
	slow.Delivered = []int64{250, 0, 0, 700, 50}
	flows := []Flow{quick, slow, {Split: Split{Run: 1, ID: 8}, Group: markup, Src: "h1", Dst: "h0", Status: "failed"}}
	for id := 20; id < 30; id++ {
		flows = append(flows, Flow{Split: Split{ID: id, Times: []float64{float64(id), 0, 0}}, Group: "small", Status: "completed"})
	}
	job := Job{
		Split: Split{Run: 1, ID: 2, IsJob: true, Times: []float64{5e3, 3e3, 0}, Cause: "paused"}, Group: markup,
		Hosts: "3 hosts: h0, h1, " + markup, RankCount: 3,
		Path: []Span{
			{Flow: 7, Flows: 1, End: 4001, Lost: 3e3, State: 1, Host: "h0"},
			{Flow: 9, Flows: 1, Start: 4001, End: 8e3, Host: markup},
		},
		Ranks: []Rank{
			{Host: "h0", Spans: []Span{{Flow: 7, Flows: 1, End: 4001, Lost: 3e3, State: 1}, {Flow: 11, Flows: 3, Start: 2e3, End: 6e3}}},
			{Host: markup, Spans: []Span{{Flow: 9, Flows: 1, Start: 4001, End: 8e3}}},
		},
	}
	stuck := Job{Split: Split{ID: 5, IsJob: true}, Group: markup, Hosts: "1 host: h0", RankCount: 1, Ranks: []Rank{{Host: "h0"}}}
	report.Why = &Why{
		States: []State{
			{Key: "ideal", Label: "ideal"}, {Key: "paused", Label: "paused", Help: markup}, {Key: "recovery", Label: "recovery"},
		},
		Sentences: []string{markup}, FoldedGroups: markup,
		Groups: []WhyGroup{
			{Name: "burst", Sentences: []string{markup}, Title: "The time of burst", Splits: []Split{quick.Split, slow.Split}},
			{Name: markup, Title: markup, Splits: []Split{stuck.Split, job.Split}, Folded: true},
		},
		Pauses: []PauseSource{{Run: 1, Cause: markup, Queue: markup, Ports: "4", Paused: "3 µs"}},
		Flows:  flows, Jobs: []Job{stuck, job},
	}
	return report
}

// steps returns what runs one named part of a test in a page, and ends the test if it fails.
func steps(t *testing.T, page tab) func(string, func(tab)) {
	t.Helper()
	return func(name string, run func(tab)) {
		if !t.Run(name, func(t *testing.T) { run(tab{t, page.ctx}) }) {
			t.FailNow()
		}
	}
}

// expectColumn checks the nth cell, from one, of each row of a list.
func (p tab) expectColumn(list string, nth int, want ...string) {
	p.t.Helper()
	selector := fmt.Sprintf("%s tbody tr > :nth-child(%d)", list, nth)
	p.expect(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join('|')`, selector), strings.Join(want, "|"))
}

// painted is an expression for how many pixels of a figure's canvas have a colour of the theme.
func painted(figure, colour string) string {
	return fmt.Sprintf(`(() => {
		const canvas = document.querySelector(%q);
		const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', {willReadFrequently: true});
		copy.fillStyle = getComputedStyle(document.documentElement).getPropertyValue('--%s');
		copy.fillRect(0, 0, 1, 1);
		const pixels = () => new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
		const wanted = pixels()[0];
		copy.clearRect(0, 0, 1, 1);
		copy.drawImage(canvas, 0, 0);
		return pixels().filter(pixel => pixel === wanted).length;
	})()`, figure+" canvas", colour)
}

// savedText is a text of an exported figure.
type savedText struct {
	Text      string `xml:",chardata"`
	Transform string `xml:"transform,attr"`
}

// savedTexts exports a figure as SVG, and returns where each text first stands.
func (p tab) savedTexts(figure string) map[string]struct{ X, Y float64 } {
	p.t.Helper()
	_, file := p.save(figure, "SVG")
	var svg struct {
		Texts []savedText `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(file), &svg); err != nil || strings.Contains(file, "NaN") || strings.Contains(file, "Infinity") {
		p.t.Fatalf("%s: %v, or a point is no number:\n%s", figure, err, file)
	}
	places := map[string]struct{ X, Y float64 }{}
	for _, text := range slices.Backward(svg.Texts) {
		var at struct{ X, Y float64 }
		if _, err := fmt.Sscanf(text.Transform, "translate(%g %g)", &at.X, &at.Y); err != nil {
			p.t.Fatalf("%s: %q stands at %q: %v", figure, text.Text, text.Transform, err)
		}
		places[text.Text] = at
	}
	return places
}

func (p tab) expectSaved(figure string, want ...string) {
	p.t.Helper()
	texts := p.savedTexts(figure)
	for _, text := range want {
		if _, found := texts[text]; !found {
			p.t.Errorf("%s was saved without %q: %v", figure, text, texts)
		}
	}
}

func TestWhyInBrowser(t *testing.T) {
	const bars = ".why figure"
	step := steps(t, open(t, whyReport()))

	step("keeps names as text", func(p tab) {
		for _, selector := range []string{"#why .lead", ".why p", "#pauses td", "#other-groups h3"} {
			p.expectText(selector, markup)
		}
		p.expect(`document.images.length`, "0")
	})

	step("draws each state as long as its time", func(p tab) {
		p.expect(fmt.Sprintf("Math.round(2 * %s / %s)", painted(bars, "state-paused"), painted(bars, "state-ideal")), "3")
		p.expect(painted(bars, "state-recovery"), "0")
		p.click(".toggle + .toggle")
		p.expect(painted(bars, "state-paused"), "0")
		p.click(".toggle + .toggle")
		p.click("#theme")
		p.expect(painted(bars, "state-paused")+" > 0", "true")
	})

	step("saves the bars", func(p tab) {
		p.expectSaved(bars, "gse", "1 µs", "4 µs", "ideal", "paused")
		p.expectCSV(bars, []string{"scheme", "flow", "ideal_ns", "paused_ns", "recovery_ns", "cause"},
			[]string{"gse", "7", "1000", "0", "0", ""}, []string{markup, "7", "1000", "3000", "0", "paused, by " + markup})
	})

	step("reads a bar and goes to its flow by keyboard", func(p tab) {
		p.press(bars+" canvas", kb.ArrowRight+kb.ArrowDown+kb.ArrowRight)
		p.expectText(bars+" .reading", markup+", flow 7: paused 3 µs, 75% of its time")
		p.do(chromedp.KeyEvent(kb.Enter))
		p.expectText("#flow h3", markup+"Flow 7 of burst: 1 KB from h0 to "+formula)
		p.expect(`document.activeElement.id`, "flow")
	})

	step("unfolds a group, whose bar goes to its job", func(p tab) {
		p.click("#other-groups summary")
		p.expect(painted("#other-groups", "state-paused")+" > 0", "true")
		p.clickAt("#other-groups canvas", 0.7, 31)
		p.expectText("#job h3", markup+"Job 2 of "+markup)
	})

	step("fits a phone", func(p tab) {
		p.do(chromedp.EmulateViewport(360, 700))
		p.expect(`document.documentElement.scrollWidth <= 360`, "true")
	})
}

func TestFlowsInBrowser(t *testing.T) {
	const list = "#flow-list"
	step := steps(t, open(t, whyReport()))

	step("opens on the slowest, which did not complete", func(p tab) {
		p.expectColumn(list, 1, "8", "7", "7", "29", "28", "27", "26", "25", "24", "23")
		p.expectText("#flow .about p", "It failed.")
		p.click(list + " .pager button + button")
		p.expectColumn(list, 1, "22", "21", "20")
		p.expectText(list+" output", "11 to 13 of 13")
	})

	step("sorts by keyboard, and keeps the focus", func(p tab) {
		p.press(list+" thead button", kb.Enter)
		p.expectColumn(list, 1, "7", "7", "8", "20", "21", "22", "23", "24", "25", "26")
		p.do(chromedp.KeyEvent(kb.Enter))
		p.expectColumn(list, 1, "29", "28", "27", "26", "25", "24", "23", "22", "21", "20")
		p.expectText(list+` [aria-sort="descending"]`, "Flow")
	})

	step("shows a flow's cause, path and rate", func(p tab) {
		p.press("#flow-group", kb.ArrowDown)
		p.expectColumn(list, 7, "1×", "4×")
		p.press(list+" tbody tr + tr button", kb.Enter)
		p.expectText("#flow .about p", "It started at 1 µs. It took 4 µs, of which it lost 3 µs. "+
			"The largest part of that was spent paused, by "+markup+". Its bottleneck was leaf0 → spine0, which it shared with flows 2, 3.")
		p.expect(painted("#flow-path", "bad")+" > 100", "true")
		p.press("#flow-path canvas", kb.ArrowRight+kb.ArrowRight)
		p.expectText("#flow-path .reading", "leaf0 → spine0, the bottleneck: 75% of the packets, mean wait 2 µs, 3 lost")
		p.expectSaved("#flow-path", "h0", "spine0", "bottleneck", "wait 1.5 µs", "3 lost", "2 of 8 links")
		p.expectCSV("#flow-rate", []string{"Lab time (ns)", "gse (b/s)", markup + " (b/s)"},
			[]string{"1000", "8000000000", "2000000000"}, []string{"2000", "8000000000", "2000000000"},
			[]string{"3000", "", "0"}, []string{"4000", "", "0"}, []string{"5000", "", "6000000000"})
		p.expectSaved(list, "Slowdown", "4×", "pause victim")
	})

	step("leaves out hidden schemes", func(p tab) {
		p.click(".toggle + .toggle")
		p.expectColumn(list, 2, "gse")
		p.expectText("#flow .about p", "It started at 1 µs. It took 1 µs, and lost next to none of that.")
		p.click(".toggle")
		p.expect(`document.querySelector('#flow').offsetHeight + document.querySelector('#job').offsetHeight`, "0")
		p.click(".toggle + .toggle")
		p.click(list + " tbody td")
		p.expect(painted("#flow-states", "state-paused")+" > 0", "true")
	})
}

func TestJobsInBrowser(t *testing.T) {
	const timeline = "#job-timeline"
	step := steps(t, open(t, whyReport()))

	step("opens on the job that never ended", func(p tab) {
		p.expectText("#job .about p", "It never ended, so it has no critical path.")
		p.press("#job-scheme", kb.ArrowDown)
		p.expectText("#job .hosts", "3 hosts: h0, h1, "+markup+". The timeline has the 2 that lost the most time.")
	})

	step("draws the ranks and the critical path", func(p tab) {
		p.expect(painted(timeline, "state-paused")+" > 1000", "true")
		p.expectSaved(timeline, "critical path", "h0", "on the critical path", "Time (µs)", "8",
			"several flows, with the waits between them")
		p.expectCSV(timeline, []string{"row", "host", "flow", "flows", "start_ns", "end_ns", "lost_ns", "state"},
			[]string{"critical path", "h0", "7", "1", "0", "4001", "3000", "paused"},
			[]string{"critical path", markup, "9", "1", "4001", "8000", "0", "ideal"},
			[]string{"h0", "h0", "7", "1", "0", "4001", "3000", "paused"}, []string{"h0", "h0", "11", "3", "2000", "6000", "0", "ideal"},
			[]string{markup, markup, "9", "1", "4001", "8000", "0", "ideal"})
	})

	step("draws overlapping flows apart", func(p tab) {
		p.press(timeline+" canvas", kb.ArrowRight+kb.ArrowDown)
		p.expectText(timeline+" .reading", "h0, flow 7: 0 ns to 4.001 µs, lost 3 µs, mostly paused")
		const outline = `document.querySelector('#job-timeline i')`
		bottom := evaluate[float64](p, outline+".offsetTop + "+outline+".offsetHeight")
		p.do(chromedp.KeyEvent(kb.ArrowRight))
		p.expectText(timeline+" .reading", "h0, flow 11 and 2 more: 2 µs to 6 µs")
		p.expect(fmt.Sprint(outline, ".offsetTop >= ", bottom), "true")
	})

	step("zooms by buttons, keys and dragging", func(p tab) {
		showsPause := painted(timeline, "state-paused") + " > 0"
		for _, button := range []string{"#job-in", "#job-in", "#job-later", "#job-later"} {
			p.click(button)
		}
		p.expect(showsPause, "false")
		p.press(timeline+" canvas", "0")
		p.expect(showsPause, "true")
		box := evaluate[[]float64](p, `(e => {
			e.scrollIntoView({block: 'center'});
			const {x, y, width} = e.getBoundingClientRect();
			return [x + 0.8 * width, x + 0.9 * width, y + 28];
		})(document.querySelector('#job-timeline canvas'))`)
		p.do(
			chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, box[0], box[2], chromedp.ButtonLeft, chromedp.ClickCount(1)),
			chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, box[1], box[2], chromedp.ButtonLeft),
			chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, box[1], box[2], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		)
		p.expect(showsPause, "false")
		p.click("#job-whole")
		p.expect(showsPause, "true")
	})

	step("goes to a flow that is listed", func(p tab) {
		p.clickAt(timeline+" canvas", 0.4, 28)
		p.expectText("#flow h3", markup+"Flow 7 of burst: 1 KB from h0 to "+formula)
	})
}

func TestEightSchemesAreNotClipped(t *testing.T) {
	report := &Report{Lab: "lab", Why: whyReport().Why, Fabrics: fabricReport().Fabrics}
	ports := PortList{Title: "Paused", Unit: "ns", Ports: []string{"spine100 → leaf100 (2)"}, Values: make([][]*float64, 1)}
	group := WhyGroup{Name: "all"}
	for run, name := range []string{"gse", "gse-sr", "roce", "roce-spray", "roce-multiqp", "roce-weighted", "roce-ecn", "roce-pfc"} {
		report.Runs, report.Replays = append(report.Runs, Run{Scheme: name}), append(report.Replays, Replay{})
		group.Splits = append(group.Splits, Split{Run: run, Times: []float64{1e3, 123456, 0}})
		ports.Values[0] = append(ports.Values[0], new(123456.0))
	}
	report.PortLists = []PortList{ports, ports}
	report.Why.Groups, report.Why.Pauses, report.Why.Jobs = []WhyGroup{group}, nil, nil
	report.Why.Flows = []Flow{{
		Split: Split{Run: 5, ID: 1234567, Times: []float64{1e3, 123456, 0}}, Group: "permutation", Src: "h1023", Dst: "h1022",
		Bytes: 1234567, Kind: "grant round trip", Bottleneck: "spine100 → leaf100",
	}}
	p := open(t, report)
	p.do(chromedp.EmulateViewport(1280, 900))
	p.expectColumn(".port-lists", 9, "123.5 µs", "123.5 µs")
	p.expect(`[document.documentElement, ...document.querySelectorAll('#why .scroll, #flows .scroll, #fabric .scroll')]
		.filter(e => e.scrollWidth > e.clientWidth).length`, "0")
	p.expectSaved(".why figure", "roce-weighted", "roce-pfc", "124.5 µs")
}

package main

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/document"
)

// absent stands for a seed without a figure.
var absent = math.NaN()

func figures(values ...float64) []*float64 {
	return each(values, func(value float64) *float64 {
		if math.IsNaN(value) {
			return nil
		}
		return &value
	})
}

func steady(value float64) []float64 { return []float64{value, value, value, value} }

// madeUp is a case with these times in µs, for both GSE schemes and then each rival.
func madeUp(t *testing.T, title string, times ...[]float64) *finding {
	t.Helper()
	lab, err := document.Parse("", []byte("{topology: {leaves: 2, hosts_per_leaf: 3}, traffic: [{pattern: flow}]}"))
	if err != nil {
		t.Fatal(err)
	}
	c := contest{objective: "job_time_ns"}
	times = slices.Insert(times, 0, times[0])
	for i, scheme := range schemes {
		c.point.Schemes = append(c.point.Schemes, campaign.SchemeTable{
			Scheme:  scheme,
			Runs:    slices.Repeat([]campaign.RunRow{{Status: campaign.StatusOK}}, len(times[i])),
			Figures: map[string]campaign.Figure{c.objective: {Values: figures(each(times[i], func(us float64) float64 { return 1000 * us })...)}},
		})
	}
	return &finding{labCase: labCase{title: title}, lab: lab, measures: []string{c.objective}, tuned: c, untuned: c}
}

func (f *finding) set(scheme int, figure string, values []float64) {
	f.tuned.point.Schemes[scheme].Figures[figure] = campaign.Figure{Values: figures(values...)}
}

func pageOf(t *testing.T, all ...*finding) string {
	t.Helper()
	page, err := findings(all).page()
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func omits(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Errorf("%q is in:\n%s", phrase, text)
		}
	}
}

func TestDuelOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		ours, theirs []float64
		want         outcome
	}{
		"less":                       {steady(97), steady(100), win},
		"more":                       {steady(103), steady(100), loss},
		"significant but small":      {steady(101), steady(100), tie},
		"the same":                   {steady(100), steady(100), tie},
		"noise within the band":      {[]float64{100.5, 99.5, 100.5, 99.5}, steady(100), tie},
		"equal means in much noise":  {[]float64{125, 80, 125, 80}, steady(100), unclear},
		"a lead within the noise":    {[]float64{110, 60, 110, 60}, steady(100), unclear},
		"clear only when paired":     {[]float64{90, 900, 9, 45}, []float64{100, 1000, 10, 50}, win},
		"faster unless it hangs":     {[]float64{1, 1, 1, absent}, steady(100), loss},
		"the rival hangs":            {steady(100), []float64{1, 1, 1, absent}, win},
		"both hang":                  {[]float64{absent, 1, 1, 1}, []float64{9, 9, 9, absent}, unclear},
		"a count against none":       {steady(7), steady(0), loss},
		"one seed decides no winner": {[]float64{1}, []float64{100}, unclear},
	} {
		if got := newDuel("roce", figures(c.ours...), figures(c.theirs...)).outcome; got != c.want {
			t.Errorf("%s: gse %s; want %s", name, got, c.want)
		}
	}
}

func TestManyComparisonsWeakenANarrowWin(t *testing.T) {
	// The logarithms have a mean of -0.3 and a standard error of 0.0577, so t is 5.2.
	// With 3 degrees of freedom, 3 comparisons need 4.86 and 4 need 5.39.
	ours := each([]float64{-0.2, -0.4, -0.2, -0.4}, math.Exp)
	d := newDuel("roce", figures(ours...), figures(steady(1)...))
	if d.outcome != win || d.fragile(3) || !d.fragile(4) {
		t.Errorf("gse %s; fragile among 3: %v, among 4: %v", d.outcome, d.fragile(3), d.fragile(4))
	}
	two := []*finding{madeUp(t, "Narrow", ours, steady(1), steady(9), steady(9)), madeUp(t, "Wide", ours, steady(9), steady(9), steady(9))}
	says(t, pageOf(t, two...), "narrow (1.35×, on weak evidence)", "0.74 (0.62–0.89)† wins", "1 of the 6 wins and losses")
}

func TestThePageFollowsTheResults(t *testing.T) {
	won := madeUp(t, "Won", steady(1000), steady(4000), steady(1500), steady(2000))
	lost := madeUp(t, "Lost", steady(120), steady(400), steady(110), steady(100))
	tied := madeUp(t, "Tied", steady(101), steady(400), steady(200), steady(100))
	noisy := madeUp(t, "Noisy", steady(100), steady(400), steady(101), []float64{125, 80, 125, 80})
	says(t, pageOf(t, won, lost, tied, noisy),
		"wins 1 of 4 cases, ties 1 and loses 1.", "on 6 hosts", "- Wins: won (1.50×).", "- Loses: lost (1.20×).",
		"- Ties, within 2%: tied.", "- No significant difference: noisy.",
		"`roce` it wins 4 and loses 0; against `roce-multiqp` it wins 2 and loses 1; against `roce-spray` it wins 1 and loses 1.",
		"| Lost | `roce-multiqp` (1.09×), `roce-spray` (1.20×) |", "With no scheme tuned, it wins 1 case and loses 1.",
		"| 1,000 ± 0 | 1,000 ± 0 | 4,000 ± 0<br>0.25 (0.25–0.25) wins |", "Every flow completed in all 160 runs")
	page := pageOf(t, won)
	says(t, page, "wins 1 of 1 case, ties 0 and loses 0.", "In no case does GSE lose")
	omits(t, page, "- Loses", "- Ties", "## Mechanisms", "too well")
}

func TestEachRivalMeetsGSEWithItsOwnNIC(t *testing.T) {
	f := madeUp(t, "Lossy", steady(200), steady(400), steady(300), steady(150))
	f.set(1, "job_time_ns", steady(100e3))
	says(t, pageOf(t, f), "- Wins: lossy (1.50×).", "| 200 ± 0 | 100 ± 0 | 400 ± 0<br>0.50", "150 ± 0<br>0.67")
}

func TestANoisyRivalCloudsATieOnlyIfItMayBeBetter(t *testing.T) {
	for want, noisy := range map[outcome][]float64{tie: {100, 104, 100, 104}, unclear: {90, 114, 90, 114}} {
		c := madeUp(t, "Case", steady(99.9), noisy, steady(400), steady(100)).tuned
		if got := c.hardest().outcome; got != want || c.duel("roce", c.objective).outcome != unclear {
			t.Errorf("beside %v, the verdict is %q; want %q", noisy, got, want)
		}
	}
}

func TestUnfinishedFlowsAreNotHidden(t *testing.T) {
	// The run has a figure, as a percentile may, and a very good one.
	f := madeUp(t, "Stuck", steady(1), steady(100), steady(100), steady(100))
	for i := range subjects {
		f.tuned.point.Schemes[i].Runs[2].Status = campaign.StatusIncomplete
	}
	page := pageOf(t, f)
	says(t, page, "- Loses: stuck (by unfinished flows).", "| no figure on 1 of 4 seeds |", "1 of tuned `gse` on stuck")
	omits(t, page, "Every flow completed", "1.00 ± ")
	says(t, findings{f}.figure(), "no ratio to roce-spray")
}

func TestAMechanismNeedsItsEvidence(t *testing.T) {
	for _, c := range []struct {
		reason       reason
		time, resent float64
		want         bool
	}{
		{goingBack, 250, 900, true}, {goingBack, 250, 0, false}, {goingBack, 150, 900, false},
		{heldForOrder, 150, 900, true}, {heldForOrder, 150, 0, false}, {heldForOrder, 50, 900, false},
		{overhead, 150, 0, true}, {overhead, 150, 900, false}, {overhead, 101, 0, false},
		{capacity, 50, 0, true}, {capacity, 150, 0, false},
		{collisions, 150, 0, true}, {collisions, 500, 0, false},
	} {
		f := madeUp(t, "Case", steady(c.time), steady(400), steady(200), steady(100))
		f.reasons = []reason{c.reason}
		for i := range subjects {
			f.set(i, "pause_frames", steady(0))
			f.set(i, "retransmitted_packets", steady(c.resent))
			f.set(i, "counters.gse.reorder_timeouts", steady(c.resent))
		}
		for i := range rivals {
			f.set(len(subjects)+i, "retransmitted_packets", steady(10))
		}
		if got := strings.Contains(pageOf(t, f), c.reason.text); got != c.want {
			t.Errorf("with a time of %v and %v resent, the page has %q: %v", c.time, c.resent, c.reason.text, got)
		}
	}
}

func TestThePriceOfTuningIsShown(t *testing.T) {
	f := madeUp(t, "Victim", steady(150), steady(100), steady(200), steady(200))
	f.untuned = madeUp(t, "", steady(100), steady(400), steady(200), steady(200)).tuned
	f.measures = append(f.measures, "burst.span_ns")
	for i := range schemes {
		f.set(i, "burst.span_ns", steady([]float64{9e6, 5e6, 9e6, 5e6, 9e6}[i]))
		f.untuned.point.Schemes[i].Figures["burst.span_ns"] = campaign.Figure{Values: figures(steady(5e6)...)}
	}
	says(t, pageOf(t, f), "| 9,000 (5,000) | 5,000 (5,000) | 9,000 (5,000) | 5,000 (5,000) | 9,000 (5,000) | `roce-multiqp` |",
		"Untuned, GSE also wins on victim.", "for\n`gse` on victim (150 ± 0 against 100 ± 0) and `gse-sr` on victim",
		"| Victim | `roce` (1.50×) |  | incast's time |", "tuning worsened the incast's time under `gse` (1.80×), `roce` (1.80×) and `roce-spray` (1.80×).")
}

func TestTheFigureHasALogarithmicAxis(t *testing.T) {
	svg := findings{madeUp(t, "A & B", steady(100), steady(400), steady(100), steady(50))}.figure()
	if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil {
		t.Fatal(err)
	}
	// The axis has three doublings, from x=150 to x=760.
	says(t, svg, `class="r0" d="M150.0 94H150.0`, `class="r1" d="M556.7 105H556.7`, `class="r2" d="M760.0 116H760.0`,
		`class="even" x1="556.7" x2="556.7"`, ">1/4<", ">loses<")
}

package sizing

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

// refused, as a figure, stands for a value that the lab refuses.
const refused = -1

// searched finds the need among the values 0, 1, 2 and so on, which have these figures.
func searched(p *Plan, figures ...float64) (n Need, runs int) {
	p.campaign = &campaign.Campaign{Points: []*campaign.Point{{}}}
	p.goal.within = new(units.Fraction(defaultWithin))
	p.values = make([]Value, len(figures))
	s := &search{goal: &p.goal, trials: make([]*trial, len(figures))}
	for next := s.next(p.exhaustive); len(next) > 0; next = s.next(p.exhaustive) {
		for _, i := range next {
			t := &trial{Value: Value{fmt.Sprint(i), float64(i)}, refused: true, fault: "refused"}
			if figures[i] != refused {
				t = &trial{Value: t.Value, figures: figures[i : i+1], mean: figures[i]}
				runs++
			}
			s.trials[i] = t
		}
	}
	return p.need(s), runs
}

func TestBisectionFindsEveryStepWithinItsBound(t *testing.T) {
	for count := 2; count <= 70; count++ {
		for step := range count {
			p := &Plan{}
			n, runs := searched(p, append(slices.Repeat([]float64{200}, step), slices.Repeat([]float64{100}, count-step)...)...)
			if n.Least.Number != float64(step) || (n.Bound == AtMost) != (step == 0) || runs > p.mostTrials() {
				t.Fatalf("a step at %d of %d: %s after %d runs, of at most %d", step, count, n.Text(), runs, p.mostTrials())
			}
		}
	}
}

func TestFiguresThatAreNotMonotonic(t *testing.T) {
	for name, c := range map[string]struct {
		plan           Plan
		figures        []float64
		need, cautions string
	}{
		"the best in the middle":    {Plan{}, []float64{300, 200, 130, 104, 100, 110, 120, 120, 120}, "3", "fails again at 6, 8"},
		"a best found by bisection": {Plan{}, []float64{300, 200, 130, 80, 100, 100, 100, 100, 100}, "3", "fails again at 4, 6, 8"},
		"a dip that is missed":      {Plan{}, []float64{300, 100, 300, 300, 300, 300, 100, 100, 100}, "6", ""},
		"the dip, exhaustively":     {Plan{exhaustive: true}, []float64{300, 100, 300, 100}, "1", "fails again at 2"},
		"odd values only":           {Plan{}, []float64{refused, 200, refused, 100, refused, 100, refused, 100, refused}, "3", ""},
		"all refused":               {Plan{}, []float64{refused, refused, refused}, "none", ""},
		"more is better":            {Plan{goal: goal{maximise: true}}, []float64{10, 94, 96, 100}, "2", ""},
		"a best of zero":            {Plan{}, []float64{9, 1, 0, 0}, "2", ""},
		"no effect":                 {Plan{}, []float64{7, 7, 7}, "at most 0", "same at every value"},
	} {
		if n, _ := searched(&c.plan, c.figures...); n.Text() != c.need || n.cautions() != c.cautions {
			t.Errorf("%s: needs %s (%s), want %s (%s)", name, n.Text(), n.cautions(), c.need, c.cautions)
		}
	}
}

func TestSeedsOnBothSidesOfTheLimitSettleNothing(t *testing.T) {
	best := &trial{figures: []float64{100, 200, 300}, mean: 200}
	steady := &trial{figures: []float64{94, 204, 314}, mean: 204}
	scattered := &trial{figures: []float64{100, 230, 282}, mean: 204}
	s := &search{goal: &goal{within: new(units.Fraction(0.1))}, trials: []*trial{scattered, best}}
	if !s.isUnsettled(scattered) || s.isUnsettled(steady) || s.isUnsettled(best) {
		t.Errorf("unsettled: scattered %t, steady %t, best %t", s.isUnsettled(scattered), s.isUnsettled(steady), s.isUnsettled(best))
	}
}

func TestRanges(t *testing.T) {
	for _, c := range [][3]string{
		{"topology.spines", "2..6", "2 3 4 5 6"},
		{"Switch.Buffer", "1MB..7MB", "1MB 1.25MB 1.6MB 2MB 2.5MB 3.2MB 4MB 5MB 7MB"},
		{"topology.uplink.rate", "200Gbps..400Gbps", "200Gbps 250Gbps 320Gbps 400Gbps"},
		{"nic.ack_timeout", "800us..1.6ms", "800us 1ms 1.25ms 1.6ms"},
		{"traffic.web.load", "10%..20%", "10% 12.5% 16% 20%"},
		{"nic.ack_every", "500..1000", "500 640 800 1000"},
	} {
		k, err := findKey(c[0])
		testkit.Must(t, err)
		values, err := k.expand(c[1])
		testkit.Must(t, err)
		slices.SortFunc(values, Value.compare)
		var texts []string
		for _, v := range values {
			texts = append(texts, v.Text)
		}
		if got := strings.Join(texts, " "); got != c[2] {
			t.Errorf("%s: %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

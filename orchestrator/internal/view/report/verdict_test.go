package report

import (
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

func finisher(scheme string, medianNs, p99Ns float64) entrant {
	return entrant{scheme, true, results.GroupSummary{Flows: 200, FlowsCompleted: 200, FCTP50Ns: &medianNs, FCTP99Ns: &p99Ns}}
}

func TestVerdicts(t *testing.T) {
	// One failure in 200 leaves the p99 standing, and quicker than anyone's.
	lossy := finisher("gse", 1, 1)
	lossy.FlowsCompleted, lossy.FlowsFailed = 199, 1
	invalid := finisher("gse", 1, 1)
	invalid.valid = false
	roce := finisher("roce", 100, 400)
	job := func(e entrant, jctNs float64) entrant {
		e.JCTNs, e.Jobs = &jctNs, []results.JobSummary{{JCTNs: &jctNs}}
		return e
	}

	for _, c := range []struct {
		entrants         []entrant
		headline, detail string
		best             []string
	}{
		{[]entrant{finisher("gse", 50, 100), roce}, "gse was quicker: 75% less time", "roce took 4× as long, 300 ns more.", []string{"gse"}},
		{[]entrant{finisher("gse", 200, 500), roce}, "roce was quicker: 20% less time", "gse took 1.25× as long, 100 ns more.", []string{"roce"}},
		{[]entrant{finisher("gse", 100, 402), roce}, "A tie between roce and gse", "Their times differ by 0.5%.", []string{"roce", "gse"}},
		{[]entrant{finisher("gse", 100, 400), roce, finisher("ecmp", 100, 800)}, "A tie between gse and roce",
			"Their times are the same. ecmp took 2× as long, 400 ns more.", []string{"gse", "roce"}},
		{[]entrant{finisher("ecmp", 100, 800), roce, finisher("gse", 100, 200)}, "gse was quickest: 50% less time than roce",
			"roce took 2× as long, 200 ns more. ecmp took 4× as long, 600 ns more.", []string{"gse"}},
		{[]entrant{finisher("gse", 125, 200), roce}, "gse was quicker: 50% less time",
			"roce took 2× as long, 200 ns more. At the median, roce took 20% less time than gse.", []string{"gse"}},
		{[]entrant{finisher("gse", 1, 1), roce}, "gse was quicker: 99.8% less time", "roce took 400× as long, 399 ns more.", []string{"gse"}},
		{[]entrant{job(finisher("gse", 1, 1), 800), job(roce, 600)}, "roce was quicker: 25% less time", "gse took 1.33× as long, 200 ns more.", []string{"roce"}},
		{[]entrant{finisher("a", 100, 100), finisher("b", 100, 200), roce, finisher("c", 100, 900), finisher("d", 100, 300)},
			"a was quickest: 50% less time than b", "The other 4 took from 2× as long (b) to 9× (c).", []string{"a"}},
		{[]entrant{lossy, roce}, "Only roce completed every flow", "Not completed, of 200 flows: 1 on gse.", []string{"roce"}},
		{[]entrant{lossy}, "No scheme completed every flow", "Not completed, of 200 flows: 1 on gse.", nil},
		{[]entrant{invalid, roce}, "roce took 400 ns", "There is no other run to compare with. gse is left out: its run is invalid.", nil},
		{[]entrant{invalid}, "No valid run", "gse is left out: its run is invalid.", nil},
		{[]entrant{{scheme: "gse", valid: true}}, "No flows to compare", "", nil},
	} {
		v := judge(c.entrants)
		if headline, detail := plain(v.headline), plain(strings.Join(v.details, " ")); headline != c.headline || detail != c.detail || !slices.Equal(v.best, c.best) {
			t.Errorf("got  %q %q %v\nwant %q %q %v", headline, detail, v.best, c.headline, c.detail, c.best)
		}
	}
}

func plain(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

package campaignreport

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
)

// withFaults sweeps a size and the faults: small/none, small/link, large/none, large/link.
func withFaults(pairs ...pair) *campaign.Tables {
	t := tables(jobTime, pairs...)
	t.Axes = []campaign.Axis{{Key: "traffic.burst.size"}, {Key: "faults"}}
	for p := range t.Points {
		t.Points[p].Values = []string{[]string{"small", "large"}[p/2], []string{"none", "link"}[p%2]}
		if p%2 == 1 {
			t.Points[p].Schemes[0].Runs[0].Faults = []results.Fault{{Kind: "link-down"}}
		}
	}
	return t
}

func TestSlowdownIsAgainstThePointThatDiffersOnlyInItsFaults(t *testing.T) {
	page := view(withFaults(
		pair{{1, 2, 4}, {1, 1, 1}}, pair{{2, 4, 8}, {1, 1, none}}, pair{{10, 10, 10}, {10, 10, 10}}, pair{{30, 30, 30}, {15, 15, 15}}))
	slowdowns := page.Sweep.Measures[0].Slowdowns
	if slowdowns[0][0].Mean != nil || *slowdowns[1][0].Mean != 2 || *slowdowns[3][0].Mean != 3 || slowdowns[1][1].Note == "" {
		t.Errorf("the slowdowns are %+v", slowdowns)
	}
	for scheme, want := range []string{
		"2× to 3× as long: Worst: 3× (every seed) at size of burst “large” and faults “link”.",
		"1.5× as long; Unknown at 1 point: Worst: 1.5× (every seed) at size of burst “large” and faults “link”. " +
			"Some seeds gave no job time at size of burst “small” and faults “link”.",
	} {
		if got := strings.Join(page.Costs[scheme].Verdicts, "; ") + ": " + strings.Join(page.Costs[scheme].Details, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARunsOwnTwinComesBeforeAnotherPoint(t *testing.T) {
	c := withFaults(pair{{1, 1, 1}, {1, 1, 1}}, pair{{8, 8, 8}, {8, 8, 8}})
	twin := []*float64{new(2.0), new(2.0), new(2.0)}
	c.Points[1].Schemes[0].Figures["job_time_without_faults_ns"] = campaign.Figure{Values: twin, Sample: stats.Describe(twin)}
	if got := view(c).Sweep.Measures[0].Slowdowns[1]; *got[0].Mean != 4 || *got[1].Mean != 8 {
		t.Errorf("the slowdowns are %v and %v, want 4 and 8", *got[0].Mean, *got[1].Mean)
	}
}

func TestACampaignWithoutFaultsHasNoCosts(t *testing.T) {
	page := view(tables(jobTime, pair{{1, 1, 1}, {1, 1, 1}}, pair{{8, 8, 8}, {8, 8, 8}}))
	if page.Costs != nil || page.Sweep.Measures[0].Slowdowns != nil {
		t.Errorf("the costs are %v, and the slowdowns %v", page.Costs, page.Sweep.Measures[0].Slowdowns)
	}
}

package campaignreport

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
)

// none stands for a seed without a figure.
const none = -1

// pair is the figures of gse and of roce, by seed.
type pair [2][3]float64

// tables has a point n=a, n=b and so on for each pair.
func tables(measure string, pairs ...pair) *campaign.Tables {
	t := &campaign.Tables{
		Format: campaign.Format, Schemes: []string{"gse", "roce"}, Baseline: "roce", Seeds: []uint64{1, 2, 3},
		Axes: []campaign.Axis{{Key: "n"}}, Measures: []string{measure},
	}
	for p, figures := range pairs {
		label := string(rune('a' + p))
		point := campaign.PointTable{Label: "n=" + label, Values: []string{label}}
		for s, scheme := range t.Schemes {
			values, runs := make([]*float64, 3), make([]campaign.RunRow, 3)
			for i, value := range figures[s] {
				if runs[i] = (campaign.RunRow{Seed: t.Seeds[i], Status: campaign.StatusOK}); value != none {
					values[i] = &value
				}
			}
			figure := campaign.Figure{Values: values, Sample: stats.Describe(values)}
			point.Schemes = append(point.Schemes, campaign.SchemeTable{Scheme: scheme, Runs: runs, Figures: map[string]campaign.Figure{measure: figure}})
		}
		t.Points = append(t.Points, point)
	}
	return t
}

func TestFindings(t *testing.T) {
	half, third, fourfold := pair{{1, 2, 4}, {2, 4, 8}}, pair{{1, 1, 1}, {3, 3, 3}}, pair{{4, 4, 4}, {1, 1, 1}}
	noisy, gap := pair{{1, 2, 3}, {3, 2, 1}}, pair{{1, 1, none}, {9, 9, 9}}
	for _, c := range []struct {
		measure         string
		pairs           []pair
		verdict, detail string
	}{
		{"job_time_ns", []pair{third, half}, "gse wins at every point, by 2× to 3×",
			"gse's widest lead: 3× (every seed) at n “a”. gse's narrowest lead: 2× (every seed) at n “b”."},
		{"ring.busbw_gbytes_per_s", []pair{half}, "roce wins, by 2×", "roce's lead: 2× (every seed) at n “a”."},
		{"job_time_ns", []pair{noisy}, "No significant difference", ""},
		{"job_time_ns", []pair{gap}, "Figures missing", ""},
		// The differences have a mean of 20 and a deviation of 1, and t is 4.303.
		{"drops", []pair{{{0, 0, 0}, {19, 20, 21}}}, "gse wins, by 20", "gse's lead: 20 (17.52 to 22.48) at n “a”."},
		{
			"job_time_ns", []pair{half, fourfold, noisy, gap},
			"gse wins at 1 of 4 points, by 2×; roce wins at 1 of 4 points, by 4×; No significant difference at 1 of 4 points; Figures missing at 1 of 4 points",
			"gse's lead: 2× (every seed) at n “a”. roce's lead: 4× (every seed) at n “b”. " +
				"No significant difference at n “c”. Figures missing at n “d”.",
		},
	} {
		got := findings(tables(c.measure, c.pairs...))[0]
		if verdict, detail := strings.Join(got.Verdicts, "; "), strings.Join(got.Details, " "); verdict != c.verdict || detail != c.detail {
			t.Errorf("%s %v:\n got %q, %q\nwant %q, %q", c.measure, c.pairs, verdict, detail, c.verdict, c.detail)
		}
	}
}

func TestNothingThatWentWrongIsHidden(t *testing.T) {
	c := tables("job_time_ns", pair{{1, 1, none}, {2, 2, 2}}, pair{{1, 1, 1}, {none, none, none}})
	c.Points[0].Schemes[0].Runs[2] = campaign.RunRow{Seed: 3, Status: campaign.StatusInvalid, Detail: "the books"}
	for i, status := range []string{campaign.StatusError, campaign.StatusIncomplete, campaign.StatusNotRun} {
		c.Points[1].Schemes[1].Runs[i].Status = status
	}
	c.Points[0].Verdicts = []results.Verdict{{Expectation: "gse.drops == 0", Outcome: results.Passed}}
	c.Points[1].Verdicts = []results.Verdict{{Expectation: "gse.drops == 0", Outcome: results.Failed, Detail: "7 drops"}}

	page := view(c)
	if len(page.Alerts) != 5 || !strings.Contains(page.Alerts[4], "gse.drops == 0. At 1 of 2 points. n=b: 7 drops") {
		t.Errorf("alerts are %q, want one for each status and the expectation", page.Alerts)
	}
	if got := page.Troubles[1]; len(page.Troubles) != 4 || got.Where != "gse at n=a, seed 3" || got.Reason != "Seed 3: the books" {
		t.Errorf("troubles are %q", page.Troubles)
	}
	const caveat = "1 of 3 seeds gave none"
	if page.Rows[0].Cells[0].Ratio != caveat || page.Sweep.Measures[0].Values[0][0].Note != caveat {
		t.Error("a mean that lacks a seed does not say so")
	}
}

func TestLabelsBecomeNumbersOnlyIfAllAreOfOneKind(t *testing.T) {
	for labels, want := range map[string][]float64{
		"4,1":           {4, 1},
		"1KB,1KiB,2000": {1000, 1024, 2000},
		"100G,400Gbps":  {100e9, 400e9},
		"0,50%":         {0, 0.5},
		"1us,1MB":       nil,
		"1KB,1000":      nil,
		"1,NaN":         nil,
		"link,spine":    nil,
	} {
		if got := numbers(strings.Split(labels, ",")); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", labels, got, want)
		}
	}
}

func FuzzWrite(f *testing.F) {
	whole, err := json.Marshal(tables("drops", pair{{0, 1, none}, {1, 2, 3}}))
	if err != nil {
		f.Fatal(err)
	}
	for _, part := range []string{"none", `"measures"`, `"baseline"`, `"mean"`, `"low"`, `"figures"`} {
		f.Add(strings.ReplaceAll(string(whole), part, `"gone"`))
	}
	f.Fuzz(func(t *testing.T, text string) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, campaign.TablesFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := Write(dir)
		if _, absent := os.Stat(filepath.Join(dir, results.ReportFile)); (err == nil) != (absent == nil) {
			t.Errorf("Write gave %v, and the page %v", err, absent)
		}
	})
}

package report

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
)

// explainedFolder has a scheme for each time in a group's row. Its one flow there takes that long, of which 100 ns are ideal.
func explainedFolder(times ...[]float64) *results.Folder {
	folder := &results.Folder{}
	for i := range times[0] {
		name := fmt.Sprint("s", i)
		summary := results.Summary{Scheme: name, Valid: true, Groups: map[string]results.GroupSummary{}, FlowsCompleted: int64(len(times))}
		folder.Run.Schemes = append(folder.Run.Schemes, name)
		folder.Schemes = append(folder.Schemes, &results.Scheme{Summary: summary, Why: &results.Why{}})
	}
	for id, row := range times {
		name := fmt.Sprint("g", id)
		folder.Run.Groups = append(folder.Run.Groups, name)
		for i, scheme := range folder.Schemes {
			states := results.States{IdealNs: 100, PausedNs: row[i] - 100}
			cause := results.Cause{Kind: "incast", State: "paused", Link: "a-b", From: "b", To: "a", Text: "paused, by the incast at a"}
			scheme.Summary.Groups[name] = results.GroupSummary{Flows: 1}
			scheme.Why.Groups = append(scheme.Why.Groups,
				results.GroupWhy{Name: name, TimeNs: &row[i], Flow: id, Split: results.Split{States: states}, Cause: cause})
			scheme.Why.Flows = append(scheme.Why.Flows,
				results.FlowWhy{ID: id, Group: name, Status: results.Completed, FCTNs: row[i], States: states, Cause: cause})
		}
	}
	return folder
}

func TestWhyHasSentencesAndBars(t *testing.T) {
	folder := explainedFolder([]float64{200, 300, 900})
	folder.Schemes[0].Why = nil
	folder.Schemes[2].Why.Flows[0].Hops = []results.Hop{{Link: "a-b", From: "a", To: "b"}, {Step: 1, Link: "a-b", From: "b", To: "a"}}
	report := view(folder)
	group := report.Why.Groups[0]
	want := dashboards.Split{Run: 2, Times: []float64{100, 0, 800, 0, 0, 0, 0, 0, 0, 0}, Cause: "paused, by the incast at a"}
	if len(group.Splits) != 2 || !reflect.DeepEqual(group.Splits[1], want) || len(report.Why.States) != len(want.Times) {
		t.Errorf("the bars are %+v, want two, the last %+v", group.Splits, want)
	}
	if text := strings.Join(group.Sentences, " "); !strings.Contains(text, "s2") || !strings.Contains(text, "the incast at a") {
		t.Errorf("the sentences are %q", text)
	}
	if !strings.Contains(group.Sentences[0], "800\u00a0ns") {
		t.Errorf("a line may break between a number and its unit: %q", group.Sentences[0])
	}
	if flow := report.Why.Flows[1]; flow.Bottleneck != "b → a" || flow.Hops[0].Bottleneck || !flow.Hops[1].Bottleneck {
		t.Errorf("the bottleneck is not one direction of its link: %+v", flow)
	}
	if !slices.Equal(report.Unexplained, []string{"s0"}) {
		t.Errorf("not explained: %q", report.Unexplained)
	}
}

func TestGroupsThatDifferLeastAreFolded(t *testing.T) {
	tie := []float64{500, 500}
	why := view(explainedFolder(tie, tie, tie, tie, []float64{200, 300}, []float64{900, 200})).Why
	var open []string
	for _, group := range why.Groups {
		if !group.Folded {
			open = append(open, group.Name)
		}
	}
	if !slices.Equal(open, []string{"g5", "g4", "g0", "g1"}) || why.FoldedGroups != "g2, g3" {
		t.Errorf("open: %q, folded: %q", open, why.FoldedGroups)
	}
}

func TestComparedFoldersAreExplainedTogether(t *testing.T) {
	before, after := explainedFolder([]float64{900}, []float64{900}), explainedFolder([]float64{200}, []float64{200})
	after.Schemes[0].Summary.Groups["g1"] = results.GroupSummary{Flows: 2}
	groups := comparison([]*results.Folder{before, after}, []string{"before", "after"}).Why.Groups
	if text := strings.Join(groups[0].Sentences, " "); !strings.Contains(text, "before/s0") || groups[0].Splits[1].Run != 1 {
		t.Errorf("the first group is %+v", groups[0])
	}
	if text := strings.Join(groups[1].Sentences, " "); !strings.Contains(text, "different traffic") || strings.Contains(text, "s0") {
		t.Errorf("with other traffic, the sentences are %q", text)
	}
}

func TestALargeExplanationIsCutAndSaysSo(t *testing.T) {
	const schemes, flows, jobs, spans = 32, 300, 8, 1000
	folder := explainedFolder(slices.Repeat([]float64{200}, schemes), slices.Repeat([]float64{101}, schemes))
	hop := results.Hop{From: "spine100", To: "leaf100", Share: 1.0 / 3, WaitNs: 1234.567}
	span := results.Span{Flow: 123456, Flows: 1, StartNs: 1234567.891, EndNs: 2345678.912, LostNs: 12345.678}
	for _, scheme := range folder.Schemes {
		scheme.Summary.FlowsCompleted += flows
		scheme.Summary.Groups["g0"] = results.GroupSummary{Flows: flows, Jobs: make([]results.JobSummary, jobs)}
		for id := range flows {
			scheme.Why.Flows = append(scheme.Why.Flows, results.FlowWhy{
				ID: 2 + id, Group: "g0", Status: results.Completed, FCTNs: float64(1000 + id),
				Hops: slices.Repeat([]results.Hop{hop}, 34), DeliveredBytes: slices.Repeat([]int64{123456}, 32),
			})
		}
		for job := range jobs {
			ranks := []results.Rank{{Spans: slices.Repeat([]results.Span{span}, spans)}}
			scheme.Why.Jobs = append(scheme.Why.Jobs, results.JobWhy{Group: "g0", Job: job, Ranks: ranks})
		}
	}
	report := view(folder)
	why := report.Why
	if got := []int{why.Flows[0].ID, why.Flows[1].ID, why.Flows[2].ID}; !slices.Equal(got, []int{0, 1, flows + 1}) {
		t.Errorf("the list begins with flows %v, want those that rank the groups and then the slowest", got)
	}
	if !strings.Contains(why.FlowsNote, "1,600 of the 9,664") || !strings.Contains(why.JobsNote, "64 of the 256") {
		t.Errorf("the notes are %q and %q", why.FlowsNote, why.JobsNote)
	}
	var page strings.Builder
	if err := report.WriteHTML(&page); err != nil || page.Len() > 6e6 {
		t.Errorf("the page is %d bytes, want under 6 MB: %v", page.Len(), err)
	}
}

func TestOddFiguresInAnExplanationStillGiveAPage(t *testing.T) {
	folder := explainedFolder([]float64{math.MaxFloat64, -5})
	why := folder.Schemes[0].Why
	why.Groups = append(why.Groups, results.GroupWhy{Name: "unknown"})
	why.Jobs = []results.JobWhy{{Group: "g0", Job: -3, Path: []results.Span{{State: "unknown", StartNs: 9, EndNs: 1}}}, {Job: 99}}
	report := view(folder)
	if err := report.WriteHTML(new(strings.Builder)); err != nil {
		t.Fatal(err)
	}
	if span := report.Why.Jobs[0].Path[0]; span.State != 0 || span.End < span.Start {
		t.Errorf("the span is %+v", span)
	}
}

package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	prose "gselab/orchestrator/internal/view/why"
	"gselab/switchd/units"
)

const (
	// The top of the page shows groups until it has about openBars bars, and mostOpenGroups at most. It folds the rest.
	openBars, mostOpenGroups = 12, 4
	maxWhyGroups             = 50
	maxFoldedNames           = 8
	pauseSourcesPerRun       = 3
)

// explanation returns nil if no run has been explained, and the names of those that have not, but can be.
func explanation(folder *results.Folder) (why *dashboards.Why, unexplained []string) {
	explained := 0
	for _, scheme := range folder.Schemes {
		if scheme.Why != nil {
			explained++
		} else if !scheme.Summary.Approximate {
			unexplained = append(unexplained, scheme.Summary.Scheme)
		}
	}
	if explained == 0 {
		return nil, unexplained
	}
	why = &dashboards.Why{States: states(), Pauses: pauseSources(folder.Schemes)}
	addWhyGroups(why, folder, min(max(openBars/explained, 1), mostOpenGroups))
	addFlows(why, folder.Schemes, maxListedFlows/explained)
	addJobs(why, folder.Schemes, maxSpans/explained)
	return why, unexplained
}

// states has those of a flow, and then the two that only a job has, as times does.
func states() (all []dashboards.State) {
	for _, name := range results.StateNames {
		all = append(all, dashboards.State(name))
	}
	return append(all,
		dashboards.State{Key: "compute", Label: "compute", Help: "What a job's ranks compute, or its waits between flows, which the lab sets."},
		dashboards.State{Key: "signalling", Label: "signalling", Help: "Word of a flow's end on its way to the host that waits for it. " +
			"A step has latency in its place: the time to cross links, which adds up where one message waits for another. " +
			"Its ideal is called line rate: the time that its bytes need on the hosts' links."})
}

func times(split results.Split) []float64 {
	list := split.List()
	all := append(list[:], split.ComputeNs, split.SignallingNs)
	for i, time := range all {
		all[i] = tenths(time)
	}
	return all
}

// bounded keeps a damaged file's time within what the page can add up and draw.
func bounded(ns float64) float64 { return min(max(ns, 0), float64(units.Never/units.Nanosecond)) }

// tenths and whole keep a time short in the page.
func tenths(ns float64) float64 { return math.Round(bounded(ns)*10) / 10 }
func whole(ns float64) float64  { return math.Round(bounded(ns)) }

// causeText is empty if next to no time was lost.
func causeText(cause results.Cause) string {
	if cause.Kind == "" {
		return ""
	}
	return cause.Text
}

// addWhyGroups keeps the lab's order, unless some groups must be folded: then those in which the schemes differ most come first.
func addWhyGroups(why *dashboards.Why, folder *results.Folder, open int) {
	sentences := map[string][]string{}
	for _, paragraph := range prose.Paragraphs(folder) {
		sentences[paragraph.Group] = unbroken(paragraph.Sentences)
	}
	why.Sentences = sentences[""]
	for _, name := range folder.Run.Groups {
		if group := whyGroup(name, folder.Schemes); group.Splits != nil {
			group.Sentences = sentences[name]
			if _, unlike := unlikeTraffic(name, folder.Schemes); unlike {
				group.Sentences = []string{"The folders offered this group different traffic, so its times do not rank the schemes."}
			}
			why.Groups = append(why.Groups, group)
		}
	}
	if len(why.Groups) <= open {
		return
	}
	slices.SortStableFunc(why.Groups, func(a, b dashboards.WhyGroup) int { return cmp.Compare(spread(b), spread(a)) })
	var folded []string
	for i := open; i < len(why.Groups); i++ {
		why.Groups[i].Folded, folded = true, append(folded, why.Groups[i].Name)
	}
	why.FoldedGroups = strings.Join(abridged(folded, maxFoldedNames), ", ")
	if len(why.Groups) > maxWhyGroups {
		why.GroupsNote = fmt.Sprintf("The page has %d of %s groups. For any other, run gselab explain DIR --group NAME.",
			maxWhyGroups, humanize.Comma(int64(len(why.Groups))))
		why.Groups = why.Groups[:maxWhyGroups]
	}
}

func whyGroup(name string, schemes []*results.Scheme) dashboards.WhyGroup {
	group := dashboards.WhyGroup{Name: name}
	for run, scheme := range schemes {
		if scheme.Why == nil {
			continue
		}
		summary := scheme.Summary.Groups[name]
		at := slices.IndexFunc(scheme.Why.Groups, func(g results.GroupWhy) bool { return g.Name == name })
		if at < 0 || summary.IsEmpty() {
			continue
		}
		g := &scheme.Why.Groups[at]
		split := dashboards.Split{Run: run, ID: g.Flow, IsJob: len(summary.Jobs) > 0, Cause: causeText(g.Cause)}
		if job := slices.IndexFunc(scheme.Why.Jobs, func(j results.JobWhy) bool { return j.Group == name }); split.IsJob && job >= 0 {
			split.ID = scheme.Why.Jobs[job].Job
		}
		if g.TimeNs != nil {
			split.Times = times(g.Split)
		}
		if g.Step != nil {
			split.ID, split.IsStep = g.Step.Job, true
		}
		if group.Title == "" || g.TimeNs != nil {
			group.Title = "Where the time went: " + explainedPart(&summary, g) + " of " + name
		}
		group.Splits = append(group.Splits, split)
	}
	group.Paths = stepPaths(name, schemes)
	return group
}

// explainedPart names what an explanation, which may be nil, splits the time of.
func explainedPart(group *results.GroupSummary, why *results.GroupWhy) string {
	if why != nil && why.Step != nil {
		return prose.StepName(group)
	}
	return rankedPart(group)
}

// rankedPart names the job or flow by whose time a group is ranked.
func rankedPart(group *results.GroupSummary) string {
	switch {
	case len(group.Jobs) == 1:
		return "the job"
	case len(group.Jobs) > 1:
		return "the slowest job"
	case group.Flows == 1:
		return "the flow"
	case group.Flows < 100:
		return "the slowest flow"
	}
	return "the p99 flow"
}

// spread is the slowest scheme's time over the quickest's. With one scheme, it is its time over the ideal.
func spread(group dashboards.WhyGroup) float64 {
	quickest, slowest := math.Inf(1), 0.0
	for _, split := range group.Splits {
		if split.Times == nil {
			return math.Inf(1)
		}
		var total float64
		for _, time := range split.Times {
			total += time
		}
		quickest, slowest = min(quickest, total), max(slowest, total)
	}
	if len(group.Splits) == 1 {
		quickest = group.Splits[0].Times[results.Ideal]
	}
	return slowest / max(quickest, 1)
}

func pauseSources(schemes []*results.Scheme) (all []dashboards.PauseSource) {
	for run, scheme := range schemes {
		if scheme.Why == nil {
			continue
		}
		for _, source := range scheme.Why.Pauses[:min(len(scheme.Why.Pauses), pauseSourcesPerRun)] {
			all = append(all, dashboards.PauseSource{
				Run: run, Cause: source.Cause.Text, Queue: bottleneck(source.Cause),
				Ports: humanize.Comma(int64(source.Ports)), Paused: duration(source.PausedNs),
			})
		}
	}
	return all
}

func bottleneck(cause results.Cause) string {
	if cause.From == "" || cause.To == "" {
		return cause.Link
	}
	return portName(cause.From, cause.To)
}

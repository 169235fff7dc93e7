package report

import (
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
)

// EpisodeGroup is a group of flows in two episodes of a live lab.
type EpisodeGroup struct {
	Name string `json:"name"`
	// Measure names the time by which the report ranks the group.
	Measure string `json:"measure"`
	// Rows is by scheme.
	Rows []EpisodeRow `json:"rows"`
}

// EpisodeRow is one scheme's time in both episodes.
type EpisodeRow struct {
	Before EpisodeFigure `json:"before"`
	After  EpisodeFigure `json:"after"`
	Change string        `json:"change"`
}

// EpisodeFigure is a time, with its Share of the group's longest, or else says why there is none.
type EpisodeFigure struct {
	Text  string  `json:"text"`
	Share float64 `json:"share"`
	Bad   bool    `json:"bad,omitempty"`
	ns    float64
}

// Episodes sets side by side the groups that had the same work to do in two episodes of one lab.
func Episodes(before, after *results.Folder) []EpisodeGroup {
	groups := []EpisodeGroup{}
	for _, name := range after.Run.Groups {
		if _, unlike := unlikeTraffic(name, slices.Concat(before.Schemes, after.Schemes)); unlike {
			continue
		}
		group := EpisodeGroup{Name: name, Measure: "p99 completion time"}
		if len(after.Schemes[0].Summary.Groups[name].Jobs) > 0 {
			group.Measure = "job time"
		}
		longest := 1.0
		for i := range after.Schemes {
			was, now := episodeFigure(&before.Schemes[i].Summary, name), episodeFigure(&after.Schemes[i].Summary, name)
			group.Rows = append(group.Rows, EpisodeRow{was, now, describeChange(was.ns, now.ns)})
			longest = max(longest, was.ns, now.ns)
		}
		for i := range group.Rows {
			row := &group.Rows[i]
			row.Before.Share, row.After.Share = row.Before.ns/longest, row.After.ns/longest
		}
		groups = append(groups, group)
	}
	return groups
}

func episodeFigure(s *results.Summary, group string) EpisodeFigure {
	e := entrant{GroupSummary: s.Groups[group]}
	switch {
	case e.FlowsFailed > 0:
		return EpisodeFigure{Text: spelling.Count(e.FlowsFailed, "flow") + " failed", Bad: true}
	case e.FlowsUnfinished > 0 && underWay(s):
		return EpisodeFigure{Text: stillGoing}
	case e.FlowsUnfinished > 0 && s.Partial && !s.Stalled:
		return EpisodeFigure{Text: "cut short"}
	case e.FlowsUnfinished > 0:
		return EpisodeFigure{Text: spelling.Count(e.FlowsUnfinished, "flow") + " unfinished", Bad: true}
	case !s.Valid && !s.Partial && s.InvalidReason == engine.RealTimeNotComparable && e.time() != nil:
		return EpisodeFigure{Text: duration(*e.time()) + " in real time"}
	case !s.Valid && !s.Partial:
		return EpisodeFigure{Text: "invalid run", Bad: true}
	case e.time() == nil:
		return EpisodeFigure{Text: "no flows"}
	}
	return EpisodeFigure{Text: duration(*e.time()), ns: *e.time()}
}

// describeChange is empty if either time is zero, which stands for none.
func describeChange(was, now float64) string {
	switch {
	case was == 0 || now == 0:
		return ""
	case was == now:
		return "the same"
	case math.Abs(now/was-1) <= why.TieMargin:
		return "within " + spelling.Rounded(100*why.TieMargin, 2) + "%"
	case now < was:
		return saving(now, was) + " less time"
	case now < 2*was:
		return spelling.Rounded(100*(now/was-1), 2) + "% more time"
	}
	return factor(now/was) + " as long"
}

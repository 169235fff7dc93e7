package difference

import (
	"io"
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/report"
)

// line is one scheme's run on one side, as the charts have it.
type line struct{ place, side int }

// WriteHTML writes the comparison as one page that loads nothing from elsewhere.
func (c *Comparison) WriteHTML(w io.Writer) error {
	r := c.runs
	var lines []line
	var schemes []*results.Scheme
	var labels []dashboards.Run
	for place, scheme := range r.schemes {
		for side, word := range sideWords {
			if run := r.run(scheme, side); run != nil {
				lines, schemes = append(lines, line{place, side}), append(schemes, run)
				labels = append(labels, dashboards.Run{Scheme: scheme[side] + " " + word, Like: scheme.latest(), Folder: side})
			}
		}
	}
	order := r.byShift()
	order = order[:min(len(order), mostGroups)]
	var groups []string
	for _, g := range order {
		groups = append(groups, r.groups[g].latest())
	}
	charts := report.Overlay(schemes, r.faults(), groups, func(g, run int) string { return r.groups[order[g]][lines[run].side] })
	charts.Lab, charts.Runs = "From "+c.Before+" to "+c.After, labels
	for _, group := range c.Causes {
		charts.Why.Groups = append(charts.Why.Groups, barsOf(group, lines))
	}
	return charts.WriteDifferenceHTML(w, c)
}

// faults marks one that both runs had only once.
func (r *runs) faults() (all []results.Fault) {
	type identity struct {
		kind, target string
		at, until    float64
	}
	identify := func(f results.Fault) identity {
		id := identity{f.Kind, f.Target, f.AtNs, -1}
		if f.UntilNs != nil {
			id.until = *f.UntilNs
		}
		return id
	}
	for side, folder := range r.folders {
		inOther := map[identity]bool{}
		for _, f := range r.folders[1-side].Run.Faults {
			inOther[identify(f)] = true
		}
		for _, f := range folder.Run.Faults {
			if !inOther[identify(f)] {
				f.Kind = sideWords[side] + ": " + f.Kind
			} else if side == second {
				continue
			}
			all = append(all, f)
		}
	}
	return all
}

func barsOf(group GroupCauses, lines []line) dashboards.WhyGroup {
	bars := dashboards.WhyGroup{Name: group.Name, Title: group.bars[0].group.latest() + ": " + group.Subject + ", by state"}
	for _, o := range group.bars {
		for side, r := range o.results() {
			if r == nil {
				continue
			}
			split := dashboards.Split{Run: slices.Index(lines, line{o.place, side}), ID: r.why.Flow, IsJob: len(r.Jobs) > 0}
			isOfGroup := func(job results.JobWhy) bool { return job.Group == r.why.Name }
			if job := slices.IndexFunc(r.run.Why.Jobs, isOfGroup); split.IsJob && job >= 0 {
				split.ID = r.run.Why.Jobs[job].Job
			}
			if step := r.why.Step; step != nil {
				split.ID, split.IsStep = step.Job, true
			}
			if r.why.Cause.Kind != "" {
				split.Cause = r.why.Cause.Text
			}
			if r.why.TimeNs != nil {
				split.Times = report.SplitTimes(r.why.Split)
			}
			bars.Splits = append(bars.Splits, split)
		}
	}
	return bars
}

// mostDrawn is how many schemes the charts open with. Each has two lines.
const mostDrawn = 3

// IsDrawn says that the charts open with a scheme shown: it is among those that changed most.
func (c *Comparison) IsDrawn(place int) bool {
	weights := make([]float64, len(c.runs.schemes))
	for _, o := range slices.Concat(c.runs.outcomes...) {
		weights[o.place] = max(weights[o.place], largestShift([]outcome{o}))
		if o.scheme[first] == "" {
			weights[o.place] = lossWeight
		}
	}
	ahead := 0
	for other, weight := range weights {
		if weight > weights[place] || weight == weights[place] && other < place {
			ahead++
		}
	}
	return ahead < mostDrawn
}

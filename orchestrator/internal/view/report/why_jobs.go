package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

const (
	// maxSpans bounds the bars of all timelines together, which keeps the page small.
	maxSpans    = 64_000
	maxJobHosts = 128
)

// addJobs gives each run at least one job, however large.
func addJobs(why *dashboards.Why, schemes []*results.Scheme, spansPerRun int) {
	all := 0
	for run, scheme := range schemes {
		if scheme.Why == nil {
			continue
		}
		for name, group := range scheme.Summary.Groups {
			// A program has a path of operations in the place of a timeline.
			if slices.ContainsFunc(scheme.Why.Jobs, func(j results.JobWhy) bool { return j.Group == name }) {
				all += len(group.Jobs)
			}
		}
		jobs, spans := slices.Clone(scheme.Why.Jobs), 0
		inTurns(jobs, func(j results.JobWhy) string { return j.Group })
		for i := range jobs {
			spans += countSpans(&jobs[i])
			if i > 0 && spans > spansPerRun {
				break
			}
			job := explainedJob(run, &jobs[i])
			hosts := jobHosts(&scheme.Summary, &jobs[i])
			job.Hosts = spelling.Count(max(len(hosts), job.RankCount), "host") + ": " + strings.Join(abridged(hosts, maxJobHosts), ", ")
			why.Jobs = append(why.Jobs, job)
		}
	}
	if len(why.Jobs) < all {
		why.JobsNote = fmt.Sprintf("The page has the slowest jobs of each group: %s of the %s in all schemes.",
			humanize.Comma(int64(len(why.Jobs))), humanize.Comma(int64(all)))
	}
}

func countSpans(job *results.JobWhy) int {
	count := len(job.Path)
	for _, rank := range job.Ranks {
		count += len(rank.Spans)
	}
	return count
}

func explainedJob(run int, j *results.JobWhy) dashboards.Job {
	job := dashboards.Job{
		Split: dashboards.Split{Run: run, ID: j.Job, IsJob: true, Cause: causeText(j.Cause)},
		Group: j.Group, RankCount: max(j.AllRanks, len(j.Ranks)),
	}
	if j.JCTNs != nil {
		job.Times = times(j.Split)
	}
	for _, span := range j.Path {
		job.Path = append(job.Path, timelineSpan(span, span.Host))
	}
	for _, r := range j.Ranks {
		rank := dashboards.Rank{Host: r.Host}
		for _, span := range r.Spans {
			rank.Spans = append(rank.Spans, timelineSpan(span, ""))
		}
		job.Ranks = append(job.Ranks, rank)
	}
	return job
}

// jobHosts falls back on the ranks of the timeline, since an older summary names no hosts.
func jobHosts(summary *results.Summary, job *results.JobWhy) (hosts []string) {
	if jobs := summary.Groups[job.Group].Jobs; job.Job >= 0 && job.Job < len(jobs) && jobs[job.Job].Hosts != nil {
		return jobs[job.Job].Hosts
	}
	for _, rank := range job.Ranks {
		hosts = append(hosts, rank.Host)
	}
	return hosts
}

// timelineSpan rounds to nanoseconds, which is as fine as a trace is.
func timelineSpan(span results.Span, host string) dashboards.Span {
	state := slices.IndexFunc(results.StateNames[:], func(name struct{ Key, Label, Help string }) bool { return name.Key == span.State })
	return dashboards.Span{
		Flow: span.Flow, Flows: span.Flows, Host: host, State: max(state, int(results.Ideal)),
		Start: whole(span.StartNs), End: whole(max(span.EndNs, span.StartNs)), Lost: whole(span.LostNs),
	}
}

package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
)

// limitMargin is how many times its estimate a task should be allowed, since Slurm kills one that takes longer.
const limitMargin = 4

// Time says in a line how long the runs that are left will take. It is empty if there are none.
func (s *Study) Time() string {
	runs := s.pending()
	switch {
	case len(runs) == 0:
		return ""
	case s.options.Engine.Name != engine.Virtual:
		return "time: not estimated for containers"
	}
	timesOn := func(e virtual.Engine, atOnce int) (times []effort.Span) {
		for _, r := range runs {
			times = append(times, s.campaign.Time(r, e, atOnce))
		}
		return times
	}
	alone := timesOn(virtual.Engine{Threads: 1}, 1)
	if slices.Contains(alone, effort.Span{}) {
		return "time: not estimated, as a point is too large for this machine"
	}
	line := "time on one core: " + terminal.DescribeSpan(effort.SideBySide(alone, 1))
	if job := s.options.Slurm; job != nil {
		tasks := min(cmp.Or(job.Tasks, slurm.MostTasks), len(runs))
		longest := longestTask(timesOn(virtual.Engine{Threads: max(1, job.Threads)}, 1), tasks)
		return fmt.Sprintf("%s; the longest of %s takes %s, for which --sbatch=--time=%.0f leaves room", line,
			spelling.Count(tasks, "task"), terminal.DescribeSpan(longest), math.Ceil(limitMargin*longest.Most/60))
	}
	e := virtual.Like(s.options.Engine.Virtual)
	workers, err := campaign.Runner{Engine: e, Workers: s.options.Workers}.WorkersFor(runs)
	if err != nil {
		return line // the run itself says that they do not fit
	}
	workers = min(workers, len(runs))
	times := timesOn(e, workers)
	switch whole := terminal.DescribeSpan(effort.SideBySide(times, workers)); {
	case workers > 1:
		return fmt.Sprintf("%s; with %d workers that each have their cores: %s", line, workers, whole)
	case !slices.Equal(times, alone):
		return line + "; with threads: " + whole
	}
	return line
}

// pending returns the runs to do.
func (s *Study) pending() []campaign.Run {
	if s.tuning == nil {
		return slices.Concat(s.missing, s.standIns(s.analysisRuns()))
	}
	return s.standIns(s.mostLeft + s.analysisRuns())
}

// standIns spreads the campaign's own runs over those of a tuning or an analysis, which are not known yet.
func (s *Study) standIns(count int) []campaign.Run {
	all, runs := s.campaign.Runs(), make([]campaign.Run, count)
	for i := range runs {
		runs[i] = all[i*len(all)/len(runs)]
	}
	return runs
}

// longestTask deals the runs in turn, as a job array does.
func longestTask(times []effort.Span, tasks int) effort.Span {
	all := make([]effort.Span, tasks)
	for i, time := range times {
		all[i%tasks] = all[i%tasks].Plus(time)
	}
	return effort.SideBySide(all, tasks)
}

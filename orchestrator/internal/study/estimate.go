package study

import (
	"fmt"
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/spec/spelling"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
	"gselab/orchestrator/internal/view/terminal"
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
	var total effort.Span
	times := make([]effort.Span, len(runs))
	for i, r := range runs {
		if times[i] = s.campaign.Time(r); times[i].Most == 0 {
			return "time: not estimated, as a point is too large for this machine"
		}
		total = total.Plus(times[i])
	}
	line := "time on one core: " + terminal.DescribeSpan(total)
	if job := s.options.Slurm; job != nil {
		tasks := job.tasksFor(len(runs))
		longest := longestTask(times, tasks)
		return fmt.Sprintf("%s; the longest of %s takes %s, for which --sbatch=--time=%.0f leaves room", line,
			spelling.Count(tasks, "task"), terminal.DescribeSpan(longest), math.Ceil(limitMargin*longest.Most/60))
	}
	workers, err := campaign.Runner{Workers: s.options.Workers}.WorkersFor(runs)
	if workers = min(workers, len(runs)); err != nil || workers < 2 {
		return line
	}
	return fmt.Sprintf("%s; with %d workers, each on a core: %s", line, workers, terminal.DescribeSpan(lastWorker(times, workers)))
}

// pending returns the runs to do. Those of a tuning are not known yet, so the campaign's own stand for them in turn.
func (s *Study) pending() []campaign.Run {
	if s.tuning == nil {
		return s.missing
	}
	all, runs := s.campaign.Runs(), make([]campaign.Run, s.mostLeft)
	for i := range runs {
		runs[i] = all[i*len(all)/len(runs)]
	}
	return runs
}

func (s *Slurm) tasksFor(runs int) int {
	if s.Tasks > 0 {
		return min(s.Tasks, runs)
	}
	return min(slurm.MostTasks, runs)
}

// longestTask deals the runs in turn, as a job array does.
func longestTask(times []effort.Span, tasks int) effort.Span {
	all := make([]effort.Span, tasks)
	for i, time := range times {
		all[i%tasks] = all[i%tasks].Plus(time)
	}
	return longest(all)
}

// lastWorker gives each run to the worker that is free first.
func lastWorker(times []effort.Span, workers int) effort.Span {
	least, most := make([]float64, workers), make([]float64, workers)
	for _, time := range times {
		least[slices.Index(least, slices.Min(least))] += time.Least
		most[slices.Index(most, slices.Min(most))] += time.Most
	}
	return effort.Span{Least: slices.Max(least), Most: slices.Max(most)}
}

func longest(times []effort.Span) (s effort.Span) {
	for _, time := range times {
		s = effort.Span{Least: max(s.Least, time.Least), Most: max(s.Most, time.Most)}
	}
	return s
}

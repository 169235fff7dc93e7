package slurm

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// queueEntry is a line of squeue: a task that runs, or all those that are pending.
type queueEntry struct{ state, partitions, reason string }

func (j *job) queue(ctx context.Context) ([]queueEntry, error) {
	printed, err := call(ctx, "squeue", "--noheader", "--jobs="+j.id, "--format=%T|%P|%r")
	if err != nil && strings.Contains(err.Error(), "Invalid job id") {
		return nil, nil
	}
	var entries []queueEntry
	for line := range strings.Lines(strings.TrimSpace(printed)) {
		var e queueEntry
		var rest string
		e.state, rest, _ = strings.Cut(strings.TrimSpace(line), "|")
		e.partitions, e.reason, _ = strings.Cut(rest, "|")
		entries = append(entries, e)
	}
	return entries, err
}

// stalled returns an entry that says why no task runs, if Slurm has given a reason.
func stalled(entries []queueEntry) (_ queueEntry, found bool) {
	for _, e := range entries {
		if e.state != "PENDING" {
			return queueEntry{}, false
		}
	}
	for _, e := range entries {
		if e.reason != "None" && e.reason != "" {
			return e, true
		}
	}
	return queueEntry{}, false
}

// lastingReasons are those for which a job pends however long one waits.
var lastingReasons = []struct {
	reason *regexp.Regexp
	remedy string
}{
	{
		regexp.MustCompile(`^PartitionTimeLimit$|MaxWallDurationPerJob`),
		"ask for less time with --sbatch=--time=MINUTES, or for another partition; `sinfo` shows their limits",
	},
	{regexp.MustCompile(`^(QOS|Assoc)Max\w+Per(Job|Node)`), "ask for less with --sbatch, or for another account or QOS"},
	{regexp.MustCompile(`^DependencyNeverSatisfied$`), "change or leave out --sbatch=--dependency"},
}

// neverStarts returns an error if waiting cannot help.
func (e queueEntry) neverStarts(id string) error {
	// The reason may be that of only one of several partitions.
	if strings.Contains(e.partitions, ",") {
		return nil
	}
	for _, lasting := range lastingReasons {
		if lasting.reason.MatchString(e.reason) {
			return fmt.Errorf("job %s would never start in the partition %s (%s), so it is cancelled; %s",
				id, e.partitions, e.reason, lasting.remedy)
		}
	}
	return nil
}

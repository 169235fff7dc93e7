package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// The pause between looks at the queue grows, to spare the controller.
	firstPause, longestPause = 250 * time.Millisecond, 15 * time.Second
	// outage is how long the controller may fail to answer, as in a restart.
	outage = 10 * time.Minute

	tasksShown, linesShown = 5, 3
)

// job is a submitted array.
type job struct {
	id, dir string
	tasks   int
}

// wait returns when the job has left the queue, or once it is clear that it will never start.
func (j *job) wait(ctx context.Context, poll func(), log func(string)) error {
	answered, toldReason := time.Now(), ""
	for pause := firstPause; ; pause = min(pause+pause/8, longestPause) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		entries, err := j.queue(ctx)
		poll()
		switch {
		case err == nil && len(entries) == 0:
			return nil
		case err == nil:
			answered = time.Now()
		case time.Since(answered) > outage:
			return err
		}
		if pending, found := stalled(entries); found && pending.reason != toldReason {
			if err := pending.neverStarts(j.id); err != nil {
				return err
			}
			toldReason = pending.reason
			log(fmt.Sprintf("Slurm job %s is pending: %s", j.id, pending.reason))
		}
	}
}

// ErrNotCancelled says that a job has outlived the wait for it.
var ErrNotCancelled = errors.New("the job may still be running")

func (j *job) cancel(ctx context.Context) error {
	if _, err := call(ctx, "scancel", j.id); err != nil {
		return fmt.Errorf("%w; end it with `scancel %s`: %w", ErrNotCancelled, j.id, err)
	}
	return nil
}

// TasksError tells of the tasks that did not succeed, with the ends of their logs.
type TasksError struct {
	report string
	// items were the work of those tasks.
	items map[string]bool
}

func (e *TasksError) Error() string { return e.report }

// failures looks for the tasks' marks. Nothing may do so before the job has ended, or NFS would remember their absence.
func (j *job) failures(items []string) error {
	var details strings.Builder
	failed, unfinished := 0, map[string]bool{}
	for task := range j.tasks {
		stem := filepath.Join(j.dir, fmt.Sprintf("task-%d", task))
		if _, err := os.Stat(stem + ".done"); err == nil {
			continue
		}
		for _, item := range share(items, task, j.tasks) {
			unfinished[item] = true
		}
		failed++
		if failed <= tasksShown {
			fmt.Fprintf(&details, "\n  task %d: %s", task, tail(stem+".log"))
		}
	}
	if failed == 0 {
		return nil
	}
	const report = "%d of %d tasks of Slurm job %s failed; the same command submits what is missing%s"
	return &TasksError{fmt.Sprintf(report, failed, j.tasks, j.id, &details), unfinished}
}

func tail(log string) string {
	text, err := os.ReadFile(log)
	if err != nil {
		return "no log; it was cancelled before it began, or its node does not share " + filepath.Dir(log)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return log + "\n    " + strings.Join(lines[max(0, len(lines)-linesShown):], "\n    ")
}

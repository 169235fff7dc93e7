// Package slurm does a list of work as a Slurm job array, through the
// cluster's own commands. The nodes must share the submitter's files.
package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"gselab/orchestrator/internal/engine"
)

const (
	// MostTasks keeps an array within what most sites allow one user to queue.
	MostTasks = 1000
	// patience bounds one of Slurm's commands.
	patience = 2 * time.Minute
)

// Array is work to submit.
type Array struct {
	// Items name the pieces of work, each by a word without spaces.
	Items []string
	// Brief is kept beside the script, for every task to read.
	Brief []byte
	// Command is run by each task, with one more argument: the folder in which
	// TaskItems finds its share of the work.
	Command []string
	// Dir gets a new folder with the script and the tasks' logs.
	Dir string
	// Options are the user's arguments to sbatch.
	Options []string
	// Tasks is the most tasks that the array has, or 0 for MostTasks.
	Tasks int
	// Throttle is the most tasks that run at once, or 0 for no limit.
	Throttle int
	// Submitted is told the job's number and size.
	Submitted func(job string, tasks int, dir string)
	// Poll is called whenever the queue has been looked at.
	Poll func()
	// Log is given lines for the user.
	Log func(string)
}

// Available returns an *engine.MissingError if Slurm's commands are not installed.
func Available() error {
	for _, tool := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
		if _, err := exec.LookPath(tool); err != nil {
			return &engine.MissingError{Reason: fmt.Sprintf("--slurm needs %s; run this on a cluster's login node, or leave --slurm out", tool)}
		}
	}
	return nil
}

// Run submits the array and waits until it has left the queue. If ctx ends
// first, it cancels the job. Tasks that failed are a *TasksError.
func (a *Array) Run(ctx context.Context) error {
	if len(a.Items) == 0 {
		return nil
	}
	if err := errors.Join(Available(), CheckOptions(a.Options)); err != nil {
		return err
	}
	limit, err := taskLimit(ctx)
	if err != nil {
		return err
	}
	j := &job{tasks: min(len(a.Items), limit, cmp.Or(a.Tasks, MostTasks))}
	if j.dir, err = a.write(j.tasks); err != nil {
		return fmt.Errorf("cannot write the job's files: %w", err)
	}
	// An interrupted sbatch could leave a job whose number nobody knows.
	printed, err := call(context.WithoutCancel(ctx), "sbatch", a.arguments(j)...)
	if err != nil && submitLimit.MatchString(err.Error()) {
		err = fmt.Errorf("%w\nSlurm counts each of the %d tasks as a job; ask for fewer with --tasks", err, j.tasks)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(j.dir))
	}
	match := jobNumber.FindStringSubmatch(printed)
	if match == nil {
		return fmt.Errorf("sbatch printed %q and no job number; check its options", printed)
	}
	j.id = match[1]
	a.Submitted(j.id, j.tasks, j.dir)
	if err := j.wait(ctx, a.Poll, a.Log); err != nil {
		return errors.Join(err, j.cancel(context.WithoutCancel(ctx)))
	}
	return j.failures(a.Items)
}

var (
	jobNumber    = regexp.MustCompile(`(?m)^(\d+)(;.*)?$`)
	maxArraySize = regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d+)`)
	maxTasks     = regexp.MustCompile(`max_array_tasks=(\d+)`)
	// submitLimit is how sbatch says that a user, an account or the whole cluster would have too many jobs.
	submitLimit = regexp.MustCompile(`(Max|Grp)SubmitJob|job submit limit|temporarily un(able|available)`)
)

func taskLimit(ctx context.Context) (int, error) {
	config, err := call(ctx, "scontrol", "show", "config")
	if err != nil {
		return 0, errors.Join(ctx.Err(), &engine.MissingError{Reason: "Slurm does not answer: " + err.Error()})
	}
	limit := MostTasks
	for _, setting := range []*regexp.Regexp{maxArraySize, maxTasks} {
		if match := setting.FindStringSubmatch(config); match != nil {
			if size, err := strconv.Atoi(match[1]); err == nil {
				limit = min(limit, size)
			}
		}
	}
	if limit == 0 {
		return 0, &engine.MissingError{Reason: "this cluster allows no job arrays; ask for a MaxArraySize above 0, or run the campaign inside one job"}
	}
	return limit, nil
}

// call runs one of Slurm's commands and returns what it printed.
func call(ctx context.Context, name string, args ...string) (string, error) {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, name, args...)
	command.Stderr = &complaint
	// The terminal's Ctrl-C must not reach sbatch or scancel.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Env = environment()
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", name, err, strings.TrimSpace(complaint.String()))
	}
	return string(printed), nil
}

package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"gselab/orchestrator/internal/engine/memory"
	"gselab/switchd/units"
)

// Program starts workers.
type Program struct {
	// Command starts a process that calls Serve.
	Command []string
	// Folder is the workbench's, as an absolute path.
	Folder string
	// Time and Memory are the most that one worker may take.
	Time   time.Duration
	Memory units.Bytes
	// Log gets what a worker prints as it crashes.
	Log io.Writer
}

// Do has a new worker serve a request, and tells progress the share that is done. The worker ends when ctx does.
func (p *Program) Do(ctx context.Context, request Request, progress func(done float64)) (*Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.Time, fmt.Errorf(
		"stopped at the time limit of %v; make the lab smaller, or start `gselab ui` with a longer --time-limit", p.Time))
	defer cancel()
	process := exec.CommandContext(ctx, p.Command[0], p.Command[1:]...)
	process.Env = append(os.Environ(), memory.Variable+"="+strconv.FormatInt(int64(p.Memory), 10))
	process.Stderr = p.Log
	// Ctrl-C is for the server, which then ends its workers.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("cannot start a run: %w; start `gselab ui` again", err)
	}
	_ = json.NewEncoder(input).Encode(order{request, p.Folder}) // if the worker has died, its output says so
	last := follow(output, progress)
	ending := process.Wait()
	switch {
	case last.Reply != nil:
		return last.Reply, nil
	case last.Error != "":
		return nil, errors.New(last.Error)
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("the run's process died (%w); see what `gselab ui` printed in its terminal", ending)
}

// follow returns the last event, which is empty if the worker died.
func follow(output io.Reader, progress func(float64)) event {
	for decoder := json.NewDecoder(output); ; {
		var e event
		if decoder.Decode(&e) != nil {
			return event{}
		}
		if e.Reply != nil || e.Error != "" {
			return e
		}
		progress(e.Done)
	}
}

package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/spec/lab"
)

// memoryRemedy follows a refusal for lack of memory.
const memoryRemedy = "start `gselab ui` with a larger --memory"

// task is a request being served.
type task struct {
	Request
	folder   *os.Root
	engine   engine.Choice
	version  string
	progress func(done float64)
}

// Serve does what Program.Do asks on input. The process must end when it returns, since the work may still be going on.
func Serve(ctx context.Context, input io.Reader, output io.Writer, e engine.Choice, version string) error {
	var o order
	if err := json.NewDecoder(input).Decode(&o); err != nil {
		return fmt.Errorf("this command is for `gselab ui` to give: %w", err)
	}
	folder, err := os.OpenRoot(o.Folder)
	if err != nil {
		return err
	}
	defer folder.Close()

	var sending sync.Mutex
	send := func(e event) error {
		sending.Lock()
		defer sending.Unlock()
		return json.NewEncoder(output).Encode(e)
	}
	orphaned := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, input) // it ends with the server, even one that is killed
		close(orphaned)
	}()
	// A run guards its own memory, but loading a lab does not.
	guarded, release := memory.Guard(ctx)
	defer release()
	ended := make(chan event, 1)
	go func() {
		t := task{Request: o.Request, folder: folder, engine: e, version: version}
		t.progress = func(done float64) { _ = send(event{Done: done}) }
		reply, err := t.do(guarded)
		if err != nil {
			ended <- event{Error: err.Error()}
			return
		}
		ended <- event{Reply: &reply}
	}()

	var last event
	select {
	case <-orphaned:
		return errors.New("the workbench has ended")
	case <-guarded.Done():
	case last = <-ended:
	}
	if ctx.Err() != nil {
		last = event{Error: "the run was interrupted"}
	} else if guarded.Err() != nil {
		last = event{Error: context.Cause(guarded).Error() + ", or " + memoryRemedy}
	}
	return send(last)
}

func (t *task) do(ctx context.Context) (reply Reply, err error) {
	switch {
	case t.Output == "":
		reply.Check = t.check()
	case t.Sweep != nil:
		reply.Entry, err = t.sweep(ctx)
	default:
		reply.Entry, err = t.run(ctx)
	}
	return reply, err
}

// load returns a lab that the workbench can run, and the plan of its first scheme.
func (t *task) load(draft Draft, overrides lab.Overrides) (*lab.Lab, *engine.Plan, error) {
	l, err := lab.LoadWithin(t.folder, draft.Path, []byte(draft.Text), overrides)
	if err != nil {
		return nil, nil, err
	}
	plan, err := l.Plan(l.Schemes[0].Name)
	switch {
	case err != nil:
		// The variable has no effect here, since the server sets it.
		return nil, nil, errors.New(strings.Replace(err.Error(), "set "+memory.Variable+" to more", memoryRemedy, 1))
	case plan.CheckRunnable() != nil:
		return nil, nil, plan.CheckRunnable()
	}
	return l, plan, nil
}

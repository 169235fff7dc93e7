package workbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"gselab/orchestrator/internal/workbench/history"
	"gselab/orchestrator/internal/workbench/worker"
	"gselab/switchd/config/document"
)

const (
	// largestRequest has room for a lab file of the largest size, escaped.
	largestRequest = 4 * document.MaxSize
	// quickEnd is how long a request waits for its job, so that a small run needs no polling.
	quickEnd = 400 * time.Millisecond
)

// api answers the page's scripts. All its routes are POST, so all need the token: even a draft's check reads the user's files.
type api struct {
	folder   *history.Folder
	workers  *worker.Program
	jobs     *jobs
	commands commands
	// checking lets one check go on at a time.
	checking chan struct{}
}

func newAPI(folder *history.Folder, workers *worker.Program, queue *jobs, program string) *api {
	return &api{folder: folder, workers: workers, jobs: queue, commands: commands{program, folder.Path()}, checking: make(chan struct{}, 1)}
}

func (a *api) addTo(routes *http.ServeMux) {
	routes.Handle("POST /api/choices", handle(func(context.Context, struct{}) (choices, error) { return listChoices(a.folder), nil }))
	routes.Handle("POST /api/open", handle(a.open))
	routes.Handle("POST /api/check", handle(a.check))
	routes.Handle("POST /api/start", handle(a.start))
	routes.Handle("POST /api/cancel", handle(a.cancel))
	routes.Handle("POST /api/history", handle(a.history))
	routes.Handle("POST /api/repeat", handle(a.repeat))
	routes.Handle("POST /api/remove", handle(a.remove))
}

// handle gives a function a request's JSON. Its error goes to the user as scripts/api.js expects.
func handle[Request, Reply any](answer func(context.Context, Request) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		var reply any
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, int64(largestRequest))).Decode(&request)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			err = fmt.Errorf("the lab is larger than %v; give a shorter one", document.MaxSize)
		} else if err != nil {
			http.Error(w, "the request is not the JSON that this route takes: "+err.Error(), http.StatusBadRequest)
			return
		} else {
			reply, err = answer(r.Context(), request)
		}
		if err != nil {
			reply = map[string]string{"refused": err.Error()}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply) // the page may have left
	}
}

type checkRequest struct {
	Draft worker.Draft    `json:"draft"`
	Edits []document.Edit `json:"edits"`
}

type checkReply struct {
	// Text has the edits.
	Text string `json:"text"`
	*worker.Check
}

// check makes the edits of a form, if there are any, and says what is right and wrong with the lab.
func (a *api) check(ctx context.Context, r checkRequest) (*checkReply, error) {
	select {
	case a.checking <- struct{}{}:
		defer func() { <-a.checking }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if len(r.Edits) > 0 {
		edited, err := document.Apply(r.Draft.Path, []byte(r.Draft.Text), r.Edits)
		if err != nil {
			return nil, err
		}
		r.Draft.Text = string(edited)
	}
	reply, err := a.workers.Do(ctx, worker.Request{Draft: r.Draft}, func(float64) {})
	if err == nil {
		return &checkReply{r.Draft.Text, reply.Check}, nil
	}
	// The forms must still be there to undo the edit that passed a limit.
	root, _ := document.Parse(r.Draft.Path, []byte(r.Draft.Text))
	return &checkReply{r.Draft.Text, &worker.Check{Written: root.Tree(), Problems: []document.Located{{Message: err.Error()}}}}, nil
}

type jobNumber struct {
	Job int `json:"job"`
}

func (a *api) start(_ context.Context, o order) (jobNumber, error) {
	number, ended, err := a.jobs.start(o)
	if err != nil {
		return jobNumber{}, err
	}
	select {
	case <-ended:
	case <-time.After(quickEnd):
	}
	return jobNumber{number}, nil
}

func (a *api) cancel(_ context.Context, j jobNumber) (struct{}, error) {
	a.jobs.cancel(j.Job)
	return struct{}{}, nil
}

type historyReply struct {
	Jobs   []status        `json:"jobs"`
	Runs   []history.Entry `json:"runs"`
	Sweeps []history.Entry `json:"sweeps"`
}

func (a *api) history(context.Context, struct{}) (historyReply, error) {
	// The jobs come first, so that one which is done has its entry.
	jobs := a.jobs.list()
	return historyReply{jobs, a.folder.List(history.Runs), a.folder.List(history.Sweeps)}, nil
}

// entryName names a run or a sweep.
type entryName struct {
	Kind history.Kind `json:"kind"`
	ID   string       `json:"id"`
}

func (a *api) remove(_ context.Context, e entryName) (struct{}, error) {
	return struct{}{}, a.folder.Remove(e.Kind, e.ID)
}

// repeat takes the entry of a view, or the two of a comparison.
func (a *api) repeat(_ context.Context, view struct{ Entries []entryName }) (*repetition, error) {
	return a.commands.repeat(a.folder, view.Entries)
}

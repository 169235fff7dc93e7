package workbench

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"time"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/difference"
	"gselab/orchestrator/internal/workbench/history"
	"gselab/orchestrator/internal/workbench/worker"
	"gselab/switchd/config/document"
)

const (
	// mostUnderWay counts those that wait too.
	mostUnderWay = 16
	// mostEnded are remembered, so that a page learns how its own ended.
	mostEnded = 32
)

// The states of a job.
const (
	waiting   = "waiting"
	running   = "running"
	done      = "done"
	failed    = "failed"
	cancelled = "cancelled"
)

// order asks for a run, or with a Sweep for that.
type order struct {
	Draft worker.Draft `json:"draft"`
	// Base is the run from which the draft was made, if any.
	Base  string        `json:"base"`
	Sweep *worker.Sweep `json:"sweep"`
	// Small lets a run pass the long ones.
	Small bool `json:"small"`
	// Digest is the draft's, by which a page that was reloaded knows its run.
	Digest string `json:"digest"`
}

// status is what the page shows of a job.
type status struct {
	Number int          `json:"number"`
	Kind   history.Kind `json:"kind"`
	Title  string       `json:"title"`
	Digest string       `json:"digest"`
	State  string       `json:"state"`
	// Done is a share, and Seconds the time that it has run.
	Done    float64 `json:"done"`
	Seconds float64 `json:"seconds"`
	// ID is that of its entry in the history, once it is done.
	ID    string `json:"id,omitempty"`
	Error string `json:"error,omitempty"`
}

type job struct {
	status
	small  bool
	began  time.Time
	cancel func()
	ended  chan struct{}
}

func (j *job) isUnderWay() bool { return j.State == waiting || j.State == running }

// jobs makes one small run and one long run or sweep at a time, each kind in the order asked.
type jobs struct {
	folder    *history.Folder
	workers   *worker.Program
	ctx       context.Context
	cancelAll func()
	working   sync.WaitGroup

	mutex sync.Mutex
	all   []*job
	count int
}

func newJobs(ctx context.Context, folder *history.Folder, workers *worker.Program) *jobs {
	q := &jobs{folder: folder, workers: workers}
	q.ctx, q.cancelAll = context.WithCancel(ctx)
	return q
}

func (q *jobs) close() error {
	q.locked(q.cancelAll)
	q.working.Wait()
	return nil
}

func (q *jobs) locked(change func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	change()
}

// start returns the job's number, and a channel that is closed when it has ended.
func (q *jobs) start(o order) (int, <-chan struct{}, error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	ended := slices.DeleteFunc(slices.Clone(q.all), (*job).isUnderWay)
	switch {
	case q.ctx.Err() != nil:
		return 0, nil, errors.New("the workbench is stopping; start it again")
	case len(q.all)-len(ended) >= mostUnderWay:
		return 0, nil, fmt.Errorf("%d runs are under way or waiting; cancel one, or wait", mostUnderWay)
	case len(ended) >= mostEnded:
		q.all = slices.DeleteFunc(q.all, func(j *job) bool { return j == ended[0] })
	}
	q.count++
	ctx, cancel := context.WithCancel(q.ctx)
	j := &job{small: o.Small && o.Sweep == nil, cancel: cancel, ended: make(chan struct{})}
	j.status = status{Number: q.count, Kind: history.Runs, Title: "Run of " + path.Base(o.Draft.Path), Digest: o.Digest, State: waiting}
	if o.Sweep != nil {
		j.Kind, j.Title = history.Sweeps, "Sweep of "+o.Sweep.Key
	}
	ahead := slices.DeleteFunc(slices.Clone(q.all), func(other *job) bool { return other.small != j.small })
	q.all = append(q.all, j)
	q.working.Go(func() {
		defer close(j.ended)
		defer cancel()
		id, err := q.do(ctx, j, o, ahead)
		q.locked(func() {
			switch {
			case err == nil:
				j.State, j.ID = done, id
			case ctx.Err() != nil:
				j.State = cancelled
			default:
				j.State, j.Error = failed, err.Error()
			}
		})
	})
	return j.Number, j.ended, nil
}

// do waits for the jobs ahead, and returns the ID of what it has added to the history.
func (q *jobs) do(ctx context.Context, j *job, o order, ahead []*job) (string, error) {
	for _, other := range ahead {
		select {
		case <-other.ended:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	q.locked(func() { j.State, j.began = running, time.Now() })
	dir, err := q.folder.Begin()
	if err != nil {
		return "", err
	}
	defer q.folder.Discard(dir)
	request := worker.Request{Draft: o.Draft, Output: dir, Sweep: o.Sweep}
	reply, err := q.workers.Do(ctx, request, func(share float64) { q.locked(func() { j.Done = share }) })
	if err != nil {
		return "", err
	}
	if o.Sweep == nil {
		noteChanges(q.folder, reply.Entry, dir, o.Base)
	} else if base, _ := q.folder.Entry(history.Runs, o.Base); base.Digest == reply.Entry.Digest {
		reply.Entry.Base = o.Base
	}
	return q.folder.Commit(j.Kind, dir, *reply.Entry)
}

// noteChanges says how the run in dir differs from its base. One without a base is a beginning.
func noteChanges(folder *history.Folder, entry *history.Entry, dir, base string) {
	entry.Line = "opened " + entry.Lab
	if _, err := folder.Entry(history.Runs, base); err != nil {
		return
	}
	before, errBefore := folder.Read(path.Join(string(history.Runs), base, results.LabFile), document.MaxSize)
	after, errAfter := folder.Read(path.Join(dir, results.LabFile), document.MaxSize)
	changes, err := difference.Changes(before, after)
	if errors.Join(errBefore, errAfter, err) == nil {
		entry.Line, entry.Base = difference.Line(changes), base
	}
}

func (q *jobs) cancel(number int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, j := range q.all {
		if j.Number == number {
			j.cancel()
		}
	}
}

func (q *jobs) list() []status {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	all := []status{}
	for _, j := range q.all {
		if j.State == running {
			j.Seconds = time.Since(j.began).Seconds()
		}
		all = append(all, j.status)
	}
	return all
}

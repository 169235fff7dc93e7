package page

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/view/difference"
	"gselab/orchestrator/internal/view/report"
)

// mostChanges are listed one by one.
const mostChanges = 4

// sideBySide is Episodes in the page's lab.d.ts.
type sideBySide struct {
	Before  int                   `json:"before"`
	After   int                   `json:"after"`
	Changes []string              `json:"changes"`
	Groups  []report.EpisodeGroup `json:"groups"`
}

// episodes shows those that the lab keeps beside its latest.
type episodes struct {
	client    *live.Client
	snapshots snapshots

	// mu also has requests for the whole difference take turns, since each costs two snapshots.
	mu sync.Mutex
	// earlier has those that are over and still shown, by number, so that each is read once.
	earlier map[int]snapshot
}

// find returns one of the episodes that a status numbers. The latest was read after that status.
func (e *episodes) find(ctx context.Context, number int, status *live.Status, latest snapshot) (snapshot, error) {
	if number == latest.number {
		return latest, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.earlier, func(n int, _ snapshot) bool { return n != status.Previous && n != status.Replay && n != status.Chosen })
	if _, known := e.earlier[number]; !known {
		read, err := e.snapshots.read(ctx, number)
		if err != nil {
			return snapshot{}, err
		}
		e.earlier[number] = read
	}
	return e.earlier[number], nil
}

// beside compares the episode that the last change of settings played again with its replay.
func (e *episodes) beside(ctx context.Context, status *live.Status, latest snapshot) (*sideBySide, error) {
	before, err := e.find(ctx, status.Previous, status, latest)
	if err != nil {
		return nil, err
	}
	after, err := e.find(ctx, status.Replay, status, latest)
	if err != nil {
		return nil, err
	}
	changes, err := difference.Changes(before.labFile, after.labFile)
	if err != nil {
		return nil, err
	}
	both := &sideBySide{Before: before.number, After: after.number, Groups: report.Episodes(before.Folder, after.Folder)}
	for len(changes) > 1 && len(both.Changes) < mostChanges-1 {
		both.Changes, changes = append(both.Changes, difference.Line(changes[:1])), changes[1:]
	}
	both.Changes = append(both.Changes, difference.Line(changes))
	return both, nil
}

// ServeHTTP gives the page that `gselab compare` would.
func (e *episodes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var page bytes.Buffer
	status, err := e.client.Status(r.Context())
	switch {
	case err == nil && status.Previous == 0:
		http.Error(w, "there is no earlier episode to compare with: change a setting first", http.StatusNotFound)
		return
	case err == nil:
		err = e.writeDifference(r.Context(), &page, status)
	}
	if err != nil {
		http.Error(w, "the lab has no figures to show: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = page.WriteTo(w) // the client may have left
}

func (e *episodes) writeDifference(ctx context.Context, page *bytes.Buffer, status *live.Status) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	side := func(episode int, dir string) difference.Side {
		return difference.Side{
			Name: fmt.Sprint("episode ", episode), Dir: dir,
			HowToExplain: "For the causes, keep both episodes with `gselab save`, run `gselab explain` on each, and then `gselab compare`.",
		}
	}
	return e.snapshots.with(ctx, status.Previous, func(before string, _ int) error {
		return e.snapshots.with(ctx, status.Replay, func(after string, _ int) error {
			return difference.WriteHTML(page, side(status.Previous, before), side(status.Replay, after))
		})
	})
}

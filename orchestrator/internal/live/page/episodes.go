package page

import (
	"bytes"
	"context"
	"fmt"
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

// episodes compares the latest episode with the one from before the last change of settings.
type episodes struct {
	client    *live.Client
	snapshots snapshots

	// mu also has requests for the whole difference take turns, since each costs two snapshots.
	mu sync.Mutex
	// previous is read once, and number is its own.
	previous snapshot
	number   int
}

func (e *episodes) beside(ctx context.Context, status *live.Status, latest snapshot) (*sideBySide, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.number != status.Previous {
		previous, err := e.snapshots.read(ctx, e.client.Previous)
		if err != nil {
			return nil, err
		}
		e.previous, e.number = previous, status.Previous
	}
	changes, err := difference.Changes(e.previous.labFile, latest.labFile)
	if err != nil {
		return nil, err
	}
	both := &sideBySide{Before: status.Previous, After: status.Episode, Groups: report.Episodes(e.previous.Folder, latest.Folder)}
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
	return e.snapshots.with(ctx, e.client.Previous, func(before string) error {
		return e.snapshots.with(ctx, e.client.Snapshot, func(after string) error {
			return difference.WriteHTML(page, side(status.Previous, before), side(status.Episode, after))
		})
	})
}

package workbench

import (
	"bytes"
	"io"
	"net/http"
	"path/filepath"

	"gselab/orchestrator/internal/view/campaignreport"
	"gselab/orchestrator/internal/view/difference"
	"gselab/orchestrator/internal/view/report"
	"gselab/orchestrator/internal/workbench/history"
)

// views are the pages that the workbench shows in its frame. They are made from the result files each time.
// A stored report.html is never served: it may have come from anywhere, and its scripts could read the token.
type views struct {
	folder *history.Folder
	// reading lets one page be made at a time, since a large run's takes much memory.
	reading chan struct{}
}

func newViews(folder *history.Folder) views { return views{folder, make(chan struct{}, 1)} }

func (v views) addTo(routes *http.ServeMux) {
	routes.HandleFunc("GET /view/runs/{id}", v.inTurn(v.run))
	routes.HandleFunc("GET /view/sweeps/{id}", v.inTurn(v.sweep))
	routes.HandleFunc("GET /view/compare/{before}/{after}", v.inTurn(v.comparison))
}

func (v views) inTurn(write func(io.Writer, *http.Request) error) http.HandlerFunc {
	return page(func(w io.Writer, r *http.Request) error {
		select {
		case v.reading <- struct{}{}:
			defer func() { <-v.reading }()
			return write(w, r)
		case <-r.Context().Done():
			return r.Context().Err()
		}
	})
}

func (v views) run(w io.Writer, r *http.Request) error {
	dir, err := v.folder.Dir(history.Runs, r.PathValue("id"))
	if err != nil {
		return err
	}
	return report.WriteHTML(w, dir)
}

func (v views) sweep(w io.Writer, r *http.Request) error {
	dir, err := v.folder.Dir(history.Sweeps, r.PathValue("id"))
	if err != nil {
		return err
	}
	return campaignreport.WriteHTML(w, filepath.Join(dir, history.SweepResults))
}

func (v views) comparison(w io.Writer, r *http.Request) error {
	var sides [2]difference.Side
	for i, id := range []string{r.PathValue("before"), r.PathValue("after")} {
		dir, err := v.folder.Dir(history.Runs, id)
		if err != nil {
			return err
		}
		sides[i] = difference.Side{Name: "run " + id, Dir: dir}
	}
	return difference.WriteHTML(w, sides[0], sides[1])
}

// page serves HTML that no other site may frame, or else says why there is none.
func page(write func(io.Writer, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var html bytes.Buffer
		if err := write(&html, r); err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'self'")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(html.Bytes()) // the browser may have left
	}
}

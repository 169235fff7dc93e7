// Package page serves the page of a live lab, and the routes by which that changes the lab.
//
//	view.go      the report of the latest episode, with the lab's state
//	episodes.go  the episodes before and after a change of settings, side by side
//	form.go      what the controls offer
//	actions.go   what they ask for; each gives its command line (command.go)
//	entry.go     what the page may not ask for
package page

import (
	"context"
	"net/http"

	"gselab/dashboards"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/loopback"
)

// Service serves the page of a deployed lab. Its address has the token, which only the lab's owner can read.
func Service() live.Service {
	return live.Service{Key: live.Page, Title: "Live page", Start: func(_ context.Context, lab *live.Record) (string, func() error, error) {
		token := loopback.NewToken()
		address, stop, err := loopback.Serve(token.Guard(routes(lab)))
		return token.URL(address), stop, err
	}}
}

func routes(lab *live.Record) http.Handler {
	snapshots := snapshots{lab.Client(), lab.Dir}
	episodes := &episodes{client: lab.Client(), snapshots: snapshots, earlier: map[int]snapshot{}}
	form := &formSource{lab: lab}
	a := &actions{client: lab.Client(), form: form, line: commandLineFor(lab)}

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", dashboards.Live(view{lab.Client(), snapshots, episodes, lab.Loop}.load))
	mux.Handle("GET /difference", episodes)
	mux.Handle("GET /api/form", form)
	for path, handler := range a.routes() {
		mux.Handle("POST "+path, handler)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

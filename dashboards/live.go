package dashboards

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"
)

// liveMaxAge is how long a page is served again, so that many tabs cost the lab no more than one.
const liveMaxAge = 500 * time.Millisecond

// Live serves the report that load gives, as a page that keeps itself up to
// date. It answers only requests from this machine that name it as loopback.
func Live(load func(context.Context) (*Report, error)) http.Handler {
	live := &livePage{load: load}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", live)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A site that points its own name at loopback still sends that name.
		if !isLoopback(r.Host) || !isLoopback(r.RemoteAddr) {
			http.Error(w, "this page is served on loopback only: open it as localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func isLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

type livePage struct {
	load func(context.Context) (*Report, error)

	mu   sync.Mutex
	html []byte
	made time.Time
}

func (p *livePage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	html, err := p.current(r.Context(), r.Header.Get("Cache-Control") == "no-cache")
	if err != nil {
		w.Header().Set("Refresh", "2")
		http.Error(w, "the lab has no figures to show: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
	_, _ = w.Write(html)
}

// current makes the page anew if it is old, or for one who has just changed the lab.
func (p *livePage) current(ctx context.Context, anew bool) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !anew && time.Since(p.made) < liveMaxAge {
		return p.html, nil
	}
	report, err := p.load(ctx)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	if err := report.writeLive(&html); err != nil {
		return nil, err
	}
	p.html, p.made = html.Bytes(), time.Now()
	return p.html, nil
}

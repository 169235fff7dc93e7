package prometheus

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"

	"golang.org/x/crypto/bcrypt"

	"gselab/orchestrator/internal/live/loopback"
)

const proxyUser = "gselab"

// proxy is the only way to Prometheus, which cannot itself refuse another site's
// Host header. Prometheus's own port asks for a password that only the proxy has.
type proxy struct {
	url string
	// Prometheus listens at backend, a host and port, with webConfig as its web configuration file.
	backend   string
	webConfig []byte
	stop      func() error
}

func startProxy() (*proxy, error) {
	password := rand.Text()
	// A random password needs no slow hash.
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil {
		return nil, err
	}
	backend, err := loopback.FreeAddress()
	if err != nil {
		return nil, err
	}
	p := &proxy{backend: backend, webConfig: fmt.Appendf(nil, "basic_auth_users: {%s: %q}\n", proxyUser, hash)}
	address, stop, err := loopback.Serve(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: p.backend})
			r.Out.SetBasicAuth(proxyUser, password)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "Prometheus does not answer: "+err.Error(), http.StatusBadGateway)
		},
	})
	if err != nil {
		return nil, err
	}
	p.url, p.stop = "http://"+address, stop
	return p, nil
}

package testkit

import (
	"net/http"
	"testing"
)

// WantOnlyLocalClients checks that a page is served under this machine's names, and to no other site's scripts.
func WantOnlyLocalClients(tb testing.TB, page string) {
	tb.Helper()
	for _, c := range []struct {
		host, origin string
		status       int
	}{
		{"", "", http.StatusOK},
		{"LocalHost:8080", "", http.StatusOK},
		{"[::1]:8080", "http://localhost:3000", http.StatusOK},
		{"site.example", "", http.StatusForbidden},
		{"localhost.site.example:80", "", http.StatusForbidden},
		{"127.0.0.1.site.example", "", http.StatusForbidden},
		{"", "https://site.example", http.StatusForbidden},
		{"", "null", http.StatusForbidden},
	} {
		request, err := http.NewRequestWithContext(tb.Context(), http.MethodGet, page, nil)
		Must(tb, err)
		request.Host = c.host
		if c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response, err := http.DefaultClient.Do(request)
		Must(tb, err)
		Must(tb, response.Body.Close())
		if response.StatusCode != c.status {
			tb.Errorf("%s with Host %q and Origin %q gives %s", page, c.host, c.origin, response.Status)
		}
	}
}

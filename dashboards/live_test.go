package dashboards

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestLiveAnswersLoopbackOnly(t *testing.T) {
	const here = "127.0.0.1:5000"
	handler := Live(func(context.Context) (*Report, error) { return sampleReport(), nil })
	for _, c := range []struct {
		method, path, host, from string
		want                     int
	}{
		{"GET", "/", "127.0.0.1:80", here, http.StatusOK},
		{"GET", "/", "LocalHost", here, http.StatusOK},
		{"GET", "/", "[::1]:80", "[::1]:5000", http.StatusOK},
		{"GET", "/", "lab.example:80", here, http.StatusForbidden},
		{"GET", "/", "127.0.0.1.example", here, http.StatusForbidden},
		{"GET", "/", "", here, http.StatusForbidden},
		{"GET", "/", "localhost", "192.0.2.1:5000", http.StatusForbidden},
		{"GET", "/run.json", "localhost", here, http.StatusNotFound},
		{"POST", "/", "localhost", here, http.StatusMethodNotAllowed},
	} {
		request, response := httptest.NewRequest(c.method, c.path, nil), httptest.NewRecorder()
		request.Host, request.RemoteAddr = c.host, c.from
		if handler.ServeHTTP(response, request); response.Code != c.want {
			t.Errorf("%+v: got status %d, %.200q", c, response.Code, response.Body)
		}
	}
}

func TestLiveSaysWhyItHasNoPage(t *testing.T) {
	request, response := httptest.NewRequest(http.MethodGet, "http://localhost/", nil), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:5000"
	Live(func(context.Context) (*Report, error) { return nil, errors.New("disk full") }).ServeHTTP(response, request)
	if response.Code != http.StatusServiceUnavailable || !strings.Contains(response.Body.String(), "disk full") {
		t.Errorf("got %d %q", response.Code, response.Body)
	}
}

func TestLivePageKeepsChoices(t *testing.T) {
	const portChart = 2
	var current atomic.Pointer[Report]
	idle := fabricReport()
	idle.Groups, idle.Replays = nil, []Replay{{}, {Fabric: 1}}
	for i := range idle.Timelines {
		idle.Timelines[i].Curves = make([]Curve, 2)
	}
	current.Store(idle)
	server := httptest.NewServer(Live(func(context.Context) (*Report, error) { return current.Load(), nil }))
	t.Cleanup(server.Close)
	p := visit(t, server.URL+"/")
	p.expectText(".state", "No samples")
	p.expectText("#invitation h2", "No traffic yet")

	current.Store(fabricReport())
	p.expectText("#clock", "8 µs")
	p.expectText(".verdict", markup)
	p.click(".toggle + .toggle")
	p.click("#zoom-in")
	p.press("#moment", kb.Home)
	p.press("#group", kb.ArrowDown)
	p.clickAt(firstFabric+" canvas", hostPortAcross, hostPortDown)
	p.expectReadout(portChart, "Peak", "gse 400 B")

	later := fabricReport()
	later.Groups[0].Verdict = formula
	later.Replays[0].Queue[4] = 600
	later.Timelines[0].Curves[1].X[3] = 16e3
	current.Store(later)
	p.expectText(".verdict", formula)
	p.expectReadout(portChart, "Peak", "gse 600 B")
	p.expectWindow("2 µs to 6 µs")
	p.expectText("#clock", "4 µs")
	p.expect(`document.querySelector('#group').value`, markup)
	p.expect(`document.querySelectorAll('.uplot').length + ' ' + document.images.length`, "4 0")
	p.click("#zoom-reset")
	p.expectWindow("0 ns to 16 µs")
	p.expectCSV("#port", []string{"Lab time (ns)", "gse (B)"}, []string{"0", "700"}, []string{"2000", "700"}, []string{"4000", "600"}, []string{"8000", ""})
	p.click("#hold")
	p.expectText("#status", "only this page is frozen")
}

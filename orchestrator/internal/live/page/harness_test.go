package page

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
)

// markup is a name that would show as an image, and end a script or a shell's quotes, if it were not kept as text.
const markup = `</script><img src=x onerror="alert('$HOME')">`

// testLab is a lab in this process, and a client of its page.
type testLab struct {
	*testing.T
	record        *live.Record
	origin, token string
}

// deploy returns a paused lab of four hosts. Its clock is so slow that its own traffic has only begun.
func deploy(t *testing.T, set ...string) *testLab {
	t.Helper()
	return deployWith(t, live.Options{}, set...)
}

func deployWith(t *testing.T, o live.Options, set ...string) *testLab {
	t.Helper()
	l, err := lab.LoadEmpty(markup, lab.Overrides{Set: append([]string{
		"topology={leaves: 2, spines: 2, hosts_per_leaf: 2}", "nic.ack_timeout=20us",
		"traffic=[{pattern: flow, from: h2, to: h3, size: 1KB}]",
	}, set...)})
	testkit.Must(t, err)
	dir, err := os.MkdirTemp("", "page") // a socket's path must be short
	testkit.Must(t, err)
	resources := &live.Resources{
		Dir: dir, EngineName: engine.Virtual, Engines: []engine.Engine{virtual.Engine{}, virtual.Engine{}},
		Services: []live.Service{Service()},
	}
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan *live.Record, 1), make(chan error, 1)
	go func() {
		o.Lab, o.Slowdown, o.Ready = l, live.MostSlowdown, func(r *live.Record, _ map[string]error) { ready <- r }
		ended <- live.Own(ctx, resources, o)
		close(ready)
	}()
	t.Cleanup(func() {
		cancel()
		testkit.Must(t, <-ended)
		testkit.Must(t, os.RemoveAll(dir))
	})
	record := <-ready
	if record == nil {
		t.FailNow()
	}
	address, err := url.Parse(record.Addresses[live.Page])
	testkit.Must(t, err)
	_, err = record.Client().Pause(ctx)
	testkit.Must(t, err)
	return &testLab{t, record, "http://" + address.Host, address.Query().Get("token")}
}

// send has the token, unless change takes that away.
func (l *testLab) send(method, path, body string, change func(*http.Request)) (status int, text string) {
	l.Helper()
	request, err := http.NewRequestWithContext(l.Context(), method, l.origin+path, strings.NewReader(body))
	testkit.Must(l, err)
	request.Header.Set("Authorization", "Bearer "+l.token)
	request.Header.Set("Cache-Control", "no-cache")
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	testkit.Must(l, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	testkit.Must(l, err)
	return response.StatusCode, string(data)
}

func withoutToken(r *http.Request) { r.Header.Del("Authorization") }

func (l *testLab) get(path string) string {
	l.Helper()
	status, text := l.send(http.MethodGet, path, "", withoutToken)
	if status != http.StatusOK {
		l.Fatalf("GET %s gives %d: %s", path, status, text)
	}
	return text
}

type answer struct {
	done
	Refused string `json:"refused"`
}

func (l *testLab) post(path string, request any) (a answer) {
	l.Helper()
	body, err := json.Marshal(request)
	testkit.Must(l, err)
	status, text := l.send(http.MethodPost, path, string(body), nil)
	if status != http.StatusOK || json.Unmarshal([]byte(text), &a) != nil {
		l.Fatalf("POST %s %s gives %d: %s", path, body, status, text)
	}
	return a
}

func (l *testLab) do(path string, request any) done {
	l.Helper()
	a := l.post(path, request)
	if a.Refused != "" {
		l.Fatalf("POST %s %+v is refused: %s", path, request, a.Refused)
	}
	return a.done
}

func words(entry string) entryRequest { return entryRequest{strings.Fields(entry)} }

func (l *testLab) status() *live.Status {
	l.Helper()
	status, err := l.record.Client().Status(l.Context())
	testkit.Must(l, err)
	return status
}

// view returns the page's markup, without its styles and scripts, and the state that it holds.
func (l *testLab) view() (body string, s state) {
	l.Helper()
	_, body, _ = strings.Cut(l.get("/"), "<body>")
	body, rest, _ := strings.Cut(body, `<script type="application/json" id="lab-state">`)
	testkit.Must(l, json.NewDecoder(strings.NewReader(rest)).Decode(&s))
	return body, s
}

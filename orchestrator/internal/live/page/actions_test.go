package page

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

func TestAChangeNeedsTheTokenAndThePagesOwnOriginAndHost(t *testing.T) {
	l := deploy(t, "faults=[{kind: link-down, link: leaf0-spine0}]")
	l.step("100us")
	requests := []struct{ path, body string }{
		{"/api/traffic", `{"words": ["pattern=permutation", "size=1KB"]}`},
		{"/api/fault", `{"words": ["kind=node-down", "node=spine0"]}`},
		{"/api/fault/end", `{"number": 1}`},
		{"/api/step", `{"by": "1us"}`},
		{"/api/set", `{"key": "ecn.kmin", "value": "50KB"}`},
		{"/api/resume", `{}`},
		{"/api/pause", `{}`},
	}
	if routes := new(actions).routes(); len(routes) != len(requests) {
		t.Fatalf("%d routes change a lab, and %d are tested", len(routes), len(requests))
	}
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	strangers := map[string]func(*http.Request){
		"no token":                  withoutToken,
		"a wrong token":             header("Authorization", "Bearer "+strings.ToLower(l.token)),
		"an empty token":            header("Authorization", "Bearer "),
		"the token in the address":  func(r *http.Request) { withoutToken(r); r.URL.RawQuery = "token=" + l.token },
		"another origin":            header("Origin", "https://site.example"),
		"another port's origin":     header("Origin", "http://127.0.0.1:1"),
		"a sandbox's origin":        header("Origin", "null"),
		"another host":              func(r *http.Request) { r.Host = "site.example" },
		"another host, as origin":   func(r *http.Request) { r.Host = "site.example"; r.Header.Set("Origin", "http://site.example") },
		"a method that only reads":  func(r *http.Request) { r.Method = http.MethodGet },
		"a browser's early request": func(r *http.Request) { withoutToken(r); r.Method = http.MethodOptions },
	}
	for _, q := range requests {
		before := l.status()
		for who, change := range strangers {
			status, text := l.send(http.MethodPost, q.path, q.body, change)
			if status != http.StatusForbidden && status != http.StatusMethodNotAllowed {
				t.Errorf("%s with %s gives %d: %s", q.path, who, status, text)
			}
		}
		if after := l.status(); after.Paused != before.Paused || before.Paused && !reflect.DeepEqual(after, before) {
			t.Errorf("a stranger's %s changed the lab", q.path)
		}
		if status, text := l.send(http.MethodPost, q.path, q.body, header("Origin", l.origin)); status != http.StatusOK ||
			!strings.Contains(text, `"command"`) || reflect.DeepEqual(l.status(), before) {
			t.Errorf("the page's own %s gives %d, or changes nothing: %s", q.path, status, text)
		}
	}
	for _, path := range []string{"/", "/?token=" + l.token, "/api/form", "/difference"} {
		if text := l.get(path); strings.Contains(text, l.token) || strings.Contains(text, "<img") {
			t.Errorf("%s gives the token away, or has the lab's name as markup", path)
		}
		testkit.WantOnlyLocalClients(t, l.origin+path)
	}
}

func TestMalformedRequestsAreRefused(t *testing.T) {
	l := deploy(t)
	for body, want := range map[string]int{
		``: http.StatusBadRequest, `[]`: http.StatusBadRequest, `{"words": "size=1KB"}`: http.StatusBadRequest,
		`{"words": ["pattern=permutation", "size=1KB"], "dir": "/"}`: http.StatusBadRequest,
		`{"words": ["` + strings.Repeat("x", mostBytes) + `"]}`:      http.StatusRequestEntityTooLarge,
	} {
		if status, text := l.send(http.MethodPost, "/api/traffic", body, nil); status != want {
			t.Errorf("%.60q gives %d, want %d: %s", body, status, want, text)
		}
	}
	if status, _ := l.send(http.MethodGet, "/difference", "", nil); status != http.StatusNotFound {
		t.Errorf("the difference before any change gives %d", status)
	}
}

func TestMistakesAreNamedAndChangeNothing(t *testing.T) {
	l := deploy(t)
	before := l.status()
	for _, c := range []struct {
		path    string
		request any
		want    string
	}{
		{"/api/traffic", words(""), "give the entry's keys"},
		{"/api/traffic", words("permutation"), "write KEY=VALUE"},
		{"/api/traffic", words("pattern=permutation sise=1KB"), `did you mean "size"`},
		{"/api/traffic", words("pattern=flow from=h0 to=h9 size=1KB"), "h9"},
		{"/api/fault", words("kind=link-down link=leaf0-leaf1"), "leaf0-leaf1"},
		{"/api/fault/end", endRequest{7}, "fault 7"},
		{"/api/fault/end", endRequest{-1}, "fault -1"},
		{"/api/step", stepRequest{"soon"}, "soon"},
		{"/api/step", stepRequest{"0us"}, "a step cannot be"},
		{"/api/set", setRequest{Key: "ecn.kmin", Value: "much"}, "much"},
		{"/api/set", setRequest{Key: "ecn.kmin"}, "a new value"},
		{"/api/set", setRequest{Key: "topology.file", Value: "fabric.txt"}, "unknown setting"},
		{"/api/set", setRequest{Scheme: "0", Key: "ecn.kmin", Value: "1KB"}, "unknown scheme"},
	} {
		if got := l.post(c.path, c.request).Refused; !strings.Contains(got, c.want) {
			t.Errorf("%s %+v is refused with %q, want %q", c.path, c.request, got, c.want)
		}
	}
	if !reflect.DeepEqual(l.status(), before) {
		t.Error("a refused request changed the lab")
	}
}

func TestThePageCannotNameAFile(t *testing.T) {
	l, dir := deploy(t), t.TempDir()
	l.step("100us")
	flows, sizes := filepath.Join(dir, "flows.csv"), filepath.Join(dir, "sizes.cdf")
	testkit.Must(t, os.WriteFile(flows, []byte("src,dst,size\nh0,h1,1000\n"), 0o600))
	testkit.Must(t, os.WriteFile(sizes, []byte("1000 0\n2000 1\n"), 0o600))
	const poisson = "pattern=poisson load=10% for=10us "
	for _, entry := range []string{
		"pattern=file file=" + flows, "pattern=file file='" + flows + "'", "pattern=file File=" + flows, "pattern=file file[]=" + flows,
		poisson + "sizes=" + sizes, poisson + `sizes="` + sizes + `"`, poisson + "sizes=websearch sizes=" + sizes,
		poisson + "SIZES=" + sizes,
	} {
		got := l.post("/api/traffic", words(entry)).Refused
		if !strings.Contains(got, "cannot name a file") && !strings.Contains(got, "unknown key") {
			t.Errorf("%s is refused with %q", entry, got)
		}
	}
	if l.status().Busy {
		t.Error("the lab has read a file")
	}
	l.do("/api/traffic", words(poisson+"sizes=websearch"))
}

func TestSettingsGoToOneSchemeOrAll(t *testing.T) {
	l := deploy(t)
	for _, c := range []struct {
		request setRequest
		command string
		want    [2]string
	}{
		{setRequest{"", "switch.buffer", "4MiB"}, " switch.buffer=4MiB", [2]string{"4MiB", "4MiB"}},
		{setRequest{"roce", "switch.buffer", "2MiB"}, " schemes.roce.switch.buffer=2MiB", [2]string{"4MiB", "2MiB"}},
		{setRequest{"", "link_recovery", "retry"}, " schemes.gse.link_recovery=retry schemes.roce.link_recovery=retry",
			[2]string{"retry", "retry"}},
	} {
		command := l.do("/api/set", c.request).Command
		var f form
		testkit.Must(t, json.Unmarshal([]byte(l.get("/api/form")), &f))
		got := [2]string{f.Values[0][c.request.Key], f.Values[1][c.request.Key]}
		if got != c.want || !strings.HasSuffix(command, c.command) {
			t.Errorf("%+v gives the values %q and the command %s", c.request, got, command)
		}
	}
}

func TestCommandsReachTheShellAsTheyWere(t *testing.T) {
	shell, err := exec.LookPath("sh")
	testkit.Need(t, "sh", err)
	entry := []string{"from=h0, h1", "name=a'b", "to=$HOME `id` *", "size=", "rate=1%"}
	for _, c := range []struct {
		lab  string
		want []string
	}{
		{"a 'lab' $HOME", []string{"fault", "a 'lab' $HOME", "--end", "1"}},
		{"-lab", []string{"fault", "--end", "1", "--", "-lab"}},
		{"a=b", []string{"fault", "--end", "1"}},
	} {
		line := commandLine{lab: c.lab}.write("fault", entry, "--end", "1")
		output, err := exec.CommandContext(t.Context(), shell, "-c", `gselab() { printf '%s\n' "$@"; }; `+line).Output()
		if want := strings.Join(slices.Concat(c.want, entry), "\n") + "\n"; err != nil || string(output) != want {
			t.Errorf("%s: %v\n got %q\nwant %q", line, err, output, want)
		}
	}
}

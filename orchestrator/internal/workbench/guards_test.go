package workbench_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
	"gselab/orchestrator/internal/workbench/worker"
)

func TestNoRouteOfTheAPIAnswersWithoutTheTokenOrFromElsewhere(t *testing.T) {
	u := newUser(t).start()
	u.runs(object{"draft": draft(tinyLab)})
	body := object{"draft": draft(tinyLab), "kind": "runs", "id": "1", "builtIn": "demo"}
	for name, change := range map[string]func(*http.Request){
		"no token":       func(r *http.Request) { r.Header.Del("Authorization") },
		"a wrong token":  func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+strings.ToLower(u.token)) },
		"another site":   func(r *http.Request) { r.Header.Set("Origin", "https://site.example") },
		"another port":   func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") },
		"a rebound name": func(r *http.Request) { r.Host = "site.example"; r.Header.Set("Origin", "http://site.example") },
	} {
		for route := range strings.FieldsSeq("choices open check start cancel history repeat remove") {
			if status, _ := u.sends(http.MethodPost, "/api/"+route, body, change); status != http.StatusForbidden {
				t.Errorf("%s with %s gives %d", route, name, status)
			}
			if status, _ := u.sends(http.MethodGet, "/api/"+route, body, change); status == http.StatusOK {
				t.Errorf("%s answers GET with %s", route, name)
			}
		}
	}
	if now := u.asks("history", nil); len(now.Runs) != 1 || len(now.Jobs) != 1 {
		t.Errorf("the refused requests left %d runs and %d jobs", len(now.Runs), len(now.Jobs))
	}
	for _, path := range []string{"/", "/view/runs/1"} {
		testkit.WantOnlyLocalClients(t, u.address+path)
		if _, page := u.sends(http.MethodGet, path, nil); strings.Contains(page, u.token) {
			t.Errorf("%s gives the token away", path)
		}
	}
}

func TestNothingOutsideTheFolderIsReadOrWritten(t *testing.T) {
	u := newUser(t)
	const flows = "src,dst,size_bytes,start_ns\nh0,h2,1000,0\n"
	u.writes(filepath.Join(u.home, "secret.yaml"), "name: secret\n"+tinyLab)
	u.writes(filepath.Join(u.home, "flows.csv"), flows)
	u.writes(filepath.Join(u.dir, "flows.csv"), flows)
	u.types(program + " run secret.yaml -o outside")
	u.start().runs(object{"draft": draft(tinyLab)})
	for link, target := range map[string]string{
		"link.yaml": "secret.yaml", "link.csv": "flows.csv", "up": ".", "runs/linked": "outside", "runs/1/gse/linked.csv": "flows.csv",
	} {
		testkit.Must(t, os.Symlink(filepath.Join(u.home, target), filepath.Join(u.dir, link)))
	}
	testkit.Must(t, syscall.Mkfifo(filepath.Join(u.dir, "pipe.yaml"), 0o666))

	for _, file := range []string{"../secret.yaml", filepath.Join(u.home, "secret.yaml"), "link.yaml", "up/secret.yaml", "pipe.yaml"} {
		if r := u.asks("open", object{"file": file}); r.Refused == "" || r.Text != "" {
			t.Errorf("%s opens: %q", file, r.Text)
		}
	}
	fileLab := func(file string) string {
		return fmt.Sprintf("topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}\ntraffic: [{name: f, pattern: file, file: %q}]\n", file)
	}
	if r := u.asks("check", object{"draft": draft(fileLab("flows.csv"))}); r.Lab == nil {
		t.Fatalf("a file in the folder is refused: %+v", r.Problems)
	}
	for _, file := range []string{"../flows.csv", `..\flows.csv`, filepath.Join(u.home, "flows.csv"), "link.csv", "up/flows.csv"} {
		u.wantText(file, fmt.Sprint(u.asks("check", object{"draft": draft(fileLab(file))}).Problems), "traffic.0.file", "put the file under")
		u.wantText(file, u.runs(object{"draft": draft(fileLab(file))}).Error, "put the file under")
	}
	elsewhere := worker.Draft{Path: "../lab.yaml", Text: fileLab("flows.csv")}
	u.wantText("a draft outside", u.runs(object{"draft": elsewhere}).Error, "put the file under")
	sweep := worker.Sweep{Key: "traffic.f.file", Values: "input.flows.csv, " + filepath.Join(u.home, "flows.csv"), Seeds: 1}
	u.wantText("a sweep", u.runs(object{"draft": draft(fileLab("flows.csv")), "sweep": sweep}).Error, "put the file under")

	for _, name := range []object{{"kind": "runs", "id": "linked"}, {"kind": "runs", "id": "../../outside"}, {"kind": "..", "id": "outside"}} {
		for route, body := range map[string]object{"open": {"entry": name}, "repeat": {"entries": []object{name}}, "remove": name} {
			if u.asks(route, body).Refused == "" {
				t.Errorf("%s takes %v", route, name)
			}
		}
	}
	for _, path := range []string{"runs/linked", "runs/..%2F..%2Foutside", "compare/1/linked", "sweeps/..%2Fruns%2F1", "runs/1"} {
		if status, text := u.sends(http.MethodGet, "/view/"+path, nil); status != http.StatusNotFound {
			t.Errorf("%s gives %d: %.100s", path, status, text)
		}
	}
	if got := u.types("ls -A . outside/run.json"); len(strings.Fields(got)) != 8 {
		t.Errorf("the home has changed:\n%s", got)
	}
}

func TestAStoredReportIsNeverServed(t *testing.T) {
	u := newUser(t).start()
	u.runs(object{"draft": draft(tinyLab)})
	u.writes(filepath.Join(u.dir, "runs/1/report.html"), "<script>planted()</script>")
	if status, page := u.sends(http.MethodGet, "/view/runs/1", nil); status != http.StatusOK || strings.Contains(page, "planted") {
		t.Errorf("got %d: %.100s", status, page)
	}
}

func TestARunIsStoppedAtItsLimitsAndTheServerGoesOn(t *testing.T) {
	u := newUser(t).start("--time-limit", "1s")
	u.wantText("an endless run", u.runs(object{"draft": draft(endlessLab)}).Error, "time limit of 1s", "--time-limit")

	u = newUser(t).start("--memory", "128MiB")
	huge := strings.Replace(tinyLab, "leaves: 2, spines: 2, hosts_per_leaf: 2", "leaves: 64, spines: 64, hosts_per_leaf: 64", 1)
	r := u.asks("check", object{"draft": draft(huge)})
	u.wantText("a huge lab", fmt.Sprint(r.Problems), "128 MiB", "--memory")
	// Nothing slows these senders, and the switch keeps all that they send.
	const filling = `topology: {hosts_per_leaf: 64}
switch: {buffer: 512GiB}
nic: {payload: 256, ack_timeout: 1s}
schemes: [{name: open, base: ecmp, marking: none, congestion_control: none}]
traffic: [{name: flood, pattern: incast, from: h1-h63, to: h0, size: 10GB}]`
	u.wantText("a lab that fills its buffers", u.runs(object{"draft": draft(filling)}).Error, "128 MiB", "--memory")
	u.wantText("a huge file", u.asks("check", object{"draft": draft(strings.Repeat("#", 9<<20))}).Refused, "larger than 2MiB")

	if j := u.runs(object{"draft": draft(tinyLab)}); j.ID != "1" {
		t.Errorf("after all that, a small lab ends as %+v", j)
	}
}

func TestBadFlagsAndFoldersAreRefusedWithARemedy(t *testing.T) {
	u := newUser(t).start()
	u.writes(filepath.Join(u.home, "lab.yaml"), tinyLab)
	port := u.address[strings.LastIndex(u.address, ":")+1:]
	for want, args := range map[string][]string{
		"use or stop that one":  {u.dir},
		"choose another --port": {"other", "--port", port},
		"give 1 to 65535":       {"--port", "70000"},
		"is not a folder":       {"lab.yaml"},
		"give at least 128MiB":  {"--memory", "1MB"},
		"a time above zero":     {"--time-limit", "0s"},
		"name another folder":   {"/dev/null/labs"},
	} {
		c := u.command(program, append([]string{"ui", "--no-open"}, args...)...)
		output, _ := c.CombinedOutput()
		if u.wantText(fmt.Sprint(args), string(output), want); c.ProcessState.ExitCode() != 2 {
			t.Errorf("%v exits with %d", args, c.ProcessState.ExitCode())
		}
	}
}

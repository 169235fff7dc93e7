//go:build linux

package containers

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/client"
	"github.com/vishvananda/netlink"
)

var programDir string

func TestMain(m *testing.M) {
	var err error
	if programDir, err = os.MkdirTemp("", "gselab-programs"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(programDir) }()
	m.Run()
}

const testVersion = "v0.0.0-test"

// build links the programs once. Without a profile they share the tests' compiled
// packages, and with the Makefile's flags make finds them up to date.
var build = sync.OnceValue(func() error {
	command := exec.Command("go", "build", "-buildvcs=false", "-pgo=off", "-o", programDir+"/",
		"-ldflags=-s -w -X gselab/orchestrator/internal/cli.release="+testVersion,
		"gselab/orchestrator/cmd/gselab", "gselab/orchestrator/cmd/gselab-containers", "gselab/switchd/cmd/switchd", "gselab/traffic/cmd/trafficd")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
})

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func need(t *testing.T, what string, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("needs %s (%v)", what, err)
	} else if err != nil {
		t.Skipf("needs %s", what)
	}
}

func needProgram(t *testing.T, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	need(t, name+": apt install "+name, err)
}

func needContainers(t *testing.T) *client.Client {
	t.Helper()
	docker, err := connect(t.Context())
	need(t, "Docker and root: start Docker, and run the tests with sudo", err)
	t.Cleanup(func() { _ = docker.Close() })
	must(t, build())
	return docker
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// process is a run of gselab.
type process struct {
	t       *testing.T
	command *exec.Cmd
	// lab is set for a slow lab.
	lab, results, log string
}

func launch(t *testing.T, args ...string) *process { return launchIn(t, os.Environ(), args) }

// launchUnwatched runs a lab in containers with no PATH, and so with no Prometheus to wait for.
func launchUnwatched(t *testing.T, args ...string) *process {
	return launchIn(t, append(os.Environ(), "PATH="), append(slices.Clip(args), "--engine", "containers"))
}

func launchIn(t *testing.T, env, args []string) *process {
	p := &process{t: t, results: filepath.Join(t.TempDir(), "out"), log: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(p.log)
	must(t, err)
	defer log.Close()
	if args[0] == "run" {
		args = append(args, "-o", p.results)
	}
	p.command = exec.Command(filepath.Join(programDir, "gselab"), args...)
	p.command.Env, p.command.Stdout, p.command.Stderr = env, log, log
	must(t, p.command.Start())
	t.Cleanup(func() {
		_, _ = p.command.Process.Kill(), p.command.Wait() // it has usually ended
		if id := idInLog.FindStringSubmatch(p.output()); id != nil {
			_, err := Destroy(context.Background(), id[1])
			must(t, err)
		}
		if t.Failed() {
			t.Logf("gselab %q:\n%s", args, p.output())
		}
	})
	return p
}

// launchSlowLab starts a small lab that would run for many minutes, under an awkward name.
func launchSlowLab(t *testing.T) *process {
	name := `{{.x}} $HOME "é"/` + rand.Text()
	file := filepath.Join(t.TempDir(), "lab.yaml")
	must(t, os.WriteFile(file, fmt.Appendf(nil, `name: '%s'
topology: {leaves: 1, spines: 0, hosts_per_leaf: 2}
schemes: [roce]
traffic: [{name: long, pattern: flow, from: h0, to: h1, size: 1GB}]
`, name), 0o600))
	p := launch(t, "run", file, "--engine", "containers", "--slowdown", "10000")
	p.lab = name
	return p
}

var (
	idInLog         = regexp.MustCompile(`containers, (gselab-\S+)-\*`)
	pageInLog       = regexp.MustCompile(`(http://127\.0\.0\.1:\d+/metrics)`)
	prometheusInLog = regexp.MustCompile(`Prometheus is at http://(127\.0\.0\.1:\d+)`)
	labTimeOnPage   = regexp.MustCompile(`(?m)^gselab_lab_time_seconds.* (\S+)$`)
)

func (p *process) output() string {
	output, err := os.ReadFile(p.log)
	must(p.t, err)
	return string(output)
}

// await returns the pattern's group, once gselab has printed it.
func (p *process) await(pattern *regexp.Regexp) string {
	eventually(p.t, pattern.String(), func() bool { return pattern.MatchString(p.output()) })
	return pattern.FindStringSubmatch(p.output())[1]
}

func (p *process) id() string { return p.await(idInLog) }

// awaitProgress returns the metrics page once lab time has been seen to move.
func (p *process) awaitProgress() (page []byte) {
	address := p.await(pageInLog)
	var first []byte
	eventually(p.t, "lab time to move", func() bool {
		response, err := http.Get(address)
		must(p.t, err)
		defer response.Body.Close()
		page, err = io.ReadAll(response.Body)
		must(p.t, err)
		now := labTimeOnPage.Find(page)
		if first == nil {
			first = now
		}
		return now != nil && !bytes.Equal(now, first)
	})
	return page
}

func (p *process) wantExit(status int) {
	p.t.Helper()
	watchdog := time.AfterFunc(4*time.Minute, func() { _ = p.command.Process.Kill() })
	defer watchdog.Stop()
	if err := p.command.Wait(); p.command.ProcessState.ExitCode() != status {
		p.t.Fatalf("gselab ended with %v, want status %d", err, status)
	}
}

func (p *process) result(name string) []byte {
	content, err := os.ReadFile(filepath.Join(p.results, name))
	must(p.t, err)
	return content
}

func (p *process) wantInvalid(reason string) {
	p.t.Helper()
	p.wantExit(1)
	if summary := string(p.result("roce/summary.json")); !strings.Contains(summary, `"valid": false`) || !strings.Contains(summary, reason) {
		p.t.Errorf("want an invalid run and %q:\n%s", reason, summary)
	}
	if !strings.Contains(p.output(), reason) {
		p.t.Errorf("the user is not told %q", reason)
	}
}

// leftovers lists all that exists of the run's lab.
func (p *process) leftovers(docker *client.Client, veths ...string) []string {
	id := p.id()
	left, _ := filepath.Glob(filepath.Join(netnsDir, id+"*"))
	folder, _ := filepath.Glob(filepath.Join(labsDir, id))
	left = append(left, folder...)
	containers, err := labelled(p.t.Context(), docker, labelID+"="+id)
	must(p.t, err)
	for _, c := range containers {
		left = append(left, c.Names...)
	}
	for _, name := range veths {
		if _, err := netlink.LinkByName(name); err == nil {
			left = append(left, name)
		}
	}
	if p.hasPrometheus() {
		left = append(left, "Prometheus")
	}
	return left
}

// hasPrometheus says whether a process has its configuration in the lab's folder.
func (p *process) hasPrometheus() bool {
	argument := []byte("--config.file=" + filepath.Join(labsDir, p.id()) + "/")
	processes, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(processes, func(file string) bool {
		commandLine, _ := os.ReadFile(file) // the process may have ended
		return bytes.Contains(commandLine, argument)
	})
}

func (p *process) wantNothingLeft(docker *client.Client, veths ...string) {
	p.t.Helper()
	if left := p.leftovers(docker, veths...); len(left) > 0 {
		p.t.Errorf("left behind: %q", left)
	}
}

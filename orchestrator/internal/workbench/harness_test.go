package workbench_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"gselab/orchestrator/command"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/orchestrator/internal/workbench/history"
	"gselab/orchestrator/internal/workbench/worker"
)

// nobody is the user that the program runs as, if the tests run as root.
const nobody = 65534

// program is a copy of the tests' own program, which under the name gselab is that.
var program string

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "gselab" {
		command.Main()
	}
	dir, err := os.MkdirTemp("", "gselab-ui-")
	program = filepath.Join(dir, "gselab")
	self, errSelf := os.Executable()
	content, errRead := os.ReadFile(self)
	if err := errors.Join(err, errSelf, errRead, os.Chmod(dir, 0o755), os.WriteFile(program, content, 0o755)); err != nil {
		panic(err)
	}
	status := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// user has a home, and in it the workbench's folder, whose name a shell would misread.
type user struct {
	testing.TB
	home, dir string

	server        *exec.Cmd
	address, page string
	token         string
}

func newUser(tb testing.TB) *user {
	home, err := os.MkdirTemp(filepath.Dir(program), "home-")
	testkit.Must(tb, err)
	u := &user{TB: tb, home: home, dir: filepath.Join(home, "it's $my <b>labs")}
	for _, dir := range []string{u.home, u.dir} {
		testkit.Must(tb, errors.Join(os.MkdirAll(dir, 0o777), os.Chmod(dir, 0o777)))
	}
	return u
}

func (u *user) command(name string, args ...string) *exec.Cmd {
	c := exec.Command(name, args...)
	c.Dir, c.Env = u.home, []string{"HOME=" + u.home, "PATH=/usr/bin:/bin"}
	if os.Getuid() == 0 {
		c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return c
}

// types runs a line in the user's shell, and returns what it prints.
func (u *user) types(line string) string {
	u.Helper()
	output, err := u.command("/bin/sh", "-c", line).CombinedOutput()
	if err != nil {
		u.Fatalf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

func (u *user) start(flags ...string) *user {
	u.Helper()
	server := u.command(program, append([]string{"ui", u.dir, "--no-open"}, flags...)...)
	var messages bytes.Buffer
	server.Stderr = &messages
	output, err := server.StdoutPipe()
	testkit.Must(u, errors.Join(err, server.Start()))
	u.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		u.Fatalf("no address: %v, %v\n%s", err, server.Wait(), &messages)
	}
	printed, err := url.Parse(strings.TrimSpace(line))
	testkit.Must(u, err)
	u.server, u.page, u.address, u.token = server, printed.String(), "http://"+printed.Host, printed.Query().Get("token")
	return u
}

func (u *user) writes(path, content string) {
	u.Helper()
	testkit.Must(u, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o644)))
}

// sends makes a request as the page does, with any changes, and returns the status and the body.
func (u *user) sends(method, path string, body any, changes ...func(*http.Request)) (int, string) {
	u.Helper()
	encoded, err := json.Marshal(body)
	testkit.Must(u, err)
	request, err := http.NewRequestWithContext(u.Context(), method, u.address+path, bytes.NewReader(encoded))
	testkit.Must(u, err)
	request.Header.Set("Authorization", "Bearer "+u.token)
	request.Header.Set("Origin", u.address)
	for _, change := range changes {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	testkit.Must(u, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	testkit.Must(u, err)
	return response.StatusCode, string(text)
}

type object = map[string]any

type job struct {
	Number           int
	State, ID, Error string
	Done             float64
}

// reply has the fields of every route's reply.
type reply struct {
	Refused, Path, Text, Command string
	worker.Check
	Job          int
	Jobs         []job
	Runs, Sweeps []history.Entry
}

func (u *user) asks(route string, body object) (r reply) {
	u.Helper()
	status, text := u.sends(http.MethodPost, "/api/"+route, body)
	if err := json.Unmarshal([]byte(text), &r); err != nil || status != http.StatusOK {
		u.Fatalf("%s gives %d: %s", route, status, text)
	}
	return r
}

func (u *user) awaits(what string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (u *user) awaitsJob(number int, holds func(job) bool) (found job) {
	u.Helper()
	u.awaits("the job", func() bool {
		for _, found = range u.asks("history", nil).Jobs {
			if found.Number == number {
				return holds(found)
			}
		}
		return false
	})
	return found
}

func hasEnded(j job) bool { return j.State != "waiting" && j.State != "running" }

// runs returns the job once it has ended.
func (u *user) runs(order object) job {
	u.Helper()
	return u.awaitsJob(u.asks("start", order).Job, hasEnded)
}

func draft(text string) worker.Draft { return worker.Draft{Path: "lab.yaml", Text: text} }

const (
	tinyLab = "topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}\ntraffic: [{name: mix, pattern: permutation, size: 100KB}]\n"
	// endlessLab would take hours, and shows progress within moments.
	endlessLab = "topology: {leaves: 2, spines: 2, hosts_per_leaf: 8}\nstop: 200s\ntraffic: [{name: mix, pattern: permutation, size: 1000GB}]\n"
)

// wantSameBytes compares every file of a repeat with the original's, but for those that record wall time.
func (u *user) wantSameBytes(original, repeat string) {
	u.Helper()
	compared := 0
	testkit.Must(u, fs.WalkDir(os.DirFS(repeat), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "timing.json" {
			return err
		}
		want, errOriginal := os.ReadFile(filepath.Join(original, name))
		got, errRepeat := os.ReadFile(filepath.Join(repeat, name))
		if compared++; !bytes.Equal(got, want) {
			u.Errorf("%s differs", name)
		}
		return errors.Join(errOriginal, errRepeat)
	}))
	if compared < 8 {
		u.Errorf("%s has only %d files", repeat, compared)
	}
}

func (u *user) wantText(what, got string, wanted ...string) {
	u.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			u.Errorf("%s lacks %q: %.600s", what, want, got)
		}
	}
}

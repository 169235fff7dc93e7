package deploy_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/deploy"
	"gselab/orchestrator/internal/live/monitor"
	"gselab/orchestrator/internal/tools/testkit"
)

const (
	// asProgram makes the test binary act as the gselab of a system without containers.
	asProgram = "GSELAB_TEST_AS_PROGRAM"
	nobody    = 65534
	patience  = 2 * time.Minute
)

var programDir string

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		app := cli.App{Stdout: os.Stdout, Stderr: os.Stderr, Containers: cli.WithoutLinux()}
		app.Containers.Monitor = deploy.Monitor{Attach: monitor.Attach, Sweep: monitor.Sweep}
		os.Exit(app.Main())
	}
	var err error
	if programDir, err = os.MkdirTemp("/tmp", "gselab-program"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(programDir) }()
	m.Run()
}

// install copies the program to where any user can run it.
var install = sync.OnceValue(func() error {
	return errors.Join(exec.Command("install", "-m", "755", os.Args[0], programDir+"/gselab").Run(), os.Chmod(programDir, 0o755))
})

const smallLab = `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 1}
schemes: [gse, roce]
traffic: [{name: first, pattern: flow, from: h0, to: h1, size: 40960}]
`

// A user has neither root nor Docker, and keeps labs in a folder of the test's.
type user struct {
	*testing.T
	dir        string
	env        []string
	credential *syscall.Credential
}

// newUser has no Prometheus on the PATH.
func newUser(t *testing.T) *user {
	t.Parallel()
	testkit.Must(t, install())
	dir, err := os.MkdirTemp("/tmp", "labs") // a test's own folder is too long for a socket's path
	testkit.Must(t, err)
	u := &user{T: t, dir: dir, env: []string{asProgram + "=1", live.FolderVariable + "=" + dir, "DOCKER_HOST=unix://" + dir + "/none"}}
	if os.Geteuid() == 0 {
		u.credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		testkit.Must(t, os.Chown(dir, nobody, nobody))
	}
	t.Cleanup(func() {
		u.types("destroy --all", 0, "")
		u.hasNoLab()
		testkit.Must(t, os.RemoveAll(dir))
	})
	u.saves("lab.yaml", smallLab)
	return u
}

func (u *user) hasPrometheus() {
	path, err := exec.LookPath("prometheus")
	testkit.Need(u, "prometheus: apt-get install prometheus", err)
	u.env = append(u.env, "PATH="+filepath.Dir(path))
}

func (u *user) saves(name, text string) {
	testkit.Must(u, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o644))
	testkit.Must(u, os.Chmod(filepath.Join(u.dir, name), 0o644))
}

// command takes words such as NAME=VALUE at the start of the line as a shell would.
func (u *user) command(line string) *exec.Cmd {
	words, env := strings.Fields(line), u.env
	for ; strings.Contains(words[0], "="); words = words[1:] {
		env = append(env[:len(env):len(env)], words[0])
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	u.Cleanup(cancel)
	command := exec.CommandContext(ctx, programDir+"/gselab", words...)
	command.Dir, command.Env, command.SysProcAttr = u.dir, env, &syscall.SysProcAttr{Credential: u.credential}
	return command
}

// types runs a command line, checks its exit status and a part of its output, and returns the whole.
func (u *user) types(line string, status int, want string) string {
	u.Helper()
	command := u.command(line)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status || !strings.Contains(string(output), want) {
		u.Fatalf("gselab %s ended with %v, want status %d and %q:\n%s", line, err, status, want, output)
	}
	return string(output)
}

func (u *user) hasNoLab() {
	u.Helper()
	if left, _ := filepath.Glob(u.dir + "/gselab-*/*/*"); len(left) > 0 {
		u.Errorf("left behind: %q", left)
	}
}

func (u *user) eventually(what string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (u *user) gets(address string) string {
	u.Helper()
	response, err := http.Get(address)
	testkit.Must(u, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	testkit.Must(u, err)
	return string(page)
}

//go:build linux

package containers

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gselab/dashboards"
)

// in runs a command in a folder, and returns all that it printed.
func in(t *testing.T, dir string, line ...string) string {
	t.Helper()
	command := exec.Command(line[0], line[1:]...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", line, err, output)
	}
	return string(output)
}

// makeTarget has make find the harness's programs up to date, so that it links nothing.
func makeTarget(t *testing.T, args ...string) {
	t.Helper()
	needProgram(t, "make")
	must(t, build())
	in(t, "../../../..", append([]string{"env", "GOFLAGS=-pgo=off " + os.Getenv("GOFLAGS"), "make", "VERSION=" + testVersion, "BIN=" + programDir}, args...)...)
}

func filesUnder(t *testing.T, dir string) (names []string) {
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestInstallAndUninstall(t *testing.T) {
	root := filepath.Join(t.TempDir(), "staged here")
	makeTarget(t, "install", "DESTDIR="+root, "PREFIX=/usr")
	const want = "bin/gselab bin/gselab-containers bin/switchd bin/trafficd share/bash-completion/completions/gselab " +
		"share/fish/vendor_completions.d/gselab.fish share/zsh/site-functions/_gselab"
	if got := strings.Join(filesUnder(t, root+"/usr"), " "); got != want {
		t.Errorf("installed %s", got)
	}
	in(t, root, root+"/usr/bin/gselab", "run", "one-loss", "-o", t.TempDir())
	must(t, os.WriteFile(root+"/usr/bin/other", nil, 0o666))
	makeTarget(t, "uninstall", "DESTDIR="+root, "PREFIX=/usr")
	if left := filesUnder(t, root); len(left) != 1 || left[0] != "usr/bin/other" {
		t.Errorf("left %q", left)
	}
}

func TestTheTarballRunsInBothEnginesThroughALink(t *testing.T) {
	t.Parallel()
	needContainers(t)
	platform := "linux-" + runtime.GOARCH
	_ = os.Symlink(".", filepath.Join(programDir, platform)) // it is there from an earlier count
	dist, work, name := t.TempDir(), t.TempDir(), "gselab-"+testVersion+"-"+platform
	makeTarget(t, "dist", "ARCHES="+runtime.GOARCH, "DIST="+dist, "DIST_FLAGS=", "GZIP_LEVEL=1")
	if checked := in(t, dist, "sha256sum", "-c", "SHA256SUMS"); checked != name+".tar.gz: OK\n" {
		t.Errorf("sha256sum says %s", checked)
	}
	in(t, dist, "tar", "-xf", name+".tar.gz")
	for _, file := range []string{
		"LICENSE", "THIRD-PARTY-LICENSES", "README.md", "CONTRIBUTING.md",
		"docs/install.md", "docs/reference/commands.md", "completions/gselab.bash", "schema/lab.schema.json",
	} {
		if info, err := os.Stat(filepath.Join(dist, name, file)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty", file)
		}
	}

	link := filepath.Join(work, "link")
	must(t, os.Symlink(filepath.Join(dist, name, "bin", "gselab"), link))
	if version := in(t, work, link, "version"); !strings.HasPrefix(version, "gselab "+testVersion+" ") {
		t.Errorf("the version is %s", version)
	}
	var flows [][]byte
	for _, engine := range []string{"virtual", "containers"} {
		if output := in(t, work, link, "run", "one-loss", "--scheme", "roce", "--engine", engine, "-o", engine); !strings.Contains(output, "engine "+engine) {
			t.Errorf("it printed %s", output)
		}
		table, err := os.ReadFile(filepath.Join(work, engine, "roce", "flows.csv"))
		must(t, err)
		flows = append(flows, table)
	}
	if !bytes.Equal(flows[0], flows[1]) {
		t.Errorf("the engines disagree:\n%s\n%s", flows[0], flows[1])
	}
}

func TestStartsWithoutQueryingTheTerminal(t *testing.T) {
	need(t, "util-linux's script: apt-get install bsdutils", exec.Command("script", "-qec", "true", os.DevNull).Run())
	must(t, build())
	output := in(t, programDir, "env", "-u", "CI", "TERM=xterm", "script", "-qec", "./gselab-containers version", os.DevNull)
	if !strings.HasPrefix(output, "gselab ") {
		t.Errorf("it printed %q", output)
	}
}

func TestPushingWithoutATokenIsBadInput(t *testing.T) {
	must(t, build())
	t.Setenv(dashboards.GrafanaTokenVariable, "")
	grafana := httptest.NewServer(http.NotFoundHandler())
	defer grafana.Close()
	p := launch(t, "export", "grafana", "--push", grafana.URL)
	if p.wantExit(2); !strings.Contains(p.output(), dashboards.GrafanaTokenVariable) {
		t.Error("the variable is not named")
	}
}

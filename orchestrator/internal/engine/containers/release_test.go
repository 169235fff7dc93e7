//go:build linux

package containers

import (
	"bytes"
	"debug/macho"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gselab/dashboards"
)

const checkout = "../../../.."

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
	line := []string{"env", "GOFLAGS=-pgo=off " + os.Getenv("GOFLAGS"), "make", "VERSION=" + testVersion, "BIN=" + programDir}
	in(t, checkout, append(line, args...)...)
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

// release has `make dist` write for this architecture, and returns the folder and the names that SHA256SUMS vouches for.
func release(t *testing.T, args ...string) (dist string, names []string) {
	t.Helper()
	_ = os.Symlink(".", filepath.Join(programDir, "linux-"+runtime.GOARCH)) // it is there from an earlier release
	dist = t.TempDir()
	fixed := []string{"dist", "ARCHES=" + runtime.GOARCH, "DIST=" + dist, "DIST_FLAGS=", "GZIP_LEVEL=1", "NFPM=nfpm"}
	makeTarget(t, append(fixed, args...)...)
	return dist, strings.Fields(strings.ReplaceAll(in(t, dist, "sha256sum", "-c", "SHA256SUMS"), ": OK", ""))
}

func findNfpm() error {
	_, err := exec.LookPath("nfpm")
	return err
}

const nfpmRemedy = "nfpm: make install-nfpm, and put Go's bin folder on the PATH"

func wantFiles(t *testing.T, dir string, files ...string) {
	t.Helper()
	for _, file := range files {
		if info, err := os.Stat(filepath.Join(dir, file)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty", file)
		}
	}
}

func wantBothEngines(t *testing.T, gselab string) {
	work := t.TempDir()
	if version := in(t, work, gselab, "version"); !strings.HasPrefix(version, "gselab "+testVersion+" ") {
		t.Errorf("the version is %s", version)
	}
	var flows [][]byte
	for _, engine := range []string{"virtual", "containers"} {
		output := in(t, work, gselab, "run", "one-loss", "--scheme", "roce", "--engine", engine, "-o", engine)
		if !strings.Contains(output, "engine "+engine) {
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

func TestTheLinuxRelease(t *testing.T) {
	t.Parallel()
	needContainers(t)
	name := "gselab-" + testVersion + "-linux-" + runtime.GOARCH
	formats, want := "deb rpm tar.gz", []string{name + ".deb", name + ".rpm", name + ".tar.gz"}
	noNfpm := findNfpm()
	if noNfpm != nil {
		formats, want = "tar.gz", want[2:]
	}
	dist, names := release(t, "DIST_SYSTEMS=linux", "DIST_FORMATS="+formats)
	if !slices.Equal(names, want) {
		t.Fatalf("SHA256SUMS has %q", names)
	}

	t.Run("the archive runs in both engines through a link", func(t *testing.T) {
		in(t, dist, "tar", "-xf", name+".tar.gz")
		wantFiles(t, filepath.Join(dist, name), "LICENSE", "THIRD-PARTY-LICENSES", "README.md", "CONTRIBUTING.md",
			"docs/install.md", "docs/reference/commands.md", "completions/gselab.bash", "schema/lab.schema.json")
		link := filepath.Join(t.TempDir(), "link")
		must(t, os.Symlink(filepath.Join(dist, name, "bin", "gselab"), link))
		wantBothEngines(t, link)
	})
	t.Run("the deb", func(t *testing.T) {
		need(t, nfpmRemedy, noNfpm)
		checkDeb(t, filepath.Join(dist, name+".deb"))
	})
	t.Run("the rpm", func(t *testing.T) {
		need(t, nfpmRemedy, noNfpm)
		checkRpm(t, filepath.Join(dist, name+".rpm"))
	})
	if testing.Short() {
		return
	}
	t.Run("a second has the same bytes", func(t *testing.T) {
		again, _ := release(t, "DIST_SYSTEMS=linux", "DIST_FORMATS="+formats)
		if first, second := in(t, dist, "cat", "SHA256SUMS"), in(t, again, "cat", "SHA256SUMS"); first != second {
			t.Errorf("first:\n%ssecond:\n%s", first, second)
		}
	})
}

func TestTheMacArchive(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a compilation for macOS: make test-long")
	}
	t.Parallel()
	name := "gselab-" + testVersion + "-darwin-" + runtime.GOARCH
	dist, names := release(t, "DIST_SYSTEMS=darwin")
	if !slices.Equal(names, []string{name + ".tar.gz"}) {
		t.Fatalf("SHA256SUMS has %q", names)
	}
	in(t, dist, "tar", "-xf", names[0])
	wantFiles(t, filepath.Join(dist, name), "LICENSE", "THIRD-PARTY-LICENSES", "docs/install.md", "completions/_gselab")
	for _, program := range []string{"gselab", "gselab-containers", "switchd", "trafficd"} {
		file, err := macho.Open(filepath.Join(dist, name, "bin", program))
		must(t, err)
		if file.Type != macho.TypeExec || !strings.EqualFold(file.Cpu.String(), "cpu"+runtime.GOARCH) {
			t.Errorf("%s is of type %v, for %v", program, file.Type, file.Cpu)
		}
		must(t, file.Close())
	}
}

func TestDistRefusesWhatItCannotMake(t *testing.T) {
	needProgram(t, "make")
	for line, want := range map[string]string{
		"DIST_SYSTEMS=windows":                 "choose from linux and darwin",
		"DIST_FORMATS=zip":                     "choose from tar.gz, deb and rpm",
		"DIST_SYSTEMS=darwin DIST_FORMATS=deb": "nothing to make",
		"NFPM=false":                           "DIST_FORMATS=tar.gz",
	} {
		arguments := append([]string{"-s", "-C", checkout, "dist", "DIST=" + t.TempDir()}, strings.Fields(line)...)
		if output, err := exec.Command("make", arguments...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("make dist %s ended with %v:\n%s", line, err, output)
		}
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

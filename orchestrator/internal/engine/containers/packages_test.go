//go:build linux

package containers

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// packagedVersion is testVersion as a package spells it, with its release.
const packagedVersion = "0.0.0~test-1"

var inEveryPackage = []string{
	"bin/gselab", "libexec/gselab/gselab-containers", "libexec/gselab/switchd", "libexec/gselab/trafficd",
	"share/doc/gselab/LICENSE", "share/doc/gselab/THIRD-PARTY-LICENSES", "share/doc/gselab/README.md", "share/doc/gselab/docs/install.md",
	"share/gselab/schema/lab.schema.json", "share/bash-completion/completions/gselab", "share/fish/vendor_completions.d/gselab.fish",
}

// wantWorking asks doctor, which finds the other programs as the container engine does. A long test also runs both engines.
func wantWorking(t *testing.T, root string) {
	t.Helper()
	gselab := root + "/usr/bin/gselab"
	if found := in(t, t.TempDir(), gselab, "doctor"); !strings.Contains(found, "trafficd in "+root+"/usr/libexec/gselab") {
		t.Errorf("doctor says %s", found)
	}
	if !testing.Short() {
		wantBothEngines(t, gselab)
	}
}

// wantRemoved allows only the folders that other packages share.
func wantRemoved(t *testing.T, root string) {
	t.Helper()
	if left := in(t, root, "find", ".", "-path", "./usr/*", "(", "!", "-type", "d", "-o", "-name", "*gselab*", ")"); left != "" {
		t.Errorf("removing it left:\n%s", left)
	}
}

// checkDeb installs into a root of its own, so the machine's packages are not touched.
func checkDeb(t *testing.T, file string) {
	needProgram(t, "dpkg")
	root := t.TempDir()
	fields := in(t, root, "dpkg-deb", "--show", "--showformat=${Version} ${Architecture} [${Depends}${Recommends}] ${Suggests}", file)
	if !strings.HasPrefix(fields, packagedVersion+" "+runtime.GOARCH+" [] docker.io | docker-ce, prometheus, ") {
		t.Errorf("its fields are %s", fields)
	}
	must(t, os.MkdirAll(root+"/var/lib/dpkg", 0o755))
	// The machine's settings may leave out documentation.
	dpkg := []string{"dpkg", "--root=" + root, "--log=" + os.DevNull, "--force-unsafe-io", "--force-bad-path", "--path-include=*"}
	in(t, root, append(dpkg, "--install", file)...)
	wantFiles(t, root+"/usr", append(inEveryPackage, "share/doc/gselab/copyright", "share/zsh/vendor-completions/_gselab")...)
	wantWorking(t, root)
	in(t, root, append(dpkg, "--purge", "gselab")...)
	wantRemoved(t, root)
}

func checkRpm(t *testing.T, file string) {
	needProgram(t, "rpm")
	root := t.TempDir()
	rpm := []string{"rpm", "--root=" + root, "--dbpath=/db"}
	fields := in(t, root, append(rpm, "--query", "--queryformat=%{VERSION}-%{RELEASE} [%{SUGGESTNAME} ]", "--package", file)...)
	if !strings.HasPrefix(fields, packagedVersion+" ") || !strings.Contains(fields, " prometheus ") {
		t.Errorf("its fields are %s", fields)
	}
	// In an empty root this fails if the package requires anything.
	in(t, root, append(rpm, "--install", "--includedocs", file)...)
	wantFiles(t, root+"/usr", append(inEveryPackage, "share/licenses/gselab/copyright", "share/zsh/site-functions/_gselab")...)
	wantWorking(t, root)
	in(t, root, append(rpm, "--erase", "gselab")...)
	wantRemoved(t, root)
}

func TestPackagesSortAsTheirVersionsDo(t *testing.T) {
	ascending := [][2]string{
		{"nightly_7", "0~nightly.7"},
		{"v0.1.0-dev", "0.1.0~dev"},
		{"v0.1.0-dev+7a36e2f", "0.1.0~dev+7a36e2f"},
		{"v0.1.0-dev+7a36e2f-dirty", "0.1.0~dev+7a36e2f.dirty"},
		{"v1.2.0-rc-1", "1.2.0~rc.1"},
		{"v1.2.0-rc-1-2-gabc1234", "1.2.0~rc.1+2.gabc1234"},
		{"v1.2.0", "1.2.0"},
		{"v1.2.0-dirty", "1.2.0+0.dirty"},
		{"v1.2.0-3-gabc1234", "1.2.0+3.gabc1234"},
		{"v1.2.0-3-gabc1234-dirty", "1.2.0+3.gabc1234.dirty"},
		{"v1.2.0-10-g0123abc", "1.2.0+10.g0123abc"},
		{"v1.2.1", "1.2.1"},
	}
	for _, v := range ascending {
		if got := in(t, checkout, filepath.Join(".ci", "packaging", "version"), v[0]); got != v[1]+"\n" {
			t.Errorf("%s is spelt %q, want %s", v[0], got, v[1])
		}
	}
	for tool, asksIfBefore := range map[string]func(a, b string) []string{
		"dpkg": func(a, b string) []string { return []string{"--compare-versions", a, "lt", b} },
		"rpm": func(a, b string) []string {
			return []string{"--eval", "%{lua: assert(rpm.vercmp('" + a + "', '" + b + "') < 0)}"}
		},
	} {
		t.Run(tool, func(t *testing.T) {
			needProgram(t, tool)
			for i := range len(ascending) - 1 {
				a, b := ascending[i][1], ascending[i+1][1]
				// dpkg only warns of a version that is not valid.
				if output, err := exec.Command(tool, asksIfBefore(a, b)...).CombinedOutput(); err != nil || strings.TrimSpace(string(output)) != "" {
					t.Errorf("%s is not before %s: %v %s", a, b, err, output)
				}
			}
		})
	}
}

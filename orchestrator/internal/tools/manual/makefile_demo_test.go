package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

// The stand-ins of the tests of `make demo`. Go only says what it would build.
var forMakeDemo = map[string]string{
	"id":      `echo $ID`,
	"uname":   `echo $SYSTEM`,
	"docker":  `exit $DOCKER_STATUS`,
	"timeout": `shift; "$@"`,
	"gselab":  `echo "ran $*"; exit $STATUS`,
	"go":      `printf built; for word; do case $word in ./*) printf ' %s' "${word##*/}";; esac; done; echo`,
}

func TestTheDemoBuildsForContainersOnlyWhereTheyRun(t *testing.T) {
	const virtual = `built gselab\n.*ran run demo\n.*`
	const leftOut = virtual + `left out, because they need `
	const all = `built gselab gselab-containers switchd trafficd\n`
	for name, c := range map[string]struct {
		variable, there, want string
		builds                int
	}{
		"containers":       {builds: 2, want: virtual + `takes some minutes.*` + all + `.*ran run demo --engine auto\n$`},
		"macOS":            {builds: 1, variable: "SYSTEM=Darwin", want: leftOut + "Linux.*make build"},
		"no root":          {builds: 1, variable: "ID=1000", want: leftOut + "root"},
		"no socket":        {builds: 1, variable: "DOCKER_HOST=unix:///none", want: leftOut + "Docker, which is not at /none"},
		"no answer":        {builds: 1, variable: "DOCKER_STATUS=1", want: leftOut + "Docker, which does not answer"},
		"a distant Docker": {builds: 1, variable: "DOCKER_HOST=tcp://127.0.0.1:1", want: leftOut + "Docker on this machine"},
		"an old program":   {builds: 1, variable: "ID=1000", there: "switchd", want: `built gselab switchd\n.*ran run demo\n`},
		"a failed run":     {builds: 1, variable: "STATUS=1", want: virtual + "Error 1"},
	} {
		t.Run(name, func(t *testing.T) {
			bin := withStandIns(t, forMakeDemo)
			if c.there != "" {
				testkit.Must(t, os.WriteFile(filepath.Join(bin, c.there), nil, 0o777))
			}
			command := exec.Command("make", "-s", "-C", checkout(t), "BIN="+bin, "DOCKER_SOCKET="+bin+"/docker.sock", "demo")
			command.Env = append([]string{"PATH=" + bin + ":" + os.Getenv("PATH"), "ID=0", "SYSTEM=Linux"}, strings.Fields(c.variable)...)
			output, err := outputOf(command)
			if (err != nil) != (c.variable == "STATUS=1") || !regexp.MustCompile("(?s)"+c.want).MatchString(output) {
				t.Errorf("make ended with %v, and did not print %q:\n%s", err, c.want, output)
			}
			if builds := strings.Count(output, "built gselab"); builds != c.builds {
				t.Errorf("it built %d times, want %d:\n%s", builds, c.builds, output)
			}
		})
	}
}

func TestSudoMakeInstallBuildsWhatTheDemoLeftOut(t *testing.T) {
	bin := withStandIns(t, forMakeDemo)
	command := exec.Command("make", "-s", "-C", checkout(t), "BIN="+bin, "DESTDIR="+t.TempDir(), "install")
	command.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "SUDO_USER=me"}
	// It then fails, as the stand-in has written no program.
	if output, _ := outputOf(command); !strings.HasPrefix(output, "built gselab gselab-containers switchd trafficd\n") {
		t.Errorf("make printed:\n%s", output)
	}
}

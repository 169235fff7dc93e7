package manual

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

// The make of macOS, 3.81, ignores .SHELLFLAGS.
func TestAFailedTestFailsAnOldMake(t *testing.T) {
	_, err := exec.LookPath("make")
	testkit.Need(t, "make: apt-get install make", err)
	bin := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(bin, "go"), []byte("#!/bin/sh\necho \"go $1\"\n[ \"$1\" = run ] && cat\n"), 0o777))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	output, err := outputOf(exec.Command("make", "-C", checkout(t), ".SHELLFLAGS=-c", "test"))
	if err == nil || !strings.Contains(output, "go run\ngo test") {
		t.Errorf("make ended with %v:\n%s", err, output)
	}
}

// The stand-ins of TestUpAndDownUseSudoOnlyIfItHelps. Root has a lab if $STATUS is 3.
var forMakeUp = map[string]string{
	"id":     `echo $ID`,
	"uname":  `echo $SYSTEM`,
	"gselab": `echo "${AS:-user}: $*"; [ "$1" = deploy ] || [ -n "$AS" ] || exit $STATUS`,
	"sudo": `case $SUDO/$1 in
		absent/*) echo 'sudo: command not found' >&2; exit 127;;
		forbidden/-nv) echo 'Sorry, user me may not run sudo' >&2; exit 1;;
		free/-n) exit;;
		*/-n*) echo 'sudo: a password is required' >&2; exit 1;;
		free/*) ;;
		*/true) echo asked; [ $SUDO = password ] || exit 1;;
		esac
		AS=root "$@"`,
	"gselab-containers": "", "switchd": "", "trafficd": "",
}

// withStandIns returns a folder that has the scripts as programs, and a socket named docker.sock.
func withStandIns(t *testing.T, scripts map[string]string) string {
	_, err := exec.LookPath("make")
	testkit.Need(t, "make: apt-get install make", err)
	bin, err := os.MkdirTemp("/tmp", "make") // a test's own folder is too long for a socket's path
	testkit.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(bin) })
	for name, script := range scripts {
		testkit.Must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	socket, err := net.Listen("unix", bin+"/docker.sock")
	testkit.Must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return bin
}

func TestUpAndDownUseSudoOnlyIfItHelps(t *testing.T) {
	bin := withStandIns(t, forMakeUp)
	const deploy = ": deploy demo --engine auto --loop --pull\n"
	for line, want := range map[string]string{
		"up ID=0":                "user" + deploy,
		"up SUDO=free":           "root" + deploy,
		"up SUDO=password":       "asked\nroot" + deploy,
		"up SUDO=mistyped":       "asked\nuser" + deploy,
		"up SUDO=absent":         "user" + deploy,
		"up SUDO=forbidden":      "user" + deploy,
		"up SYSTEM=Darwin":       "user" + deploy,
		"up DOCKER_SOCKET=/none": "user" + deploy,
		"down STATUS=0":          "user: destroy demo\n",
		"down STATUS=3":          "root: destroy demo\n",
	} {
		arguments := []string{"-s", "-C", checkout(t), "-o", "build", "BIN=" + bin, "DOCKER_SOCKET=" + bin + "/docker.sock"}
		command := exec.Command("make", append(arguments, strings.Fields(line)...)...)
		command.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "ID=1000", "SYSTEM=Linux", "SUDO=password"}
		if output, err := outputOf(command); err != nil || output != want {
			t.Errorf("make %s ended with %v and %q, want %q", line, err, output, want)
		}
	}
}

package cli

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

// brokenFile fails every write.
type brokenFile syscall.Errno

func (f brokenFile) Write([]byte) (int, error) {
	return 0, &fs.PathError{Op: "write", Path: "/dev/stdout", Err: syscall.Errno(f)}
}

func TestAFullOutputFailsEveryCommandAndAClosedPipeNone(t *testing.T) {
	u := newUser(t)
	u.saves("tiny.yaml", tinyLab)
	u.saves("c.yaml", smallCampaign)
	for _, line := range []string{
		"run tiny.yaml -o out --force", "report out", "export ns3 out", "campaign c.yaml", "campaign c.yaml --dry-run", "validate tiny.yaml",
		"collective allreduce -e 1K -n 1", "labs", "schemes", "version", "--version", "--help", "help run", "completion bash", "init -",
		"export dissector", "export schema", "export grafana -o boards --force",
	} {
		u.app.Stdout = brokenFile(syscall.ENOSPC)
		u.types(line, statusFailed)
		if strings.Count(u.stderr.String(), "no space left") != 1 {
			t.Errorf("%s should name the full output once, and says %q", line, &u.stderr)
		}
		u.app.Stdout = brokenFile(syscall.EPIPE)
		u.types(line, statusDone)
		if strings.Contains(u.stderr.String(), "pipe") {
			t.Errorf("%s says %q", line, &u.stderr)
		}
	}
	u.opens("out")
	u.types("run tiny.yaml --set stop=1us", statusFailed)
	u.sees(&u.stderr, "had not ended")
}

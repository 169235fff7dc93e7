package orphan

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

// start notes a process as the writer of a log, which it is only if writes is set.
func start(t *testing.T, logFile string, writes bool) *exec.Cmd {
	log, err := os.Create(logFile)
	testkit.Must(t, err)
	defer log.Close()
	testkit.Must(t, Prepare(log))
	server := exec.CommandContext(t.Context(), "sleep", "600")
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if writes {
		server.Stdout = log
	}
	testkit.Must(t, server.Start())
	testkit.Must(t, Note(logFile, server.Process.Pid))
	return server
}

func TestEndKillsAServerAndSparesWhatHasTakenItsID(t *testing.T) {
	dir := t.TempDir()
	server, stranger := start(t, filepath.Join(dir, "alive.log"), true), start(t, filepath.Join(dir, "ended.log"), false)
	testkit.Must(t, End(dir))
	testkit.Must(t, stranger.Process.Signal(syscall.SIGTERM))
	for process, want := range map[*exec.Cmd]syscall.Signal{server: syscall.SIGKILL, stranger: syscall.SIGTERM} {
		if err := process.Wait(); process.ProcessState.Sys().(syscall.WaitStatus).Signal() != want {
			t.Errorf("ended with %v, want %v", err, want)
		}
	}
	testkit.Must(t, End(filepath.Join(dir, "absent")))
}

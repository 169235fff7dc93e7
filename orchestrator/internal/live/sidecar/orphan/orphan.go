// Package orphan ends the servers that outlived a parent which was killed. On Linux the kernel does so, but not on macOS.
//
// A server inherits a lock on its log. While that is held the server lives, so its noted ID cannot be another process's.
package orphan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// idSuffix follows the log's name in that of the file with the ID.
	idSuffix = ".pid"
	patience = 10 * time.Second
	poll     = 20 * time.Millisecond
)

// Prepare locks a log that is to be a server's output. The caller closes its own copy once the server has started.
func Prepare(log *os.File) error {
	return syscall.Flock(int(log.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// Note keeps the ID of the server that writes a log. The server leads a process group.
func Note(logFile string, pid int) error {
	return os.WriteFile(logFile+idSuffix, []byte(strconv.Itoa(pid)), 0o600)
}

// End kills the servers whose logs are in dir, and returns once they have gone.
func End(dir string) error {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		if log, noted := strings.CutSuffix(file.Name(), idSuffix); noted {
			err = errors.Join(err, end(filepath.Join(dir, log)))
		}
	}
	return err
}

func end(logFile string) error {
	text, err := os.ReadFile(logFile + idSuffix)
	if err != nil {
		return err
	}
	pid, _ := strconv.Atoi(string(text)) // zero if the parent was killed as it wrote
	if pid <= 1 || !locked(logFile) {
		return nil
	}
	_ = syscall.Kill(-pid, syscall.SIGKILL) // it may just have ended
	for began := time.Now(); locked(logFile); time.Sleep(poll) {
		if time.Since(began) > patience {
			return fmt.Errorf("the process %d, which writes %s, does not end", pid, logFile)
		}
	}
	return nil
}

func locked(logFile string) bool {
	log, err := os.Open(logFile)
	if err != nil {
		return false
	}
	defer log.Close()
	return errors.Is(Prepare(log), syscall.EWOULDBLOCK)
}

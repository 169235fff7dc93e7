package deploy

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"gselab/orchestrator/internal/live"
)

const (
	namesFile = "names.lock"
	// ownerPatience is how long a lab's process has to end before it is killed, and then to die.
	ownerPatience = 30 * time.Second
	ownerPoll     = 20 * time.Millisecond
)

// nameLock is the right to a name in a folder of labs. It is one byte of an empty file, which the kernel keeps locked for as long
// as the process lives, and for which it says who that is. So no process ID is ever stored, to be taken for a later process's.
//
// Closing the file drops all of a process's locks on it, so a process has one nameLock at a time.
type nameLock struct {
	file   *os.File
	offset int64
}

// openName makes the folder if need be.
func openName(folder, name string) (*nameLock, error) {
	if err := live.MakeFolder(folder); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(folder, namesFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(name))
	return &nameLock{file, int64(binary.BigEndian.Uint64(sum[:]) >> 2)}, nil
}

func (l *nameLock) control(command int) (syscall.Flock_t, error) {
	lock := syscall.Flock_t{Type: syscall.F_WRLCK, Start: l.offset, Len: 1}
	err := syscall.FcntlFlock(l.file.Fd(), command, &lock)
	return lock, err
}

// take reports false if another process has the name.
func (l *nameLock) take() (bool, error) {
	_, err := l.control(syscall.F_SETLK)
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		return false, nil
	}
	return err == nil, err
}

// holder returns the ID of the process that has the name. It is zero if none has, or one that this process cannot see.
func (l *nameLock) holder() int {
	lock, err := l.control(syscall.F_GETLK)
	if err != nil || lock.Type == syscall.F_UNLCK {
		return 0
	}
	return max(0, int(lock.Pid))
}

// takeOver ends the process that has the name, and takes it.
func (l *nameLock) takeOver(ctx context.Context) error {
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		l.signal(signal)
		l.signal(syscall.SIGCONT) // it may be suspended
		for began := time.Now(); time.Since(began) < ownerPatience; time.Sleep(ownerPoll) {
			if taken, err := l.take(); taken || err != nil {
				return err
			}
			if ctx.Err() != nil {
				return errors.New("interrupted")
			}
		}
	}
	return fmt.Errorf("the lab's process does not end; it holds %s open", l.file.Name())
}

func (l *nameLock) signal(signal os.Signal) {
	pid := l.holder()
	if pid == 0 {
		return
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	defer func() { _ = process.Release() }()
	// On Linux the handle stays with its process, so asking again leaves no moment in which the ID could be reused.
	if l.holder() == pid {
		_ = process.Signal(signal) // it may just have ended
	}
}

func (l *nameLock) close() error { return l.file.Close() }

// claimName keeps a name from this user's other labs, of either engine. One whose process has died keeps it until it is destroyed.
func claimName(folder, name string) (*nameLock, error) {
	lock, err := openName(folder, name)
	if err != nil {
		return nil, err
	}
	taken, err := lock.take()
	if _, absent := live.Find(folder, name); err == nil && (!taken || absent == nil) {
		err = live.NameInUse(name)
	}
	if err != nil {
		return nil, errors.Join(err, lock.close())
	}
	return lock, nil
}

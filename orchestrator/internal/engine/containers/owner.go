//go:build linux

package containers

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"gselab/orchestrator/internal/live"
)

const (
	dataDir = live.RootData
	// ownerPatience is how long a lab's process has to end before it is killed.
	ownerPatience = 30 * time.Second
	ownerPoll     = 50 * time.Millisecond
)

// ownerSocket is held by the process that owns a live lab. It is abstract, so
// it lasts exactly as long as the process, whatever becomes of any file.
func ownerSocket(lab string) string { return fmt.Sprintf("@gselab-%x", sha256.Sum256([]byte(lab))) }

// claimName keeps the name from every other container lab of the machine, whatever its folder.
func claimName(ctx context.Context, lab string) (io.Closer, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", ownerSocket(lab))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, live.NameInUse(lab)
	} else if err != nil {
		return nil, err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener, nil
}

// owner returns the ID of the process that owns a live lab, or zero.
func owner(ctx context.Context, lab string) (pid int) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", ownerSocket(lab))
	if err != nil {
		return 0
	}
	defer func() { _ = conn.Close() }()
	if raw, err := conn.(*net.UnixConn).SyscallConn(); err == nil {
		_ = raw.Control(func(socket uintptr) {
			peer, err := syscall.GetsockoptUcred(int(socket), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
			if err == nil && int(peer.Uid) == os.Geteuid() {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}

// stopOwner ends the process of a live lab, which removes what it can.
func stopOwner(ctx context.Context, lab string) {
	pid := owner(ctx, lab)
	if pid == 0 {
		return
	}
	// It may have ended just now, or be suspended.
	_, _ = syscall.Kill(pid, syscall.SIGTERM), syscall.Kill(pid, syscall.SIGCONT)
	for began := time.Now(); owner(ctx, lab) == pid; time.Sleep(ownerPoll) {
		if time.Since(began) > ownerPatience {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			return
		}
	}
}

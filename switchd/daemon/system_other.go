//go:build !linux

package daemon

import (
	"errors"

	"gselab/switchd/internal/control"
)

var errNotLinux = errors.New("a node needs Linux's packet sockets")

func openLinks(int, int) (control.Links, error) { return nil, errNotLinux }

func openKernel() (control.Kernel, error) { return nil, errNotLinux }

func openRealTime(int, bool) (control.RealTimeLinks, error) { return nil, errNotLinux }

func tuneScheduling() {}

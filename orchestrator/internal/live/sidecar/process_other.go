//go:build !linux

package sidecar

import "syscall"

// childAttributes keep the terminal's Ctrl-C from a child.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

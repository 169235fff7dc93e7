//go:build linux

package guest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"gselab/orchestrator/internal/engine"
)

const nobody = 65534

// command returns QEMU's. It is handed all that it needs as open files, so it needs no rights, and leaves nothing on a disk.
func (image *Image) command(c Config) (_ *exec.Cmd, err error) {
	// A busy machine would fail the kernel's check of its timer, and its self-tests only take time.
	boot := fmt.Sprintf("console=ttyS0 loglevel=1 panic=-1 no_timer_check cryptomgr.notests address=%v mtu=%d", c.Address, c.MTU)
	command := exec.Command(qemu, "-nodefaults", "-no-user-config", "-display", "none", "-no-reboot", "-accel", "tcg", "-m", "256",
		"-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny", "-serial", "stdio",
		"-kernel", "/dev/fd/3", "-initrd", "/dev/fd/4", "-append", boot,
		"-netdev", "tap,id=lab,fd=5", "-device", "virtio-net-pci,netdev=lab,romfile=,mac="+c.MAC.String())
	command.Dir, command.Env = "/", []string{}
	// In a group of its own it gets no Ctrl-C, which is for its owner to act on.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	if os.Geteuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	kernel, kernelErr := inMemory(image.kernel)
	initramfs, initramfsErr := inMemory(image.initramfs)
	tap, tapErr := openTap(c.Tap)
	command.ExtraFiles = []*os.File{kernel, initramfs, tap}
	if err := errors.Join(kernelErr, initramfsErr, tapErr); err != nil {
		closeAll(command.ExtraFiles)
		return nil, err
	}
	return command, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // nothing waits to be written, and a nil file is no matter
	}
}

func inMemory(content []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("guest", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("making a file in memory: %w", err)
	}
	file := os.NewFile(uintptr(fd), "guest")
	_, err = file.Write(content)
	return file, err
}

func openTap(name string) (*os.File, error) {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return nil, fmt.Errorf("%q cannot be the name of a tap: %w", name, err)
	}
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, engine.Missingf("cannot open /dev/net/tun (%v): load the module tun, and run as root", err)
	}
	request.SetUint16(unix.IFF_TAP | unix.IFF_NO_PI)
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the tap %s: %w", name, err), unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), name), nil
}

// supervise starts QEMU, and closes ended once it has. The kernel kills it when the thread that started it ends, so that one is kept.
func supervise(command *exec.Cmd, ended chan<- struct{}) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := command.Start()
		closeAll(command.ExtraFiles)
		started <- err
		if err == nil {
			_ = command.Wait() // its ProcessState says how
			close(ended)
		}
	}()
	return <-started
}

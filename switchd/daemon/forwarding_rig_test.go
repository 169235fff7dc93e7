//go:build linux

package daemon

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"gselab/switchd/internal/control"
	"gselab/switchd/internal/lockstep"
	"gselab/switchd/internal/packetio"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const rigPorts = 2

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// namespace is a thread with a network of its own, which its children share.
// The network has no name, so it goes with the thread, even after a crash.
type namespace chan func()

func newNamespace(tb testing.TB, core *unix.CPUSet) namespace {
	n := make(namespace)
	tb.Cleanup(func() { close(n) })
	go func() {
		runtime.LockOSThread()
		for job := range n {
			job()
		}
	}()
	err := n.do(func() error { return unix.Unshare(unix.CLONE_NEWNET) })
	if errors.Is(err, unix.EPERM) && os.Getenv("CI") == "" {
		tb.Skip("needs root, to make network namespaces: run it with sudo")
	}
	must(tb, err)
	must(tb, n.do(func() error {
		_ = os.WriteFile("/proc/sys/net/ipv6/conf/default/disable_ipv6", []byte("1"), 0) // the kernel may lack IPv6
		// Unless it is a batch thread too, the generator preempts the forwarder at each packet.
		return errors.Join(unix.SchedSetaffinity(0, core), scheduleAsBatch(0))
	}))
	return n
}

func (n namespace) do(job func() error) error {
	done := make(chan error)
	n <- func() { done <- job() }
	return <-done
}

// rig is two namespaces on one core, joined by veths.
type rig struct{ generator, forwarder namespace }

func newRig(tb testing.TB) *rig {
	var allowed, core unix.CPUSet
	must(tb, unix.SchedGetaffinity(0, &allowed))
	for cpu := 0; core.Count() == 0; cpu++ {
		if allowed.IsSet(cpu) {
			core.Set(cpu)
		}
	}
	r := &rig{newNamespace(tb, &core), newNamespace(tb, &core)}
	for port := range rigPorts {
		join(tb, r.generator, Interface(port), r.forwarder, Interface(port))
	}
	return r
}

// join makes a veth between two namespaces.
func join(tb testing.TB, near namespace, nearName string, far namespace, farName string) {
	var farFile *os.File
	must(tb, far.do(func() (err error) {
		farFile, err = os.Open("/proc/thread-self/ns/net")
		return err
	}))
	defer farFile.Close()
	veth := netlink.NewVeth(netlink.NewLinkAttrs())
	veth.Name, veth.PeerName, veth.PeerNamespace, veth.MTU = nearName, farName, netlink.NsFd(farFile.Fd()), 9500
	setUp := func(name string) error {
		return netlink.LinkSetUp(&netlink.Veth{LinkAttrs: netlink.LinkAttrs{Name: name}})
	}
	must(tb, near.do(func() error { return errors.Join(netlink.LinkAdd(veth), setUp(nearName)) }))
	must(tb, far.do(func() error { return setUp(farName) }))
	must(tb, near.do(func() error { return awaitRunning(nearName) }))
}

// awaitRunning is for the end of a veth that was set up first, which drops packets until the kernel has noted its carrier.
func awaitRunning(name string) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if link, err := netlink.LinkByName(name); err != nil || link.Attrs().OperState == netlink.OperUp {
			return err
		}
	}
	return errors.New(name + " has no carrier")
}

// forwarder is a process that is ready to forward.
type forwarder struct {
	*exec.Cmd
	// open gives the generator links that receive as the forwarder's do.
	open func() (links, error)
}

// links is what the generator needs of packetio.Links.
type links interface {
	lockstep.Outlet
	Receive(handle func(port int, packet []byte) error) error
	Close()
}

// measure returns the nanoseconds of CPU time that a new forwarder takes for a packet, once it is warm.
func (r *rig) measure(tb testing.TB, start func(testing.TB, *rig, *node.Spec) forwarder, l load, bursts int) float64 {
	spec, err := l.switchSpec()
	must(tb, err)
	f := start(tb, r, spec)
	defer stop(f.Cmd)
	var before int64
	must(tb, r.generator.do(func() error {
		links, err := f.open()
		if err != nil {
			return err
		}
		defer links.Close()
		g := newGenerator(l, links)
		if err := g.run(bursts / 10); err != nil {
			return err
		}
		before = processorTime(tb, f.Process.Pid)
		return g.run(bursts)
	}))
	return float64(processorTime(tb, f.Process.Pid)-before) / float64(bursts*batch)
}

// processorTime returns the nanoseconds that a process has run for.
func processorTime(tb testing.TB, pid int) int64 {
	var used unix.Timespec
	// This is the kernel's number for that clock.
	if err := unix.ClockGettime(int32(^pid<<3|2), &used); err != nil {
		tb.Error(err)
	}
	return used.Nano()
}

func (r *rig) spawn(tb testing.TB, program, role string, args ...string) (*exec.Cmd, io.Reader) {
	command := exec.Command(program, args...)
	command.Env, command.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := command.StdoutPipe()
	must(tb, err)
	must(tb, r.forwarder.do(command.Start))
	tb.Cleanup(func() { stop(command) })
	return command, output
}

// stop may be called twice. Its errors say only that the process was killed.
func stop(command *exec.Cmd) { _, _ = command.Process.Kill(), command.Wait() }

func startBare(tb testing.TB, r *rig, _ *node.Spec) forwarder {
	command, output := r.spawn(tb, os.Args[0], "bare")
	_, err := bufio.NewReader(output).ReadString('\n')
	must(tb, err)
	return forwarder{command, func() (links, error) { return openBare() }}
}

// startSwitchd loads a daemon as an orchestrator would, and keeps it in one endless step.
func startSwitchd(tb testing.TB, r *rig, spec *node.Spec) forwarder {
	dir, err := os.MkdirTemp("", "gselab") // a test's own folder is too long a path for a socket
	must(tb, err)
	tb.Cleanup(func() { must(tb, os.RemoveAll(dir)) })
	command, _ := r.spawn(tb, cmp.Or(*builtSwitchd, os.Args[0]), "switchd", dir)
	m, err := dial(tb.Context(), dir, patience)
	must(tb, err)
	m.interrupted = tb.Context().Err
	ask := func(request control.Request) error {
		var reply control.Reply
		if err := errors.Join(m.encoder.Encode(&request), m.decoder.Decode(&reply)); err != nil || reply.Failure == "" {
			return err
		}
		fmt.Fprintln(os.Stderr, "switchd:", reply.Failure)
		return errors.New(reply.Failure)
	}
	must(tb, ask(control.Request{Load: &control.Load{Version: control.Version, Spec: *spec, Peers: make([]string, rigPorts)}}))
	go func() {
		defer m.hangUp()
		for request := (control.Request{Advance: &control.Advance{To: 1000 * units.Second}}); ask(request) == nil; {
			request = control.Request{Resume: true}
		}
	}()
	return forwarder{command, func() (links, error) {
		l, err := packetio.Open(rigPorts, lockstep.Window(spec.Ports))
		for port := 0; port < rigPorts && err == nil; port++ {
			err = l.Attach(port)
		}
		return l, err
	}}
}

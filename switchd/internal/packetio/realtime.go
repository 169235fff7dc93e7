//go:build linux

package packetio

import (
	"errors"
	"fmt"
	"net"
	"time"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// RealTimeLinks are the ports of a node on the wall clock, as realtime.Links describes them.
// Their interfaces may come late, go away and be made anew.
type RealTimeLinks struct {
	ring   *ring
	sender *sender
	// names is indexed by port, of which the first so many have carriers.
	names  []string
	cabled int
	portOf map[int32]int
	// news is a netlink socket that hears of changes to interfaces, and alarm an eventfd.
	news, alarm int
	changed     bool
	polled      [3]unix.PollFd
}

// OpenRealTime opens so many ports, and with kernel also NICInterface as the next.
func OpenRealTime(ports int, kernel bool) (_ *RealTimeLinks, err error) {
	l := &RealTimeLinks{cabled: ports, news: -1, alarm: -1, changed: true}
	for port := range ports {
		l.names = append(l.names, Interface(port))
	}
	if kernel {
		l.names = append(l.names, NICInterface)
	}
	if err := l.open(); err != nil {
		l.Close()
		if errors.Is(err, unix.EPERM) {
			err = fmt.Errorf("%w; run it as root, or with the capability CAP_NET_RAW", err)
		}
		return nil, fmt.Errorf("opening the interfaces: %w", err)
	}
	return l, nil
}

func (l *RealTimeLinks) open() (err error) {
	// A Linux host's own traffic, or that of a management network, would only take room.
	if l.ring, err = openRing(RealTimeWindow(len(l.names)), ignoring("lo", KernelInterface)); err != nil {
		return err
	}
	if l.sender, err = newSender(len(l.names)); err != nil {
		return err
	}
	if l.alarm, err = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK); err != nil {
		return err
	}
	if l.news, err = unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_ROUTE); err != nil {
		return err
	}
	for i, fd := range []int{l.ring.socket, l.news, l.alarm} {
		l.polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	}
	return unix.Bind(l.news, &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: unix.RTMGRP_LINK})
}

// ignoring returns the opening of a filter that passes over those of the interfaces that exist.
func ignoring(names ...string) (filter []bpf.Instruction) {
	for _, name := range names {
		if link, err := net.InterfaceByName(name); err == nil {
			filter = append(filter, bpf.LoadExtension{Num: bpf.ExtInterfaceIndex},
				bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(link.Index), SkipFalse: 1}, bpf.RetConstant{Val: 0})
		}
	}
	return filter
}

// Carriers implements realtime.Links.
func (l *RealTimeLinks) Carriers(tell func(port int, up bool)) {
	if !l.changed {
		return
	}
	links, err := net.Interfaces()
	if err != nil {
		return // the next round tries again
	}
	l.changed, l.portOf = false, map[int32]int{}
	named := map[string]net.Interface{}
	for _, link := range links {
		named[link.Name] = link
	}
	for port, name := range l.names {
		link := named[name]
		l.portOf[int32(link.Index)], l.sender.addresses[port].Ifindex = port, int32(link.Index)
		if port < l.cabled {
			tell(port, link.Flags&net.FlagRunning != 0)
		}
	}
}

// Read implements realtime.Links.
func (l *RealTimeLinks) Read(take func(port int, packet []byte, came time.Time)) (overruns int64) {
	return l.ring.read(func(link int32, packet []byte, came time.Time) {
		if port, ours := l.portOf[link]; ours {
			take(port, packet, came)
		}
	})
}

// Send implements realtime.Links.
func (l *RealTimeLinks) Send(port int, packet []byte) { l.sender.Send(port, packet) }

// Flush implements realtime.Links.
func (l *RealTimeLinks) Flush(refused func(port int, tooLong bool)) {
	l.sender.flush(func(port int, why unix.Errno) { refused(port, why == unix.EMSGSIZE) })
}

// Wait implements realtime.Links.
func (l *RealTimeLinks) Wait(timeout time.Duration, forPackets bool) {
	polled := l.polled[:]
	if !forPackets {
		polled = polled[1:]
	}
	if !poll(polled, timeout) {
		return
	}
	var ignored [8]byte
	if l.polled[1].Revents != 0 {
		l.changed = true
		for err := error(nil); err == nil || errors.Is(err, unix.ENOBUFS); {
			_, err = unix.Read(l.news, ignored[:])
		}
	}
	if l.polled[2].Revents != 0 {
		_, _ = unix.Read(l.alarm, ignored[:])
	}
}

// poll reports whether a file is ready. It keeps the first part of a wait from Go's runtime, whose monitor would take
// the thread's processor away, and then wake every 20 µs for a while.
func poll(files []unix.PollFd, timeout time.Duration) bool {
	const unseen = 8 * time.Millisecond
	left := unix.NsecToTimespec(int64(min(max(0, timeout), unseen)))
	ready, _, errno := unix.RawSyscall6(unix.SYS_PPOLL,
		uintptr(unsafe.Pointer(&files[0])), uintptr(len(files)), uintptr(unsafe.Pointer(&left)), 0, 0, 0)
	if errno != 0 || ready > 0 || timeout <= unseen {
		return errno == 0 && ready > 0
	}
	left = unix.NsecToTimespec(int64(timeout - unseen))
	count, err := unix.Ppoll(files, &left, nil)
	return err == nil && count > 0
}

// Wake implements realtime.Links.
func (l *RealTimeLinks) Wake() { _, _ = unix.Write(l.alarm, []byte{1, 0, 0, 0, 0, 0, 0, 0}) }

// Close releases the sockets.
func (l *RealTimeLinks) Close() {
	if l.ring != nil {
		l.ring.close()
	}
	if l.sender != nil {
		_ = unix.Close(l.sender.socket)
	}
	_, _ = unix.Close(l.news), unix.Close(l.alarm)
}

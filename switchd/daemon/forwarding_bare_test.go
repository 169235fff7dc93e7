//go:build linux

package daemon

import (
	"errors"
	"fmt"
	"log"
	"net"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"gselab/switchd/internal/lockstep"
)

// bare is one packet socket for all ports, which reads or writes a batch in one call.
type bare struct {
	socket     int
	interfaces [rigPorts]int32
	in, out    messages
	queued     int
}

// messages are the kernel's struct mmsghdr, and what they point to.
type messages struct {
	headers [batch]struct {
		unix.Msghdr
		length uint32
	}
	addresses [batch]unix.RawSockaddrLinklayer
	vectors   [batch]unix.Iovec
}

// bareMain sends each packet out of the other port, from the buffer that it was read into, without a look at it.
func bareMain() {
	tuneScheduling()
	b, err := openBare()
	if err == nil {
		_, err = fmt.Println("ready")
	}
	for err == nil {
		if err = b.Receive(func(port int, packet []byte) error { b.Send(1-port, packet); return nil }); err == nil {
			err = b.Flush()
		}
	}
	log.Fatal(err)
}

func openBare() (b *bare, err error) {
	b = &bare{}
	for port := range rigPorts {
		link, err := net.InterfaceByName(Interface(port))
		if err != nil {
			return nil, err
		}
		b.interfaces[port] = int32(link.Index)
	}
	for i := range batch {
		for _, m := range []*messages{&b.in, &b.out} {
			m.headers[i].Msghdr = unix.Msghdr{
				Name: (*byte)(unsafe.Pointer(&m.addresses[i])), Namelen: unix.SizeofSockaddrLinklayer, Iov: &m.vectors[i], Iovlen: 1,
			}
		}
		b.in.vectors[i] = unix.Iovec{Base: &make([]byte, lockstep.MaxPacket)[0], Len: lockstep.MaxPacket}
	}
	if b.socket, err = unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.ETH_P_ALL<<8); err != nil {
		return nil, err
	}
	return b, errors.Join(
		unix.SetsockoptInt(b.socket, unix.SOL_PACKET, unix.PACKET_IGNORE_OUTGOING, 1),
		unix.SetsockoptInt(b.socket, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, 4<<20),
		unix.SetsockoptTimeval(b.socket, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Sec: 1}),
	)
}

// call does not tell the runtime, so that it costs what it would in C.
func (b *bare) call(trap uintptr, m *messages, from, to int, flags uintptr) (int, error) {
	count, _, errno := unix.RawSyscall6(trap, uintptr(b.socket), uintptr(unsafe.Pointer(&m.headers[from])), uintptr(to-from), flags, 0, 0)
	switch errno {
	case 0:
		return int(count), nil
	case unix.EINTR, unix.EAGAIN:
		return 0, nil
	}
	return 0, errno
}

func (b *bare) Receive(handle func(port int, packet []byte) error) error {
	count, err := b.call(unix.SYS_RECVMMSG, &b.in, 0, batch, unix.MSG_WAITFORONE)
	for i := 0; i < count && err == nil; i++ {
		err = handle(slices.Index(b.interfaces[:], b.in.addresses[i].Ifindex), unsafe.Slice(b.in.vectors[i].Base, b.in.headers[i].length))
	}
	return err
}

func (b *bare) Send(port int, packet []byte) {
	b.out.addresses[b.queued] = unix.RawSockaddrLinklayer{Family: unix.AF_PACKET, Ifindex: b.interfaces[port]}
	b.out.vectors[b.queued].Base = &packet[0]
	b.out.vectors[b.queued].SetLen(len(packet))
	b.queued++
}

func (b *bare) Flush() error {
	for next := 0; next < b.queued; {
		sent, err := b.call(unix.SYS_SENDMMSG, &b.out, next, b.queued, 0)
		if next += sent; err != nil {
			return err
		}
	}
	b.queued = 0
	return nil
}

func (b *bare) Close() { _ = unix.Close(b.socket) }

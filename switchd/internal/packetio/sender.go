//go:build linux

package packetio

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sender writes batches of packets. gopacket's handles write one packet a
// call, to one interface.
type sender struct {
	socket    int
	addresses []unix.RawSockaddrLinklayer

	ports    []int
	vectors  []unix.Iovec
	messages []message
}

// message is the kernel's struct mmsghdr.
type message struct {
	header unix.Msghdr
	_      uint32
}

func newSender(ports int) (*sender, error) {
	// Protocol zero receives nothing.
	socket, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	s := &sender{socket: socket}
	for range ports {
		s.addresses = append(s.addresses, unix.RawSockaddrLinklayer{Family: unix.AF_PACKET})
	}
	return s, nil
}

// Send queues a packet, which must not change until Flush returns.
func (s *sender) Send(port int, packet []byte) {
	vector := unix.Iovec{Base: &packet[0]}
	vector.SetLen(len(packet))
	s.ports, s.vectors = append(s.ports, port), append(s.vectors, vector)
}

// Flush writes the queued packets, in order.
func (s *sender) Flush() (err error) {
	s.flush(func(port int, why unix.Errno) {
		if err == nil {
			err = fmt.Errorf("the kernel dropped a packet on %s, whose link may be down: %w", Interface(port), why)
		}
	})
	return err
}

func (s *sender) flush(refused func(port int, why unix.Errno)) {
	ports, vectors := s.ports, s.vectors
	s.ports, s.vectors, s.messages = s.ports[:0], s.vectors[:0], s.messages[:0]
	for i, port := range ports {
		s.messages = append(s.messages, message{header: unix.Msghdr{
			Name: (*byte)(unsafe.Pointer(&s.addresses[port])), Namelen: unix.SizeofSockaddrLinklayer,
			Iov: &vectors[i], Iovlen: 1,
		}})
	}
	for next := 0; next < len(ports); {
		// A veth takes a packet at once, so Go's runtime need not know.
		sent, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, uintptr(s.socket),
			uintptr(unsafe.Pointer(&s.messages[next])), uintptr(len(ports)-next), 0, 0, 0)
		switch errno {
		case 0:
			next += int(sent)
		case unix.EINTR:
		default:
			refused(ports[next], errno)
			next++
		}
	}
}

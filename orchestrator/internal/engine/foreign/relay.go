//go:build linux

package foreign

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// longestRead holds the longest run of segments that Linux passes as one packet, and its headers.
	longestRead = 513 << 10
	// socketBuffer holds a burst that comes while the process waits for a core.
	socketBuffer = 8 << 20
	// rebindEvery is how often the relay looks for an interface that was deleted.
	rebindEvery = 250 * time.Millisecond
	// errorPause keeps a lasting error from taking a core.
	errorPause = time.Millisecond
)

// everyProtocol is ETH_P_ALL in network order.
var everyProtocol = binary.NativeEndian.Uint16([]byte{0, unix.ETH_P_ALL})

// untagged is a socket filter. The kernel takes a VLAN tag out before a socket sees the frame, which would then pass for an untagged one.
var untagged = []unix.SockFilter{
	{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: 1<<32 - 0x1000 + 48}, // SKF_AD_OFF + SKF_AD_VLAN_TAG_PRESENT
	{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, Jf: 1},
	{Code: unix.BPF_RET | unix.BPF_K, K: longestRead},
	{Code: unix.BPF_RET | unix.BPF_K},
}

// Socket has every frame that arrives on one interface. It changes nothing there that outlasts it.
type Socket struct {
	file *os.File
	name string
}

// Open returns a socket in the calling thread's network namespace. It is silent while the interface is down or missing.
func Open(name string) (*Socket, error) {
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening a packet socket for %s: %w", name, err)
	}
	s := &Socket{file: os.NewFile(uintptr(fd), name), name: name}
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, socketBuffer) // the default only loses more of a burst
	err = errors.Join(
		// Each frame then says what its sender's offloads have left undone, and the kernel does that as the frame is sent on.
		unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_VNET_HDR, 1),
		unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_IGNORE_OUTGOING, 1),
		unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(untagged)), Filter: &untagged[0]}),
	)
	if err == nil {
		err = s.bind(fd)
	}
	if err != nil && !errors.Is(err, unix.ENODEV) {
		return nil, errors.Join(fmt.Errorf("setting up a packet socket for %s, which needs Linux 4.20: %w", name, err), s.Close())
	}
	return s, nil
}

// bind does nothing while the socket has an interface. The kernel itself carries it through one's going down and up.
func (s *Socket) bind(fd int) error {
	address, err := unix.Getsockname(fd)
	if bound, is := address.(*unix.SockaddrLinklayer); err != nil || is && bound.Ifindex > 0 {
		return err
	}
	request, err := unix.NewIfreq(s.name)
	if err != nil {
		return err
	}
	if err := unix.IoctlIfreq(fd, unix.SIOCGIFINDEX, request); err != nil {
		return err
	}
	promiscuous := unix.PacketMreq{Ifindex: int32(request.Uint32()), Type: unix.PACKET_MR_PROMISC}
	if err := unix.SetsockoptPacketMreq(fd, unix.SOL_PACKET, unix.PACKET_ADD_MEMBERSHIP, &promiscuous); err != nil {
		return err
	}
	return unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: int(promiscuous.Ifindex)})
}

// Close releases the socket.
func (s *Socket) Close() error { return s.file.Close() }

// copyTo runs until s is closed. Like a cable, it loses what the other side cannot take.
func (s *Socket) copyTo(other *Socket) {
	buffer := make([]byte, longestRead)
	for {
		switch n, err := s.file.Read(buffer); {
		case err == nil:
			_, _ = other.file.Write(buffer[:n])
		case errors.Is(err, os.ErrClosed):
			return
		default:
			time.Sleep(errorPause)
		}
	}
}

// follow binds s to each new interface of its name, until done is closed.
func (s *Socket) follow(done <-chan struct{}) {
	raw, err := s.file.SyscallConn()
	for err == nil {
		select {
		case <-done:
			return
		case <-time.After(rebindEvery):
			err = raw.Control(func(fd uintptr) { _ = s.bind(int(fd)) })
		}
	}
}

// Relay passes frames both ways between two sockets, which it owns, until stop is called.
func Relay(outside, inside *Socket) (stop func()) {
	var group sync.WaitGroup
	done := make(chan struct{})
	group.Go(func() { outside.copyTo(inside) })
	group.Go(func() { inside.copyTo(outside) })
	group.Go(func() { outside.follow(done) })
	return func() {
		close(done)
		_, _ = outside.Close(), inside.Close()
		group.Wait()
	}
}

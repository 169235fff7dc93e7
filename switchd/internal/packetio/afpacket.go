//go:build linux && !libpcap

package packetio

import (
	"errors"
	"fmt"
	"net"

	"github.com/gopacket/gopacket/afpacket"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Links are the open ports of a node.
type Links struct {
	*sender
	capture *afpacket.TPacket
	portOf  map[int]int
	// read wraps round, as the kernel's counts do.
	read uint32
}

// Open returns links with room for window unread packets, and no port attached.
func Open(ports, window int) (l *Links, err error) {
	l = &Links{portOf: map[int]int{}}
	if l.capture, err = openCapture(window); err != nil {
		return nil, fmt.Errorf("opening a capture handle: %w", err)
	}
	if l.sender, err = newSender(ports); err != nil {
		l.capture.Close()
		return nil, fmt.Errorf("opening a packet socket: %w", err)
	}
	return l, nil
}

// Attach waits until a port's interface is up. The sockets are bound to no
// interface, so one that was made anew needs only its index noted.
func (l *Links) Attach(port int) error {
	index, err := awaitLink(port)
	if err == nil {
		l.portOf[index], l.addresses[port].Ifindex = port, int32(index)
	}
	return err
}

// Rewire has nothing to do, since the capture hears every interface from its first packet.
func (l *Links) Rewire() error { return nil }

func openCapture(window int) (*afpacket.TPacket, error) {
	incomingOnly, err := bpf.Assemble(append(ignoreKernel(),
		bpf.LoadExtension{Num: bpf.ExtType},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: unix.PACKET_OUTGOING, SkipTrue: 1},
		bpf.RetConstant{Val: slotSize},
		bpf.RetConstant{Val: 0},
	))
	if err != nil {
		return nil, err
	}
	// Version 3 holds packets back for a millisecond or more, which is several rounds.
	// The kernel takes a VLAN tag out of the frame, so it has to be put back.
	capture, err := afpacket.NewTPacket(afpacket.TPacketVersion2, afpacket.OptAddVLANHeader(true),
		afpacket.OptFrameSize(slotSize), afpacket.OptBlockSize(slotSize*slotsPerBlock),
		afpacket.OptNumBlocks(blocksFor(window)), afpacket.OptPollTimeout(receiveTimeout))
	if err != nil {
		return nil, err
	}
	if err := capture.SetBPF(incomingOnly); err != nil {
		capture.Close()
		return nil, err
	}
	// This saves cloning each packet sent for the filter to refuse. The handle has
	// the option only for a group, here of one. Older kernels rely on the filter.
	_ = capture.SetFanout(afpacket.FanoutCPU|unix.PACKET_FANOUT_FLAG_UNIQUEID|unix.PACKET_FANOUT_FLAG_IGNORE_OUTGOING, 0)
	return capture, nil
}

// Receive sleeps until there is a packet, for a tenth of a second at most, and
// hands over all that are waiting. Their bytes are valid during the call only.
func (l *Links) Receive(handle func(port int, packet []byte) error) error {
	for taken, count := uint32(0), uint32(1); taken < count; taken++ {
		packet, info, err := l.capture.ZeroCopyReadPacketData()
		if errors.Is(err, afpacket.ErrTimeout) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a packet: %w", err)
		}
		l.read++
		if port, ours := l.portOf[info.InterfaceIndex]; ours {
			if err := handle(port, packet); err != nil {
				return err
			}
		}
		if taken == 0 {
			waiting, err := l.waiting()
			if err != nil {
				return err
			}
			count += waiting
		}
	}
	return nil
}

// waiting returns the number of unread packets, since the handle has no read that does not block.
func (l *Links) waiting() (uint32, error) {
	stats, _, err := l.capture.SocketStats()
	if err != nil {
		return 0, fmt.Errorf("reading the capture's statistics: %w", err)
	}
	if stats.Drops() > 0 {
		return 0, fmt.Errorf("the kernel dropped %d packets for want of room in the receive ring", stats.Drops())
	}
	return uint32(max(0, int32(uint32(stats.Packets())-l.read))), nil
}

// Close releases the sockets.
func (l *Links) Close() {
	l.capture.Close()
	_ = unix.Close(l.socket)
}

// ignoreKernel returns the opening of a filter that keeps a Linux host's own
// traffic out of the links' ring, which has no room for it.
func ignoreKernel() []bpf.Instruction {
	if _, err := net.InterfaceByName(NICInterface); err != nil {
		return nil
	}
	return ignoring("lo", KernelInterface, NICInterface)
}

//go:build linux

package packetio

import (
	"encoding/binary"
	"errors"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// ring is a packet socket's receive ring, for all interfaces. gopacket's hides its socket,
// so a wait on it can neither be shorter than a millisecond nor be ended by anything but a packet.
type ring struct {
	socket int
	memory []byte
	slots  int
	next   int
}

func openRing(packets int, filter []bpf.Instruction) (_ *ring, err error) {
	program, err := bpf.Assemble(append(filter, bpf.RetConstant{Val: slotSize}))
	if err != nil {
		return nil, err
	}
	blocks := blocksFor(packets)
	r := &ring{slots: blocks * slotsPerBlock}
	// Protocol zero receives nothing until the ring is there.
	if r.socket, err = unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, 0); err != nil {
		return nil, err
	}
	layout := unix.TpacketReq{Block_size: slotSize * slotsPerBlock, Block_nr: uint32(blocks), Frame_size: slotSize, Frame_nr: uint32(r.slots)}
	attached := unix.SockFprog{Len: uint16(len(program)), Filter: (*unix.SockFilter)(unsafe.Pointer(&program[0]))}
	err = errors.Join(
		unix.SetsockoptInt(r.socket, unix.SOL_PACKET, unix.PACKET_VERSION, unix.TPACKET_V2),
		unix.SetsockoptInt(r.socket, unix.SOL_PACKET, unix.PACKET_IGNORE_OUTGOING, 1),
		unix.SetsockoptSockFprog(r.socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &attached),
		unix.SetsockoptTpacketReq(r.socket, unix.SOL_PACKET, unix.PACKET_RX_RING, &layout),
	)
	if err == nil {
		r.memory, err = unix.Mmap(r.socket, 0, r.slots*slotSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err == nil {
		everything := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_ALL))
		err = unix.Bind(r.socket, &unix.SockaddrLinklayer{Protocol: everything})
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// read hands over the packets that wait, but at most one ring of them, and returns how many found no room.
func (r *ring) read(take func(link int32, packet []byte, came time.Time)) (overruns int64) {
	losing := false
	for range r.slots {
		slot := r.memory[r.next*slotSize:][:slotSize]
		header := (*unix.Tpacket2Hdr)(unsafe.Pointer(&slot[0]))
		status := atomic.LoadUint32(&header.Status)
		if status&unix.TP_STATUS_USER == 0 {
			break
		}
		losing = losing || status&unix.TP_STATUS_LOSING != 0
		from := (*unix.RawSockaddrLinklayer)(unsafe.Pointer(&slot[unix.SizeofTpacket2Hdr]))
		take(from.Ifindex, packetIn(slot, header), time.Unix(int64(header.Sec), int64(header.Nsec)))
		atomic.StoreUint32(&header.Status, unix.TP_STATUS_KERNEL)
		r.next = (r.next + 1) % r.slots
	}
	if losing {
		if stats, err := unix.GetsockoptTpacketStats(r.socket, unix.SOL_PACKET, unix.PACKET_STATISTICS); err == nil {
			return int64(stats.Drops)
		}
	}
	return 0
}

// packetIn puts back a VLAN tag that the kernel has taken out, into the gap before the packet. It returns nil for one that was cut short.
func packetIn(slot []byte, header *unix.Tpacket2Hdr) []byte {
	const addresses, tag = 12, 4
	if header.Snaplen < header.Len {
		return nil
	}
	start, end := int(header.Mac), int(header.Mac)+int(header.Snaplen)
	if header.Status&unix.TP_STATUS_VLAN_VALID == 0 {
		return slot[start:end]
	}
	packet := slot[start-tag : end]
	copy(packet, packet[tag:][:addresses])
	binary.BigEndian.PutUint16(packet[addresses:], header.Vlan_tpid)
	binary.BigEndian.PutUint16(packet[addresses+2:], header.Vlan_tci)
	return packet
}

func (r *ring) close() {
	if r.memory != nil {
		_ = unix.Munmap(r.memory)
	}
	_ = unix.Close(r.socket)
}

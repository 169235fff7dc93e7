// Package packetio connects a daemon to its links. One gopacket capture handle
// reads them all, and one sendmmsg call writes to them all, so a round costs a
// few system calls however many ports there are. With the build tag libpcap,
// each port has a handle of libpcap instead.
package packetio

import (
	"fmt"
	"net"
	"time"
)

const (
	// slotSize holds the largest packet and the kernel's header. slotsPerBlock
	// of them make whole pages, and nearly fill a 256 KiB allocation.
	slotSize      = 4608
	slotsPerBlock = 56
	blockMemory   = 256 << 10

	receiveTimeout = 100 * time.Millisecond
	linkTimeout    = 5 * time.Second
	linkPoll       = 20 * time.Millisecond
)

// A Linux host has a veth pair within its own network namespace.
const (
	// KernelInterface is the end that has the host's address.
	KernelInterface = "eth0"
	// NICInterface is the daemon's end.
	NICInterface = "nic0"
)

// Interface returns the name of a port's network interface.
func Interface(port int) string { return fmt.Sprintf("eth%d", port+1) }

// Memory returns the bytes that a receive ring of this many packets takes.
func Memory(packets int) int { return blocksFor(packets) * blockMemory }

// RealTimeWindow returns how many packets can wait for a node on the wall clock. A port's share holds TCP's largest window.
func RealTimeWindow(ports int) int { return 1024 * min(max(ports, 2), 8) }

func blocksFor(packets int) int { return packets/slotsPerBlock + 1 }

// awaitLink waits until a port's interface has a carrier, and returns its index.
func awaitLink(port int) (index int, err error) {
	for deadline := time.Now().Add(linkTimeout); time.Now().Before(deadline); time.Sleep(linkPoll) {
		if link, err := net.InterfaceByName(Interface(port)); err == nil && link.Flags&net.FlagRunning != 0 {
			return link.Index, nil
		}
	}
	return 0, fmt.Errorf("interface %s did not come up in %v", Interface(port), linkTimeout)
}

//go:build linux

package packetio

import (
	"fmt"

	"github.com/gopacket/gopacket/afpacket"
)

const kernelSlots = 1024

// Kernel is the daemon's end of a Linux host's interface.
type Kernel struct {
	handle *afpacket.TPacket
	lost   uint32
}

// OpenKernel opens NICInterface.
func OpenKernel() (*Kernel, error) {
	handle, err := afpacket.NewTPacket(afpacket.TPacketVersion2, afpacket.OptInterface(NICInterface), afpacket.OptAddVLANHeader(true),
		afpacket.OptFrameSize(slotSize), afpacket.OptBlockSize(slotSize*slotsPerBlock),
		afpacket.OptNumBlocks(blocksFor(kernelSlots)), afpacket.OptPollTimeout(0))
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", NICInterface, err)
	}
	return &Kernel{handle: handle}, nil
}

// Read hands over the frames that wait, each valid during the call only, and
// returns how many found no room since the last call. It does not block.
func (k *Kernel) Read(take func(frame []byte)) (lost int64) {
	for range kernelSlots {
		frame, _, err := k.handle.ZeroCopyReadPacketData()
		if err != nil { // none is left, or the host's user has taken the interface down
			break
		}
		take(frame)
	}
	if stats, _, err := k.handle.SocketStats(); err == nil {
		lost, k.lost = int64(uint32(stats.Drops())-k.lost), uint32(stats.Drops())
	}
	return lost
}

// Write gives the network stack a frame. If the host's user has taken the
// interface down or made its MTU smaller, the kernel counts the loss there.
func (k *Kernel) Write(frame []byte) { _ = k.handle.WritePacketData(frame) }

// Close releases the socket.
func (k *Kernel) Close() { k.handle.Close() }

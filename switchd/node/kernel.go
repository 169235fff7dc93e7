package node

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// kernel is the way between a Linux host's network stack and its NIC, which
// knows it as the port after its last.
type kernel struct {
	sent   frame.Queue
	latest units.Time
	// received points into bytes, whose memory is used again.
	received [][]byte
	bytes    []byte
	// originated is not the NIC's to count, as some frames never reach it.
	originated int64
}

// FromKernel takes an Ethernet frame, without its FCS, that a Linux host's
// network stack has sent. The NIC gets it in its turn, and no sooner than at,
// which the node must not have passed.
func (n *Node) FromKernel(at units.Time, b []byte) {
	n.kernel.originated++
	if len(b) > n.spec.LongestFrame() {
		n.drops[device.DropOversize]++
		return
	}
	f := n.pool.Wrap(b)
	if f == nil {
		n.drops[device.DropNoRoute]++
		return
	}
	if f.Src != n.spec.ID || f.Dst == n.spec.ID {
		n.drops[device.DropNoRoute]++
		n.pool.Free(f)
		return
	}
	n.kernel.latest = max(n.kernel.latest, at)
	f.At = n.kernel.latest
	n.kernel.sent.Push(f)
	n.awaitKernel()
}

// KernelOverran counts frames of the network stack that were lost before they could be read.
func (n *Node) KernelOverran(frames int64) {
	n.kernel.originated += frames
	n.drops[device.DropBufferFull] += frames
}

// ToKernel returns the frames that the NIC has received for the network stack since the last call.
func (n *Node) ToKernel() (frames [][]byte) {
	frames, n.kernel.received, n.kernel.bytes = n.kernel.received, nil, nil
	return frames
}

// LendToKernel is ToKernel with frames that are valid only until the node runs again.
func (n *Node) LendToKernel() (frames [][]byte) {
	frames, n.kernel.received, n.kernel.bytes = n.kernel.received, n.kernel.received[:0], n.kernel.bytes[:0]
	return frames
}

func (n *Node) awaitKernel() {
	next := units.Never
	if f := n.kernel.sent.Head(); f != nil {
		next = f.At
	}
	n.agenda.Set(firstArrival+len(n.cables), next)
}

func (n *Node) receiveFromKernel() {
	f := n.kernel.sent.Pop()
	n.awaitKernel()
	if n.now < n.thawAt {
		n.drops[device.DropFrozen]++
		n.pool.Free(f)
		return
	}
	n.device.Receive(n.now, len(n.cables), f)
}

func (n *Node) sendToKernel(f *frame.Frame) {
	k, start := &n.kernel, len(n.kernel.bytes)
	k.bytes = n.pool.Encode(k.bytes, f)
	k.received = append(k.received, slices.Clip(k.bytes[start:]))
	n.pool.Free(f)
}

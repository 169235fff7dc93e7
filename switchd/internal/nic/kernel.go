package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// kernelQueue is the most bytes of the host's own network stack that wait at a port.
const kernelQueue = 4 * units.MiB

// kernel takes the frames of a Linux host's network stack.
type kernel struct{ *Host }

// send queues a frame, as the stack cannot be held back.
func (k kernel) send(now units.Time, f *frame.Frame) {
	if int(f.Dst) >= len(k.Directory.Hosts) {
		k.Drop(f, nil, device.DropNoRoute)
		return
	}
	switch out := k.PortTo(now, f.Dst, f.SrcPort); {
	case !out.Up:
		k.Drop(f, out, device.DropLinkDown)
	case out.Queued(f.Priority)+units.Bytes(f.Size) > kernelQueue:
		k.Drop(f, out, device.DropBufferFull)
	default:
		out.Send(now, f)
	}
}

package memory

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
	"gselab/traffic"
)

const (
	// perFrame is a frame's 64 bytes, and its share of the garbage that a larger heap collects later.
	perFrame = 80
	// perBody is for a transport whose packets carry their headers, and perExtension for telemetry.
	perBody, perExtension = 200, 480
)

// frameMemory returns what one of a scheme's data packets takes.
func frameMemory(settings *device.Settings) units.Bytes {
	scheme, bytes := mechanism.Resolve(settings), units.Bytes(perFrame)
	if scheme.TransportBytes > 0 {
		bytes += perBody
	}
	if scheme.ExtensionBytes > 0 {
		bytes += perExtension
	}
	return bytes
}

// A Load is what decides how many frames a fabric can come to hold.
type Load struct {
	Nodes []*device.Config
	Flows []traffic.Flow
	Stop  units.Time
}

// Queued returns the memory for the frames of a run with these settings, at the worst congestion. That is the
// least of what the switches and links can hold, what the hosts can send until the stop, and what the flows offer.
func (l Load) Queued(settings *device.Settings) units.Bytes {
	var packets, bytes float64
	payload := settings.NIC.Payload
	for i := range l.Flows {
		size := l.Flows[i].Size
		packets += float64(max(1, (size+payload-1)/payload))
		bytes += float64(size)
	}
	if packets == 0 {
		return 0
	}
	var room, sendable float64
	for _, node := range l.Nodes {
		if node.Role == device.Switch {
			room += float64(cmp.Or(node.OwnBuffer, settings.Switch.Buffer))
		}
		for _, port := range node.Ports {
			bytesPerSecond := float64(port.Rate) / 8
			room += bytesPerSecond * port.Delay.Seconds()
			if node.Role == device.Host {
				sendable += bytesPerSecond * l.Stop.Seconds()
			}
		}
	}
	meanFrame := bytes/packets + frame.MinSize
	return units.Bytes(min(room/meanFrame, sendable/meanFrame, packets, mostFrames)) * frameMemory(settings)
}

// mostFrames is beyond any machine, and keeps the product from overflowing.
const mostFrames = 1e12

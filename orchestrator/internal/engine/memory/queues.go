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
	// Programs has those that some of the flows belong to.
	Programs []*traffic.Program
	Stop     units.Time
}

// Queued returns the memory for the frames of a run with these settings, at the worst congestion. That is the
// least of what the switches and links can hold, what the hosts can send until the stop, and what the flows offer.
func (l Load) Queued(settings *device.Settings) units.Bytes {
	packets, bytes := l.offered(settings.NIC.Payload)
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

// offered returns what can be on the fabric at once. Of a program that is one step, or as much as its receivers clear.
func (l Load) offered(payload units.Bytes) (packets, bytes float64) {
	type amount struct{ packets, bytes float64 }
	ofPrograms := map[int]amount{}
	for i := range l.Flows {
		f := &l.Flows[i]
		own := amount{float64(f.Messages()) * float64(max(1, (f.Size+payload-1)/payload)), float64(f.Messages()) * float64(f.Size)}
		switch {
		case f.InServer:
		case f.OfProgram:
			ofPrograms[f.Group] = amount{ofPrograms[f.Group].packets + own.packets, ofPrograms[f.Group].bytes + own.bytes}
		default:
			packets, bytes = packets+own.packets, bytes+own.bytes
		}
	}
	for _, p := range l.Programs {
		all, share := ofPrograms[p.Group], 1/float64(p.Steps)
		if window := p.Demand().Window; window > 0 {
			share = min(share, float64(window)/all.bytes)
		}
		packets, bytes = packets+share*all.packets, bytes+share*all.bytes
	}
	return packets, bytes
}

// mostFrames is beyond any machine, and keeps the product from overflowing.
const mostFrames = 1e12

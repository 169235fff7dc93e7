package node

import (
	"fmt"
	"maps"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// DropNth destroys the Fault.Nth frame of the type Fault.Frame that a port
// starts to send. The count starts at Fault.At, and again if the node restarts.
const DropNth FaultKind = "drop-nth"

var frameTypes = map[string]func(*frame.Frame) bool{
	"any":            func(*frame.Frame) bool { return true },
	"data":           isData,
	"last-data":      func(f *frame.Frame) bool { return isData(f) && f.EndsMessage() },
	"ack":            func(f *frame.Frame) bool { return isReply(f) && f.Syndrome() <= frame.SyndromeAck },
	"nak":            func(f *frame.Frame) bool { return isReply(f) && f.Syndrome() > frame.SyndromeAck },
	"cnp":            func(f *frame.Frame) bool { return f.Kind == frame.RoCE && f.Opcode == frame.OpCNP },
	"pause":          func(f *frame.Frame) bool { return isPause(f) && f.Arg > 0 },
	"xon":            func(f *frame.Frame) bool { return isPause(f) && f.Arg == 0 },
	"request":        ofKind(frame.Request),
	"grant":          ofKind(frame.Grant),
	"route":          ofKind(frame.Routes),
	"route-ack":      ofKind(frame.RoutesAck),
	"marker":         ofKind(frame.Marker),
	"marker-request": ofKind(frame.MarkerRequest),
	"notice":         ofKind(frame.Notice),
	"feedback":       ofKind(frame.Feedback),
	"probe":          ofKind(frame.Probe),
	"fec-choice":     ofKind(frame.FECChoice),
	"management":     ofKind(frame.Management),
	"lldp":           ofKind(frame.LLDP),
	"credit":         ofKind(frame.Credit),
	"port-status":    ofKind(frame.PortStatus),
	"link-ack":       ofKind(frame.LinkAck),
	"path":           ofKind(frame.Path),
	"circuit":        ofKind(frame.Circuit),
	"schedule":       ofKind(frame.Schedule),
}

// FrameTypes lists the values of Fault.Frame.
func FrameTypes() []string { return slices.Sorted(maps.Keys(frameTypes)) }

func isPause(f *frame.Frame) bool { return f.Kind == frame.PFC || f.Kind == frame.Pause }

func isData(f *frame.Frame) bool { return f.IsData() && !f.IsProbe() }

func isReply(f *frame.Frame) bool { return f.Kind == frame.RoCE && f.Opcode == frame.OpAck }

func ofKind(kind frame.Kind) func(*frame.Frame) bool {
	return func(f *frame.Frame) bool { return f.Kind == kind }
}

func installDropNth(n *Node, fault Fault) error {
	matches, known := frameTypes[fault.Frame]
	if !known {
		return fmt.Errorf("unknown type of frame %q", fault.Frame)
	}
	own := len(n.sightings)
	n.sightings = append(n.sightings, 0)
	n.addHazard(fault, device.DropNth, func(_ units.Time, f *frame.Frame) bool {
		if !matches(f) {
			return false
		}
		n.sightings[own]++
		return n.sightings[own] == fault.Nth
	})
	return nil
}

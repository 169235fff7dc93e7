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

// frameTypes are those that are not one whole kind. Every other is the name of a kind.
var frameTypes = map[string]func(*frame.Frame) bool{
	"any":       func(*frame.Frame) bool { return true },
	"data":      isData,
	"last-data": func(f *frame.Frame) bool { return isData(f) && f.EndsMessage() },
	"ack":       func(f *frame.Frame) bool { return replyOf(f) == frame.Ack },
	"nak":       func(f *frame.Frame) bool { return replyOf(f) == frame.Nak },
	"cnp":       func(f *frame.Frame) bool { return f.IsRoCE() && f.Opcode == frame.OpCNP },
	"pause":     func(f *frame.Frame) bool { return isPause(f) && f.Arg > 0 },
	"xon":       func(f *frame.Frame) bool { return isPause(f) && f.Arg == 0 },
}

// unnamedKinds are not types of frame themselves: frameTypes has their parts, or only "any" takes them.
var unnamedKinds = []frame.Kind{frame.RoCE, frame.Opaque, frame.PFC, frame.Pause, frame.Mirror}

// FrameTypes lists the values of Fault.Frame, among them the name of each kind that frame.NewKind has added.
func FrameTypes() []string {
	names := slices.Collect(maps.Keys(frameTypes))
	for _, kind := range frame.Kinds() {
		if !slices.Contains(unnamedKinds, kind) {
			names = append(names, kind.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isOfType reports whether f is of one of FrameTypes. A new kind with a name such as "ack" joins that type.
func isOfType(f *frame.Frame, name string) bool {
	matches := frameTypes[name]
	return f.Kind.Name() == name || matches != nil && matches(f)
}

func isPause(f *frame.Frame) bool { return f.Kind == frame.PFC || f.Kind == frame.Pause }

func isData(f *frame.Frame) bool { return f.IsData() && !f.IsProbe() }

func replyOf(f *frame.Frame) frame.Reply {
	switch {
	case !f.IsRoCE() || f.Opcode != frame.OpAck:
		return f.Kind.Reply()
	case f.Syndrome() <= frame.SyndromeAck:
		return frame.Ack
	}
	return frame.Nak
}

func installDropNth(n *Node, fault Fault) error {
	if !slices.Contains(FrameTypes(), fault.Frame) {
		return fmt.Errorf("unknown type of frame %q", fault.Frame)
	}
	// A trimmed packet has lost its data already.
	wholeOnly := fault.Frame == "data" || fault.Frame == "last-data"
	own := len(n.sightings)
	n.sightings = append(n.sightings, 0)
	n.addHazard(fault, device.DropNth, func(_ units.Time, f *frame.Frame) bool {
		if !isOfType(f, fault.Frame) || wholeOnly && n.pool.IsTrimmed(f) {
			return false
		}
		n.sightings[own]++
		return n.sightings[own] == fault.Nth
	})
	return nil
}

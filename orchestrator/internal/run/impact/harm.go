package impact

import (
	"fmt"
	"math"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// An effect is what a fault does to the frames that a port sends.
type effect int

const (
	// cuts takes the link out of the routes.
	cuts effect = iota
	// loses destroys frames, and the routes still use the link.
	loses
	// stops holds some priorities back.
	stops
	slows
	delays
	// crowds takes memory from the switch that receives them.
	crowds
)

// A harm is an effect on one port, from when a fault begins until the fabric has got over its end.
type harm struct {
	span
	port   engine.End
	effect effect
	fault  *node.Fault
	// at is the node that the fault was given to.
	at int
	// chance is that of losing a frame, and priorities the mask of those that are stopped.
	chance     float64
	priorities uint8
}

// findHarms translates the faults that the nodes meet.
func (w *Watch) findHarms() (harms []harm) {
	for id := range w.Nodes {
		for i := range w.Nodes[id].Faults {
			harms = append(harms, w.harmsOf(id, &w.Nodes[id].Faults[i])...)
		}
	}
	return harms
}

func (w *Watch) harmsOf(id int, f *node.Fault) (harms []harm) {
	aftermath := w.carrierTime() + max(w.probeTime(id), longestResyncWait) + w.steady() + f.Delay + f.Jitter
	base := harm{span: span{f.At, min(f.Until, units.Never-aftermath) + aftermath}, fault: f, at: id}
	out := engine.End{Node: id, Port: f.Port}
	switch f.Kind {
	case node.LinkDown:
		if f.Way == node.Outbound {
			return w.silenced(base, out)
		}
		return w.noticed(base, out, w.carrierTime())
	case node.BlackHole:
		return w.silenced(base, out)
	case node.Flap:
		return []harm{base.losing(out, 1)}
	case node.Loss:
		return []harm{base.losing(out, float64(f.Rate))}
	case node.DropNth:
		return []harm{base.losing(out, 0)}
	case node.Corruption:
		return []harm{base.losing(w.facing(out), float64(f.Rate))}
	case node.BitErrors:
		if w.was[id].drops[device.DropBitErrors] == 0 { // FEC has corrected them all
			return nil
		}
		return []harm{base.losing(w.facing(out), 1-math.Pow(1-f.BER, 8*float64(w.packet())))}
	case node.SlowLink:
		return []harm{base.on(out, slows)}
	case node.Delay:
		return []harm{base.on(w.facing(out), delays)}
	}
	for port := range w.Nodes[id].Ports {
		harms = append(harms, w.harmsOfNode(base, w.facing(engine.End{Node: id, Port: port}))...)
	}
	return harms
}

// harmsOfNode returns what a fault of a whole node does to a port that leads to it. The neighbours of a node that is down
// have faults of their own.
func (w *Watch) harmsOfNode(h harm, in engine.End) []harm {
	switch h.fault.Kind {
	case node.NodeFreeze:
		return w.silenced(h, in)
	case node.SlowReceiver:
		return []harm{h.on(in, slows)}
	case node.BufferShrink:
		return []harm{h.on(in, crowds)}
	case node.PauseStorm:
		if switchd.Watchdog(w.settings) == "forward" {
			h.to = min(h.to, h.from+w.watchdogTime()+w.steady())
		}
		h.priorities = w.sharing(h.fault.Priorities)
		return []harm{h.on(in, stops)}
	}
	return nil
}

func (h harm) on(port engine.End, e effect) harm {
	h.port, h.effect = port, e
	return h
}

func (h harm) losing(port engine.End, chance float64) harm {
	h.chance = chance
	return h.on(port, loses)
}

// noticed returns the harms of a link that loses everything until the routes avoid it.
func (w *Watch) noticed(h harm, port engine.End, after units.Time) []harm {
	unnoticed := h.losing(port, 1)
	unnoticed.to = min(h.to, h.from+after+w.steady())
	return []harm{unnoticed, h.on(port, cuts), h.on(w.facing(port), cuts)}
}

// silenced returns those of one that keeps its carrier. Keep-alives find it if both ends have other links to turn to.
func (w *Watch) silenced(h harm, port engine.End) []harm {
	chooses := func(id int) bool { return w.Nodes[id].Role == device.Switch || len(w.Nodes[id].Ports) > 1 }
	peer := w.facing(port).Node
	if probing := w.probeTime(port.Node); probing > 0 && chooses(port.Node) && chooses(peer) {
		return w.noticed(h, port, probing+w.probeTime(peer))
	}
	return []harm{h.losing(port, 1)}
}

// sharing returns the priorities that flow control stops along with those in a mask, before any watchdog acts.
func (f *fabric) sharing(priorities uint8) uint8 {
	stopped, known := f.stopped[priorities]
	if !known {
		s := *f.settings
		s.PFC.Watchdog = "off"
		stopped = switchd.Stopped(&s, priorities)
		f.stopped[priorities] = stopped
	}
	return stopped
}

// describe says how a harm keeps flows from completing.
func (w *Watch) describe(h *harm) string {
	at, from, to := w.Nodes[h.at].Name, w.Nodes[h.port.Node].Name, w.Nodes[w.facing(h.port).Node].Name
	switch {
	case h.effect == stops:
		return at + " keeps its switch paused"
	case h.effect == crowds:
		return at + " has lost buffer, and drops frames"
	case h.fault.Kind == node.NodeFreeze:
		return at + " is frozen"
	case h.fault.Kind == node.SlowReceiver:
		return at + " takes data in slowly"
	case h.effect == slows, h.effect == delays:
		return fmt.Sprintf("%s between %s and %s holds frames up", h.fault.Kind, from, to)
	}
	return fmt.Sprintf("%s between %s and %s destroys frames", h.fault.Kind, from, to)
}

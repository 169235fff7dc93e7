package impact

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// longestWait returns a time that no chain of timers outlasts without a packet
// being sent: twice all of them together.
func (w *Watch) longestWait() units.Time {
	s := w.settings
	var compute, pause, pace units.Time
	for i := range w.Flows {
		compute = max(compute, w.Flows[i].After.Delay, w.Flows[i].Also.Delay)
	}
	const quantumBytes, referenceRate = 64, 100 * units.Gbps
	packet := s.NIC.Payload + packetOverhead
	for id := range w.Nodes {
		for i, port := range w.Nodes[id].Ports {
			rate := port.Rate
			if left := units.Rate(min(w.rate(uint32(id), i, w.lastEdge()), w.intake(port.Peer, w.lastEdge()))); left > 0 {
				rate = left
			}
			pause = max(pause, rate.TimeFor(units.Bytes(s.PFC.Quanta)*quantumBytes+packet))
			if s.DCQCN.MinRate > 0 {
				pace = max(pace, units.Time(float64(s.DCQCN.MinRate.TimeFor(packet))*float64(referenceRate)/float64(port.Rate)))
			}
		}
	}
	return 2 * (w.longestTimer() + compute + pause + pace + w.steady() + w.addedDelay())
}

// noteActivity looks at all that is, or may lead to, progress. Pauses, probes and requests repeat without end.
func (w *Watch) noteActivity(nodes []node.Status) {
	var activity int64
	for id := range nodes {
		c := &nodes[id].Counters
		activity += int64(c.NIC.GoodputBytes+c.NIC.DiscardedBytes) + c.NIC.AckTimeouts + c.NIC.RetransmittedPackets +
			c.NIC.MessagesCompleted + c.NIC.MessagesFailed + c.NIC.ReadRequests + c.RouteUpdates + c.SilentFailures
		for port := range c.Ports {
			activity += c.Ports[port].TxDataPackets
		}
	}
	if activity != w.activity {
		w.activity, w.movedAt = activity, w.now
	}
}

// notePauses finds, once the run is stuck, the ports that were paused or without credit for a whole step.
func (w *Watch) notePauses(step span, after []node.Status) {
	stuck := w.Stuck()
	if stuck {
		w.paused = map[engine.End]bool{}
	}
	for id := range after {
		was := w.was[id].paused
		for port := range after[id].Ports {
			is := after[id].Ports[port].PausedTime
			if stuck && is-was[port] >= step.length() {
				w.paused[engine.End{Node: id, Port: port}] = true
			}
			was[port] = is
		}
	}
}

// Stuck reports whether nothing can happen any more.
func (w *Watch) Stuck() bool {
	return w.now-max(w.movedAt, w.plannedUntil) > w.patience && !w.leftToChance()
}

// Diagnose says why a run is stuck.
func (w *Watch) Diagnose(r *results.Record) {
	var held []engine.End
	for _, link := range w.Links {
		for _, end := range [...]engine.End{link.A, link.B} {
			if w.paused[end] {
				held = append(held, end)
				r.Pauses = append(r.Pauses, w.pause(r, end, link.Name))
			}
		}
	}
	quiet := fmt.Sprintf("no data has moved for %.1f ms", (w.now-w.movedAt).Seconds()*1e3)
	if cycle := w.cycle(r, held); cycle != nil {
		var ports []string
		for _, end := range cycle {
			p := r.Pauses[slices.Index(held, end)]
			r.Deadlock, ports = append(r.Deadlock, p), append(ports, fmt.Sprintf("%s port %d", p.Node, p.Port))
		}
		r.Diagnosis = fmt.Sprintf("deadlock: %s, as these paused ports wait for each other: %s", quiet, strings.Join(append(ports, ports[0]), " -> "))
		return
	}
	r.Diagnosis = fmt.Sprintf("stall: %s, and no timer or fault is left to change that", quiet)
	// A host that pauses its switch is a cause, and not an effect.
	var causes, effects []results.Pause
	for i, end := range held {
		if w.Nodes[end.Node].Ports[end.Port].PeerRole == device.Host {
			causes = append(causes, r.Pauses[i])
		} else {
			effects = append(effects, r.Pauses[i])
		}
	}
	r.Pauses = slices.Concat(causes, effects)
}

func (w *Watch) pause(r *results.Record, end engine.End, link string) results.Pause {
	n := &w.Nodes[end.Node]
	return results.Pause{
		Node: n.Name, Port: end.Port, By: w.Nodes[n.Ports[end.Port].Peer].Name, Link: link,
		QueueBytes: int64(r.Counters[end.Node].Ports[end.Port].QueueBytes),
	}
}

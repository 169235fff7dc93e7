package impact

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// longestSilence returns a time for which no fabric that can still move stays still: twice all its waits together.
// It visits every flow, which a run that keeps moving is spared.
func (w *Watch) longestSilence() units.Time {
	if w.silence == 0 {
		w.silence = w.linkSilence + 2*w.longestPathWait()
	}
	return w.silence
}

// findLinkSilence returns the same without the timers that follow a flow's path. It is enough for a deadlock, which they cannot end.
func (w *Watch) findLinkSilence() units.Time {
	s := w.settings
	var compute, pause, pace units.Time
	for i := range w.Flows {
		compute = max(compute, w.Flows[i].After.Delay, w.Flows[i].Also.Delay)
		if rate := w.Flows[i].Rate; rate > 0 {
			pace = max(pace, w.packetTime(rate))
		}
	}
	const quantumBytes = 64
	for id := range w.Nodes {
		for i, port := range w.Nodes[id].Ports {
			rate := port.Rate
			if left := units.Rate(min(w.rate(uint32(id), i, w.lastEdge()), w.intake(port.Peer, w.lastEdge()))); left > 0 {
				rate = left
			}
			pause = max(pause, rate.TimeFor(units.Bytes(s.PFC.Quanta)*quantumBytes+w.packet()))
			pace = max(pace, w.longestGap(port.Rate))
		}
	}
	return 2 * (w.longestTimer() + compute + pause + pace + w.steady() + w.addedDelay())
}

// notePauses finds the ports that were paused or without credit: for the whole step once the run is stuck, and
// for half of it if faults may be to blame.
func (w *Watch) notePauses(step span, after []node.Status) {
	stuck, faulty := w.stillFor(w.linkSilence), w.passed(step.from) > 0
	w.paused = nil
	// Reading every port takes long, and is of use only with faults, or in the steps that may end in a stall.
	if len(w.Faults) == 0 && !stuck && w.now-w.motion.movedAt+4*step.length() < w.linkSilence {
		return
	}
	if stuck {
		w.paused = map[engine.End]bool{}
	}
	for id := range after {
		was := w.was[id].paused
		for port := range after[id].Ports {
			is, end := after[id].Ports[port].PausedTime, engine.End{Node: id, Port: port}
			if stuck && is-was[port] >= step.length() {
				w.paused[end] = true
			}
			if faulty && 2*(is-was[port]) >= step.length() {
				w.pausedIn[end] = extended(w.pausedIn[end], step)
			}
			was[port] = is
		}
	}
}

// stillFor reports whether nothing has moved for so long, and the plan holds nothing that will change that.
func (w *Watch) stillFor(t units.Time) bool {
	return w.now-max(w.motion.movedAt, w.plannedUntil) > t
}

// Stuck reports whether nothing can happen any more. When the lab stops, a deadlock is enough, whatever ACK timers still run.
func (w *Watch) Stuck(r *results.Record) bool {
	if !w.stillFor(w.linkSilence) {
		return false
	}
	return w.stillFor(w.longestSilence()) || w.now >= w.Stop && w.cycle(r, w.heldPorts()) != nil
}

// Drained reports whether nothing more will arrive, if no host sends again.
func (w *Watch) Drained(nodes []node.Status) bool {
	return framesInFlight(nodes) == 0 || w.now-max(w.motion.movedAt, w.lastEdge()) > w.longestSilence()
}

// heldPorts returns those that are paused for good, in the order of the links.
func (w *Watch) heldPorts() (held []engine.End) {
	for _, link := range w.Links {
		for _, end := range [...]engine.End{link.A, link.B} {
			if w.paused[end] {
				held = append(held, end)
			}
		}
	}
	return held
}

// Diagnose says why a run is stuck.
func (w *Watch) Diagnose(r *results.Record) {
	held := w.heldPorts()
	for _, link := range w.Links {
		for _, end := range [...]engine.End{link.A, link.B} {
			if w.paused[end] {
				r.Pauses = append(r.Pauses, w.pause(r, end, link.Name))
			}
		}
	}
	quiet := fmt.Sprintf("no data has moved for %.1f ms", (w.now-w.motion.movedAt).Seconds()*1e3)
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

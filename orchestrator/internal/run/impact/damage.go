package impact

import (
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// touched returns both ends of every link that a fault hits, or that leads to a node which it hits.
func touched(plan *engine.Plan, fault *engine.Fault) (ends []engine.End) {
	for _, link := range fault.Links {
		ends = append(ends, plan.Links[link].A, plan.Links[link].B)
	}
	for _, id := range fault.Nodes {
		for i, port := range plan.Nodes[id].Ports {
			ends = append(ends, engine.End{Node: id, Port: i}, engine.End{Node: int(port.Peer), Port: port.PeerPort})
		}
	}
	return ends
}

// indexDamage finds the faults that lower what each port can send.
func (f *fabric) indexDamage() {
	f.damage = map[engine.End][]*engine.Fault{}
	for i := range f.Faults {
		fault := &f.Faults[i]
		if kind := node.FaultKind(fault.Kind); kind == node.PauseStorm || kind == node.SlowReceiver {
			continue
		}
		if f.takesAllMemory(fault) {
			fault = &engine.Fault{At: fault.At, Until: fault.Until, Nodes: fault.Nodes}
		}
		for _, end := range touched(f.Plan, fault) {
			if fault.From == nil || *fault.From == end {
				f.damage[end] = append(f.damage[end], fault)
			}
		}
	}
}

// takesAllMemory reports whether a fault leaves a switch no room for an acknowledgement, which is as good as down.
func (f *fabric) takesAllMemory(fault *engine.Fault) bool {
	return among(fault.Kind, node.BufferShrink) && f.exposed.toEmptyBuffer() && slices.ContainsFunc(f.Nodes[fault.Nodes[0]].Faults, func(met node.Fault) bool {
		return met.Kind == node.BufferShrink && met.At == fault.At && met.Until == fault.Until && met.Rate >= 1
	})
}

// rate returns the bits a second that a port can get across its link at a time. The worst fault decides.
func (f *fabric) rate(id uint32, port int, at units.Time) float64 {
	share := 1.0
	for _, fault := range f.damage[engine.End{Node: int(id), Port: port}] {
		if fault.At <= at && at < fault.Until {
			share = min(share, fault.Capacity)
		}
	}
	return share * float64(f.Nodes[id].Ports[port].Rate)
}

// intake returns the bits a second that a host takes in at a time, whatever its links carry.
func (f *fabric) intake(host uint32, at units.Time) float64 {
	rate := math.Inf(1)
	for i := range f.Nodes[host].Faults {
		switch fault := &f.Nodes[host].Faults[i]; {
		case at < fault.At || at >= fault.Until:
		case fault.Kind == node.SlowReceiver:
			rate = min(rate, float64(fault.Speed))
		case fault.Kind == node.PauseStorm && f.exposed.toStorm(fault.Priorities):
			return 0
		}
	}
	return rate
}

// causes reports whether a kind of fault can lose frames for a reason.
func causes(kind string, reason device.DropReason) bool {
	switch reason {
	case device.DropBlackHole:
		return among(kind, node.BlackHole)
	case device.DropLoss:
		return among(kind, node.Loss)
	case device.DropNth:
		return among(kind, node.DropNth)
	case device.DropCorruption:
		return among(kind, node.Corruption)
	case device.DropFrozen:
		return among(kind, node.NodeFreeze)
	case device.DropBitErrors:
		return among(kind, node.BitErrors)
	case device.DropHeadroomFull:
		return true // any fault may lose or delay a pause frame
	case device.DropBufferFull, device.DropWatchdog:
		return among(kind, node.BufferShrink, node.PauseStorm, node.SlowReceiver, node.SlowLink, node.Delay)
	case device.DropNodeDown:
		return among(kind, node.NodeDown, gsosDown)
	default:
		// Unanswered keep-alives take a link out of use, whatever lost them.
		return !among(kind, node.BufferShrink, node.PauseStorm, node.SlowReceiver)
	}
}

const gsosDown node.FaultKind = "gsos-down"

func among(kind string, kinds ...node.FaultKind) bool {
	return slices.Contains(kinds, node.FaultKind(kind))
}

// findChancy returns the ports whose links go on losing frames now and then.
func (f *fabric) findChancy() map[engine.End]bool {
	chancy := map[engine.End]bool{}
	for id := range f.Nodes {
		for i, port := range f.Nodes[id].Ports {
			if port.FEC.BER > 0 {
				chancy[engine.End{Node: id, Port: i}] = true
			}
		}
	}
	for i := range f.Faults {
		fault := &f.Faults[i]
		if fault.Until >= units.Never && fault.Capacity > 0 && among(fault.Kind, node.Loss, node.Corruption, node.BitErrors, node.DropNth) {
			for _, end := range touched(f.Plan, fault) {
				chancy[end] = true
			}
		}
	}
	return chancy
}

// addedDelay returns all the delay that faults can add to a round trip.
func (f *fabric) addedDelay() (sum units.Time) {
	for id := range f.Nodes {
		for _, fault := range f.Nodes[id].Faults {
			sum += fault.Delay + fault.Jitter
		}
	}
	return sum
}

func (f *fabric) frozenForGood(id int) bool {
	return slices.ContainsFunc(f.Nodes[id].Faults, func(fault node.Fault) bool {
		return fault.Kind == node.NodeFreeze && fault.Until >= units.Never
	})
}

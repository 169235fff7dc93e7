//go:build linux

package containers

import (
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/switchd/daemon"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// checkSize refuses a lab that does not fit. Zero memory means that it is not known.
func checkSize(nodes []node.Spec, memory units.Bytes) error {
	if err := engine.CheckContainerCount(len(nodes)); err != nil {
		return err
	}
	var needed units.Bytes
	for id := range nodes {
		needed += daemon.Memory(nodes[id].Ports)
	}
	if memory > 0 && needed > memory {
		return engine.Missingf(
			"the lab's %d containers need about %d MiB of memory and %d MiB is available: make the lab smaller"+engine.OrVirtual,
			len(nodes), needed/units.MiB, memory/units.MiB)
	}
	return nil
}

func availableMemory() units.Bytes {
	if available, _ := memory.Available(); available != memory.Unlimited {
		return available
	}
	return 0
}

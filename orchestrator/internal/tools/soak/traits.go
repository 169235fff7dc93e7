package main

import (
	"slices"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/traffic"
)

// What a scheme promises follows from its settings, so a new preset needs no line here.

// closeAxes is the most axes on which close relatives differ.
const closeAxes = 2

// lossless says that flow control covers every flow.
func lossless(s *device.Settings, flows []traffic.Flow) bool {
	return mechanism.Resolve(s).Has(mechanism.Lossless) && !slices.ContainsFunc(flows, func(f traffic.Flow) bool {
		_, isLeftOut := switchd.LeftOut(s, f.Priority, f.Size)
		return isLeftOut
	})
}

// inOrder says that a queue pair's packets keep to one path, or are put back in order before the NIC.
func inOrder(s *device.Settings) bool {
	return !mechanism.Resolve(s).Has(mechanism.Reorders|mechanism.MayReorder) && !s.NIC.Striping
}

// distance counts the axes on which two schemes differ. Marking only serves
// congestion control or stands in for grants, so it is no difference of its own.
func distance(a, b *device.Settings) (axes int) {
	for _, axis := range mechanism.Axes() {
		if axis != mechanism.Marking && *axis.In(a) != *axis.In(b) {
			axes++
		}
	}
	return axes
}

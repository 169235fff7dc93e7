package main

import (
	"reflect"
	"slices"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/traffic"
)

// What a scheme promises follows from its settings, so a new preset needs no line here.

// closeAxes is the most axes on which close relatives differ.
const closeAxes = 2

// lossless says that flow control covers every flow.
func lossless(s *device.Settings, flows []traffic.Flow) bool {
	if s.FlowControl != "pfc" {
		return s.FlowControl != "none"
	}
	return !slices.ContainsFunc(flows, func(f traffic.Flow) bool { return !slices.Contains(s.PFC.Priorities, int(f.Priority)) })
}

// inOrder says that a queue pair's packets keep to one path, or are put back in order before the NIC.
func inOrder(s *device.Settings) bool {
	return slices.Contains([]string{"pktc", "ecmp", "source-route"}, s.LoadBalancing) && !s.NIC.Striping
}

// distance counts the axes on which two schemes differ. Marking only serves
// congestion control or stands in for grants, so it is no difference of its own.
func distance(a, b *device.Settings) (axes int) {
	for field, value := range reflect.ValueOf(a).Elem().Fields() {
		key := field.Tag.Get("yaml")
		if switchd.Choices(key) != nil && key != "marking" && !value.Equal(reflect.ValueOf(b).Elem().FieldByIndex(field.Index)) {
			axes++
		}
	}
	return axes
}

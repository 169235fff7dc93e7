// Package none is the choice of no mechanism, on the axes that allow it.
package none

import "gselab/switchd/mechanism"

func init() {
	for axis, summary := range map[mechanism.Axis]string{
		mechanism.FabricScheduling:  "packets cross the fabric at once",
		mechanism.LinkFlowControl:   "a full queue drops",
		mechanism.Marking:           "switches mark nothing",
		mechanism.CongestionControl: "a queue pair sends at line rate",
		mechanism.LinkRecovery:      "what a link loses is left to the NICs",
	} {
		mechanism.Register(mechanism.Description{Axis: axis, Name: "none", Summary: summary})
	}
	mechanism.Register(mechanism.Description{Axis: mechanism.PathChoice, Name: "fixed", Summary: "a connection keeps its source port"})
}

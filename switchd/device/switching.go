package device

import (
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// MaxWeight is the largest of QueueSettings.Weights.
const MaxWeight = 100

// QueueSettings describe how priorities share a port, and GSE's grants for it.
type QueueSettings struct {
	Strict  []int `yaml:"strict" help:"The priorities that are served before all others, highest first."`
	Weights []int `yaml:"weights" help:"Eight weights from 1 to 100, for priorities 0 to 7. Those that are not strict share the rest of a port by them."`
}

// BalanceSettings describe the load balancers flowlet, spray and adaptive.
type BalanceSettings struct {
	FlowletGap   units.Time `yaml:"flowlet_gap" min:"1ns" max:"1s" help:"Silence after which a flow may take another port."`
	FlowletTable int        `yaml:"flowlet_table" min:"1" max:"65536" help:"Flowlets that a switch keeps apart, per group of next hops."`
	Spray        string     `yaml:"spray" oneof:"round-robin random" help:"The order in which spray takes the ports."`
	AdaptiveStep units.Time `yaml:"adaptive_step" min:"0ns" max:"1s" assumed:"0.25x..4x" help:"Difference in backlog within which adaptive takes ports for equally loaded."`
}

// PFCCounters describe a node's pauses. They are indexed by priority.
type PFCCounters struct {
	TxPauses [frame.Priorities]int64 `json:"tx_pauses" help:"XOFFs sent for a full buffer, renewals included."`
	RxPauses [frame.Priorities]int64 `json:"rx_pauses" help:"XOFFs received, renewals included."`
}

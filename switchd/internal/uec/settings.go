// Package uec has what the mechanisms of Ultra Ethernet share, and MRC takes from them: the section uet, its counters,
// and the sizes that follow from the fabric's round trip. The defaults are those of the consortium's simulator, uet-htsim.
package uec

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Settings are the section uet. A BDP is uet.base_rtt at the link's rate.
type Settings struct {
	Spray     string `yaml:"spray" oneof:"single oblivious bitmap reps mixed" help:"How a sender picks each packet's entropy, and so its path."`
	Entropies int    `yaml:"entropies" min:"1" max:"16384" help:"Entropy values that a flow sprays over, a power of two."`

	Trimming   bool    `yaml:"trimming" help:"Whether a full queue cuts a packet to its headers, or else drops it."`
	Queue      float64 `yaml:"queue" counts:"BDPs" min:"0.05" max:"1000" auto:"true" help:"Most data in a lossy queue, in BDPs; auto is 1, or 5 without trimming."`
	ECNMin     float64 `yaml:"ecn_min" counts:"BDPs" min:"0" max:"1000" help:"Queue, in BDPs, where marking starts."`
	ECNMax     float64 `yaml:"ecn_max" counts:"BDPs" min:"0" max:"1000" help:"Queue, in BDPs, above which every packet is marked."`
	LastHopECN string  `yaml:"last_hop_ecn" oneof:"auto on off" help:"Whether ports to hosts mark; auto does, but not under RCCC or MRC's entropy set."`

	BaseRTT  units.Time  `yaml:"base_rtt" min:"100ns" max:"1s" auto:"true" help:"Idle round trip that windows, queues and timeouts follow; auto is that across the site, or a flow's own if that is longer."`
	AckBytes units.Bytes `yaml:"ack_bytes" min:"0" max:"1MiB" assumed:"0.25x..4x" help:"Wire bytes after which a receiver sends an ACK unasked."`
	Timeout  units.Time  `yaml:"timeout" min:"1us" max:"60s" auto:"true" assumed:"1x 2x 4x" help:"Wait after which a packet is sent again; auto is 15us and six full queues, or more if round trips are long."`

	Window float64 `yaml:"window" counts:"BDPs" min:"0.1" max:"64" help:"First and largest window, and most credit in hand, in BDPs."`
	Target float64 `yaml:"target" counts:"base round trips" min:"0.05" max:"64" auto:"true" help:"NSCC's queueing delay to aim for, in base round trips; auto is 0.75, or 1 without trimming."`
	Gamma  float64 `yaml:"gamma" min:"0" max:"1" help:"Share of the delay above the target by which NSCC cuts its window."`

	Credit         units.Bytes `yaml:"credit" min:"256" max:"1MiB" help:"Wire bytes that RCCC grants to a sender in one turn."`
	Oversubscribed string      `yaml:"oversubscribed" oneof:"auto on off" help:"Whether RCCC slows its credits for marks and trims in the fabric; auto does for an oversubscribed path, without NSCC."`
}

// Counters are the group uet.
type Counters struct {
	TrimmedPackets        int64 `json:"trimmed_packets" help:"Packets that a switch cut to their headers."`
	LastHopTrimmedPackets int64 `json:"last_hop_trimmed_packets" help:"Packets that a switch trimmed at a port to a host."`
	Acks                  int64 `json:"acks" help:"Selective ACKs sent."`
	Nacks                 int64 `json:"nacks" help:"NACKs received for trimmed packets."`
	Timeouts              int64 `json:"timeouts" help:"Packets taken for lost as no ACK came."`
	Connections           int64 `json:"connections" gauge:"true" help:"Connections that have a message under way."`
	SkippedEntropies      int64 `json:"skipped_entropies" help:"Times that a sender passed over an entropy for its bad record."`
	WindowCuts            int64 `json:"window_cuts" help:"NSCC's multiplicative decreases."`
	QuickAdapts           int64 `json:"quick_adapts" help:"Times that NSCC set its window to what had just got through."`
	Credits               int64 `json:"credits" help:"Credit packets sent."`
	CreditRequests        int64 `json:"credit_requests" help:"Requests for credit that no data packet could carry."`
}

// The section and the group.
var (
	Section = device.NewSection("uet", Settings{
		Spray: "mixed", Entropies: 64,
		Trimming: true, ECNMin: 0.2, ECNMax: 0.8, LastHopECN: "auto",
		AckBytes: 16 * units.KiB,
		Window:   1.5, Gamma: 0.8,
		Credit: 16 * units.KiB, Oversubscribed: "auto",
	})
	Group = device.NewCounterGroup[Counters]("uet")
)

// Switched resolves a setting that is auto, on or off.
func Switched(setting string, auto bool) bool { return setting == "on" || setting == "auto" && auto }

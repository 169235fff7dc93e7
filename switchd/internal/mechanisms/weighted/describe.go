// Package weighted is adaptive routing with paths weighted by the capacity that is left beyond the next switch.
//
//	capacity.go   what a switch has towards a prefix, and its form on the wire
//	view.go       how that follows from its own links and from what its neighbours advertise
//	converged.go  what all switches have advertised before a run starts
//	advertiser.go when it changes, and who is told
//	exchange.go   the frames that tell neighbours of a change
//	weights.go    the next hops' shares of a prefix's packets
//	balancer.go   the choice for each packet
package weighted

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

type counters struct {
	Updates        int64 `json:"updates" help:"Advertisements of capacity sent, repeats included."`
	Repeats        int64 `json:"repeats" help:"Advertisements sent again for want of a confirmation."`
	Malformed      int64 `json:"malformed" help:"Advertisements that could not be read."`
	UnevenPackets  int64 `json:"uneven_packets" help:"Data packets whose next hops had unequal weights."`
	SpilledPackets int64 `json:"spilled_packets" help:"Data packets that left their turn's port for a less loaded one."`
}

var (
	settings     = device.NewSection("balance", device.BalanceSettings{AdaptiveStep: 2 * units.Microsecond})
	counterGroup = device.NewCounterGroup[counters]("weighted")

	updateKind = frame.NewKind(frame.KindSpec{Number: 48, Name: "capacity", Lane: frame.ControlLane, Body: true})
	ackKind    = frame.NewKind(frame.KindSpec{Number: 49, Name: "capacity-ack", Lane: frame.ControlLane})
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.LoadBalancing,
		Name:     "weighted",
		Summary:  "adaptive, with next hops weighted by the capacity that they advertise",
		Settings: settings,
		Counters: counterGroup,
		Frames:   []frame.Kind{updateKind, ackKind},
		Traits:   mechanism.Reorders,
		Balancer: newBalancer,
		Tuning: func(mechanism.Scheme) []mechanism.Range {
			return []mechanism.Range{{Key: "balance.adaptive_step", Values: "0.05rtt..0.8rtt"}}
		},
	})
}

// Package effort estimates how long a lab takes to run in virtual time. docs/reference/performance.md says how well.
package effort

import (
	"math"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
	"gselab/traffic"
)

// What each takes of one core, in seconds. They are fitted to measured runs.
const (
	// perHop is for a data packet that crosses a link, with its share of acknowledgements, in a fabric of up to cachedLinks.
	perHop      = 0.2e-6
	cachedLinks = 512
	// grantsFactor is what requests and grants add to a hop.
	grantsFactor = 1.4

	// perMessage is for one on the fabric, perTransfer for one inside a server, and perRow for one that has a row.
	perMessage, perTransfer, perRow = 3e-6, 1e-6, 5e-6
	// perSkippedMessage is for one on the fabric that fast-forward plays without packets.
	perSkippedMessage     = 0.5e-6
	perOperation          = 0.3e-6
	perLink, perQueuePair = 60e-6, 20e-6
	// An idle fabric does nothing, so lab time costs only its samples. Each doubling of it, from firstSamples on, adds as many.
	perDoubling  = 0.01
	firstSamples = 2 * units.Millisecond
)

// leastSimulated is the share of the packets that fast-forward still needs for its measurements, if all traffic settles.
const leastSimulated = 0.02

// unshared is the part of the nodes' work that more threads do not shorten.
const unshared = 0.25

// Cost is what one run takes of one core, in seconds, if it is not explained.
type Cost struct {
	// fabric is for the packets and messages that cross it, and skipped for the same messages without their packets.
	fabric, skipped float64
	// ranks is for what programs do off the fabric, and fixed for setting up, sampling and writing.
	ranks, fixed float64
}

// Of weighs a plan with a scheme's settings.
func Of(plan *engine.Plan, settings *device.Settings) Cost {
	w, links := workOf(plan, settings.NIC.Payload), float64(len(plan.Links))
	// A large fabric misses the cache, in its hops and in its messages.
	misses := math.Pow(max(1, links/cachedLinks), 0.25)
	hop := perHop
	if mechanism.Resolve(settings).Has(mechanism.WaitsForControl) {
		hop *= grantsFactor
	}
	doublings := math.Log2(max(1, float64(w.length)/float64(firstSamples)))
	return Cost{
		fabric:  (w.hops*hop + w.messages*perMessage) * misses,
		skipped: w.messages * perSkippedMessage * misses,
		ranks:   w.transfers*perTransfer + w.operations*perOperation,
		fixed:   w.rows*perRow + w.queuePairs*perQueuePair + links*perLink + doublings*perDoubling,
	}
}

// Time returns the wall time on so many threads. Skipped stretches have only one.
func (c Cost) Time(fast bool, threads int) Span {
	exact := (c.fabric+c.ranks)*(unshared+(1-unshared)/float64(max(1, threads))) + c.fixed
	if !fast {
		return Span{exact, exact}
	}
	return Span{min(exact, leastSimulated*c.fabric+c.skipped+c.ranks+c.fixed), exact}
}

// OffFabric returns the share of an exact run's steps that goes to what programs do off the fabric.
func (c Cost) OffFabric() float64 {
	if c.ranks == 0 {
		return 0
	}
	return c.ranks / (c.ranks + c.fabric)
}

// Runs counts a plan's own run, and those that find the cost of its faults.
func Runs(plan *engine.Plan) float64 {
	if len(plan.Faults) > results.MostFaultsApart {
		return 2
	}
	return float64(1 + len(plan.Faults))
}

// work is what a run does before the lab stops.
type work struct {
	hops, messages, transfers, rows, operations, queuePairs float64
	// length is the least lab time.
	length units.Time
}

func workOf(plan *engine.Plan, payload units.Bytes) (w work) {
	farthest := 2.0
	if d := plan.Nodes[0].Directory; d != nil {
		farthest += float64(d.Hops)
	}
	// shares has the part of each group that the lab has time for.
	shares := map[int]float64{}
	for _, p := range plan.Programs {
		share, d := min(1, float64(max(0, plan.Stop-p.At))/float64(max(1, p.LeastTime))), p.Demand()
		shares[p.Group], w.length = share, max(w.length, p.At+p.LeastTime)
		w.operations += share * float64(d.Operations) * float64(p.Steps)
		w.messages += share * float64(d.Clears)
		w.queuePairs += float64(d.QueuePairs)
	}
	senders := make([]struct{ packets, hops float64 }, len(plan.Nodes))
	for i := range plan.Flows {
		f := &plan.Flows[i]
		messages := float64(f.Messages())
		if f.OfProgram {
			messages *= shares[f.Group]
		}
		if f.Repeats == 0 {
			w.rows++
		}
		w.length = max(w.length, f.Start)
		if f.InServer {
			w.transfers += messages
			continue
		}
		packets, hops := messages*float64(max(1, (f.Size+payload-1)/payload)), farthest
		if shareLeaf(plan, f) {
			hops = 2
		}
		w.messages += messages
		senders[f.Src].packets += packets
		senders[f.Src].hops += packets * hops
	}
	for host, own := range senders {
		if own.packets > 0 {
			w.hops += own.hops * min(1, sendable(plan, host)/float64(payload)/own.packets)
		}
	}
	w.length = min(w.length, plan.Stop)
	return w
}

func shareLeaf(plan *engine.Plan, f *traffic.Flow) bool {
	from, to := plan.Nodes[f.Src].Ports, plan.Nodes[f.Dst].Ports
	return len(from) > 0 && len(to) > 0 && from[0].Peer == to[0].Peer
}

// sendable returns the bytes that a host's links carry until the lab stops.
func sendable(plan *engine.Plan, host int) (bytes float64) {
	for _, port := range plan.Nodes[host].Ports {
		bytes += float64(port.Rate) / 8 * plan.Stop.Seconds()
	}
	return bytes
}

package impact

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Check returns the violations that show in the counters of any whole run.
func Check(r *results.Record) (broken []results.Violation) {
	for _, v := range []results.Violation{
		{Name: results.BooksBalance, Reason: checkBooks(r)},
		{Name: results.DeliveredOnce, Reason: checkDelivery(r)},
		{Name: results.BufferLimit, Reason: checkBuffers(r)},
	} {
		if v.Reason != "" {
			broken = append(broken, v)
		}
	}
	return broken
}

func checkBooks(r *results.Record) string {
	var originated, delivered, dropped int64
	for i := range r.Counters {
		originated += r.Counters[i].Originated
		delivered += r.Counters[i].Delivered
		for _, drops := range r.Counters[i].Drops {
			dropped += drops
		}
	}
	if originated == delivered+dropped+int64(r.InFlight) {
		return ""
	}
	return fmt.Sprintf("the books do not balance: %d frames were originated, but %d delivered, %d dropped and %d are in flight; "+
		"a mechanism has taken or made frames that it has neither sent on, consumed nor dropped",
		originated, delivered, dropped, r.InFlight)
}

// checkDelivery holds each host's goodput between the bytes of the flows to it that completed and of those that were posted.
func checkDelivery(r *results.Record) string {
	plan := r.Plan
	least, most := make([]units.Bytes, len(plan.Nodes)), make([]units.Bytes, len(plan.Nodes))
	for id := range plan.Flows {
		if f := &plan.Flows[id]; !f.InServer {
			posted, completed, _ := r.MessagesOf(id)
			least[f.Dst] += f.Size * units.Bytes(completed)
			most[f.Dst] += f.Size * units.Bytes(posted)
		}
	}
	for _, p := range plan.Programs {
		for host, bytes := range p.Cleared {
			most[host] += bytes
		}
	}
	// Hosts tell each other of triggers by messages that are no flows.
	for _, script := range plan.Scripts {
		for i := range script.Triggered {
			if s := &script.Triggered[i]; s.Flow < 0 && s.Size > 0 {
				most[s.Peer] += s.Size
			}
		}
	}
	for id := range plan.Nodes {
		got, name := r.Counters[id].NIC.GoodputBytes, plan.Nodes[id].Name
		if got < least[id] {
			return fmt.Sprintf("bytes went missing: flows of %d bytes to %s completed, but it received %d", least[id], name, got)
		}
		// A host that restarts has forgotten what it received, and may be sent it again.
		restarted := slices.ContainsFunc(plan.Nodes[id].NodeOutages(), func(o node.Outage) bool { return o.Until < r.End })
		if got > most[id] && !restarted {
			return fmt.Sprintf("bytes were delivered twice: %s was sent %d, but received %d", name, most[id], got)
		}
	}
	return ""
}

func checkBuffers(r *results.Record) string {
	for id := range r.Counters {
		n, peak := &r.Plan.Nodes[id], r.Counters[id].PeakBufferBytes
		if n.Role == device.Switch && peak > n.BufferSize() {
			return fmt.Sprintf("a buffer overflowed: %s held %d bytes, and its buffer has %d", n.Name, peak, n.BufferSize())
		}
	}
	return ""
}

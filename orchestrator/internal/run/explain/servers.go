package explain

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
)

// sharedServer is the cause of all that is lost inside a server.
const sharedServer = "shared server"

// addServerFlows gives outcomes to the flows that no NIC saw. They can only wait for one another.
func (x *Explanation) addServerFlows() {
	for id := range x.record.Rows() {
		e := &x.record.Endings[id]
		if !x.record.Plan.Flows[id].InServer || !e.Ended && (e.Waiting || e.Start >= x.record.End) {
			continue
		}
		o := &x.trace.Outcomes[id]
		o.Traced, o.Bottleneck.Port, o.Bottleneck.State = true, trace.NoPort, results.Sharing
		if x.completed(id) {
			o.Waits[results.Sharing] = x.lostBy(id)
			o.Waits[results.Ideal] = e.End - e.Start - x.lostBy(id)
			o.UntilDelivered = o.Waits
		}
	}
}

// addServerDetails adds those of the flows inside servers that were asked for, or that rank a group.
func (x *Explanation) addServerDetails(asked []int) {
	wanted := slices.Clone(asked)
	for _, group := range x.Why.Groups {
		wanted = append(wanted, group.Flow)
	}
	slices.Sort(wanted)
	for _, id := range slices.Compact(wanted) {
		if id < 0 || id >= x.record.Rows() || !x.record.Plan.Flows[id].InServer || !x.trace.Outcomes[id].Traced {
			continue
		}
		from, until := x.lifeOf(id)
		d := &trace.Detail{Flow: id, Progress: trace.Progress{Step: until - from + 1}}
		if x.completed(id) {
			d.Progress.Bytes[0] = x.record.Plan.Flows[id].Size
		}
		x.trace.Details = append(x.trace.Details, d)
	}
	slices.SortFunc(x.trace.Details, func(a, b *trace.Detail) int { return a.Flow - b.Flow })
}

// serverOf names the links inside a host's server.
func (x *Explanation) serverOf(host uint32) string {
	return fmt.Sprint("server", x.record.Plan.Servers.Of(host))
}

func (x *Explanation) causeInServer(host uint32) results.Cause {
	server := x.serverOf(host)
	return results.Cause{
		Kind: sharedServer, State: results.StateNames[results.Sharing].Key, Link: server,
		Text: "waiting behind other transfers inside " + server,
	}
}

// causeOfServerFlow is causeOf for a flow that lost this part of its time.
func (x *Explanation) causeOfServerFlow(flow int, lost float64) results.Cause {
	cause := x.causeInServer(x.record.Plan.Flows[flow].Src)
	switch e := &x.record.Endings[flow]; {
	case e.Failed:
		cause.Kind, cause.Text = fault, "inside "+cause.Link+" when its host went down"
	case !e.Ended:
		cause.Kind, cause.Text = stopped, "still under way inside "+cause.Link+" when the run ended"
	case lost < trace.Negligible:
		cause.Kind, cause.Text = "", ""
	}
	return cause
}

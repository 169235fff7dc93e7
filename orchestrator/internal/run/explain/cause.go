package explain

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/config/spelling"
)

// The kinds of cause that are not a kind of trouble at a link.
const (
	sharedHost       = "shared host"
	pauseVictim      = "pause victim"
	rateCut          = "rate cut"
	rateLimit        = "rate limit"
	grantRoundTrip   = "grant round trip"
	reorderWait      = "reorder wait"
	lostPacket       = "lost packet"
	trimmedPacket    = "trimmed packet"
	lostReply        = "lost reply"
	lostGrant        = "lost grant"
	needlessResend   = "needless resend"
	receiverNotReady = "receiver not ready"
	deadlock         = "deadlock"
	slowPath         = "slow path"
	fault            = "fault"
	stopped          = "stopped"
	neverPosted      = "never posted"
	overhead         = "overhead"
)

const (
	// Below this load, a link that flows waited for is worth a remark.
	underused = 0.9
	// mostCulprits bounds the flows that a cause names.
	mostCulprits = 8
)

// causeOf puts into words what cost a flow the most.
func (x *Explanation) causeOf(flow int) results.Cause {
	o, ending := &x.trace.Outcomes[flow], &x.record.Endings[flow]
	if !o.Traced {
		return results.Cause{Kind: neverPosted, Text: "still to be posted when the run ended"}
	}
	from, until := x.lifeOf(flow)
	lost := float64(x.lostBy(flow)) / float64(max(1, until-from))
	if x.record.Plan.Flows[flow].InServer {
		return x.causeOfServerFlow(flow, lost)
	}
	if x.completed(flow) && lost < trace.Negligible {
		return x.noCause(flow)
	}
	cause := x.describe(o, flow, span{from, until}, lost)
	switch {
	case ending.Ended:
	case len(x.Summary.Deadlock) > 0 && o.Bottleneck.State == results.Paused:
		cause.Kind, cause.Text = deadlock, "paused in a deadlock, at "+cause.Link
	case !x.Summary.Stalled && isByDefault(cause.Kind):
		cause.Kind, cause.Text = stopped, "still under way when the lab stopped, at "+spelling.Duration(until.Nanoseconds())
	}
	return cause
}

// noCause is for a flow that lost next to nothing. It has a text only if its ideal is that of a slow link.
func (x *Explanation) noCause(flow int) results.Cause {
	b := &x.trace.Outcomes[flow].Bottleneck
	if x.record.Plan.Flows[flow].InServer {
		return x.causeOfServerFlow(flow, 0)
	}
	if b.Port == trace.NoPort {
		return results.Cause{}
	}
	cause := x.links.causeAt(b.Port, nil)
	cause.State = results.StateNames[b.State].Key
	if x.links.isNarrowFor(b.Port, []int{flow}) {
		t := trouble{link: cause.Link}
		t.isNarrow(x.links.wire(b.Port).Rate)
		cause.Text = t.text
	}
	return cause
}

// isByDefault says that a kind of cause is what is left when the link shows nothing.
func isByDefault(kind string) bool {
	return slices.Contains([]string{rateLimit, grantRoundTrip, busyLink, heldLink, slowPath, overhead, needlessResend, unevenSpraying}, kind)
}

// describe is for the outcome of a flow or a signal, which lost this part of its life.
func (x *Explanation) describe(o *trace.Outcome, flow int, life span, lost float64) results.Cause {
	b, troubled := &o.Bottleneck, life
	if b.Port == trace.NoPort {
		return results.Cause{}
	}
	if b.During != flow && b.During != trace.NoFlow {
		troubled.from, troubled.until = x.lifeOf(b.During)
	}
	at := x.links.troubleAt(b.Source, troubled, flow)
	if at.fault == "" && (b.Mishap == trace.OtherLost || b.Mishap == trace.ControlLost) { // that may have come before its start
		at.fault = x.links.faultText(b.Port, span{0, life.from})
	}
	cause := x.links.causeAt(b.Port, slices.DeleteFunc(at.flows, func(other int) bool { return other == flow }))
	cause.Kind, cause.Text = words(o, &at, lost, x.links.permits)
	if hit := o.Fault; hit != nil && isByDefault(cause.Kind) {
		doing := b.State.Doing()
		if cause.Kind == slowPath {
			doing = "on fewer or slower links"
		}
		cause = x.links.causeAt(hit.Port, nil)
		cause.Kind, cause.Text = fault, fmt.Sprintf("%s, because of the %s fault at %s", doing, hit.Kind, hit.Target)
	}
	cause.State = results.StateNames[b.State].Key
	return cause
}

func (l *links) causeAt(p trace.Port, culprits []int) results.Cause {
	from, to := l.ends(p)
	// One that stands for many messages has no row to look up.
	culprits = slices.DeleteFunc(slices.Clone(culprits), func(id int) bool { return l.plan.Flows[id].Repeats > 0 })
	return results.Cause{Link: l.name(p), From: from.Name, To: to.Name, Flows: culprits[:min(len(culprits), mostCulprits)]}
}

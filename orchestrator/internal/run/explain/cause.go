package explain

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/orchestrator/internal/spec/spelling"
)

// The kinds of cause that are not a kind of trouble at a link.
const (
	sharedHost     = "shared host"
	pauseVictim    = "pause victim"
	rateCut        = "rate cut"
	rateLimit      = "rate limit"
	grantRoundTrip = "grant round trip"
	reorderWait    = "reorder wait"
	lostPacket     = "lost packet"
	lostReply      = "lost reply"
	needlessResend = "needless resend"
	overhead       = "overhead"
)

const (
	// A flow that loses less than this part of its time has no cause.
	negligible = 0.02
	// underused is the load below which congestion control has left a link idle.
	underused = 0.8
	// mostCulprits bounds the flows that a cause names.
	mostCulprits = 8
)

// causeOf puts into words what cost a flow the most.
func (x *Explanation) causeOf(flow int) results.Cause {
	o := &x.trace.Outcomes[flow]
	b := &o.Bottleneck
	if !o.Traced || b.Port == trace.NoPort {
		return results.Cause{}
	}
	from, until := x.lifeOf(flow)
	at := x.links.troubleAt(b.Source, span{from, until})
	cause := x.links.causeAt(b.Port, slices.DeleteFunc(at.flows, func(other int) bool { return other == flow }))
	cause.State = results.StateNames[b.State].Key
	if x.completed(flow) && float64(x.lostBy(flow)) < negligible*float64(until-from) {
		cause.Flows = nil
		return cause
	}
	switch b.State {
	case results.Sharing:
		cause.Kind, cause.Text = sharedHost, "waiting for the other flows of "+cause.From
	case results.Paused:
		cause.Kind, cause.Text = at.kind, "paused, by "+at.text
		if b.Share == 0 && b.Kind != trace.Peer {
			cause.Kind = pauseVictim
		}
	case results.RateLimited:
		cause.Kind, cause.Text = limited(b, &at)
	case results.GrantWait:
		cause.Kind, cause.Text = awaited(b, &at)
	case results.Reordering:
		cause.Kind, cause.Text = reorderWait, "waiting for packets that others had overtaken, because of "+at.text
		if b.Lost > 0 {
			cause.Text = "waiting to reorder, for " + losses(b, &at)
		}
	case results.Recovery:
		cause.Kind, cause.Text = recovered(b, &at)
	default:
		cause.Kind, cause.Text = queued(b, &at)
	}
	return cause
}

func (l *links) causeAt(p trace.Port, culprits []int) results.Cause {
	from, to := l.ends(p)
	return results.Cause{Link: l.name(p), From: from.Name, To: to.Name, Flows: slices.Clone(culprits[:min(len(culprits), mostCulprits)])}
}

func limited(b *trace.Bottleneck, at *trouble) (kind, text string) {
	switch {
	case !b.Queued && b.Lost == 0:
		return rateLimit, "rate limited with no queue on the way: by a window, a set rate or an earlier cut"
	case b.Load < underused:
		return rateCut, fmt.Sprintf("rate limited, cut after %s until that link was only %s busy", at.brief, spelling.Percent(float64(b.Load)))
	}
	return at.kind, "rate limited, by " + at.text
}

func awaited(b *trace.Bottleneck, at *trouble) (kind, text string) {
	const mostlyOwn = 0.9
	if b.Own > mostlyOwn && !at.narrow {
		return grantRoundTrip, "waiting for the round trip of grants, over " + at.link
	}
	text = "waiting for grants, because of " + at.text
	if b.Load < underused && at.kind != slowLink {
		text += fmt.Sprintf(", though that link was only %s busy", spelling.Percent(float64(b.Load)))
	}
	return at.kind, text
}

func recovered(b *trace.Bottleneck, at *trouble) (kind, text string) {
	switch {
	case b.ReplyLost:
		return lostReply, "recovering from a reply that was lost on " + at.link + at.fault
	case b.Lost > 0:
		return lostPacket, "recovering from " + losses(b, at)
	}
	return needlessResend, "sending again what was late and not lost, because of " + at.text
}

func losses(b *trace.Bottleneck, at *trouble) string {
	count := spelling.Count(int(b.Lost), "packet")
	if at.fault == "" && at.kind != busyLink {
		return count + " dropped by " + at.brief
	}
	return count + " lost on " + at.link + at.fault
}

func queued(b *trace.Bottleneck, at *trouble) (kind, text string) {
	switch {
	case at.kind == slowLink && !b.Queued:
		return at.kind, "crossing " + at.text
	case at.kind == busyLink && !b.Queued:
		return overhead, "on headers and short waits, the longest at " + at.link
	}
	return at.kind, "queueing, because of " + at.text
}

package explain

import (
	"fmt"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// words gives the kind and the text of a cause, by the worst state.
func words(o *trace.Outcome, at *trouble, lost float64, permits string) (kind, text string) {
	switch b := &o.Bottleneck; b.State {
	case results.Sharing:
		return sharedHost, "waiting behind the other traffic of " + at.from
	case results.Paused:
		if !b.Used {
			return pauseVictim, "paused, by " + at.text
		}
		return at.kind, "paused, by " + at.text
	case results.RateLimited:
		return limited(b, at, lost)
	case results.GrantWait:
		return awaited(b, at, o.Waits[results.GrantWait], permits)
	case results.Reordering:
		if b.Lost > 0 || b.Mishap == trace.OtherLost {
			return reorderWait, "waiting to reorder, for " + losses(b, at)
		}
		return reorderWait, "waiting for packets that others had overtaken, because of " + at.text
	case results.Recovery:
		return recovered(b, at)
	default:
		return queued(o, at, lost)
	}
}

// limited is for a flow that lost this part of its time.
func limited(b *trace.Bottleneck, at *trouble, lost float64) (kind, text string) {
	busy := spelling.Percent(float64(b.Load))
	switch idle := 1 - float64(b.Load); {
	case !b.Congested && b.Lost == 0:
		return rateLimit, "rate limited with no queue on the way, by a window or a set rate"
	case !b.Used:
		return pauseVictim, "rate limited, after it was marked in queues that were paused by " + at.brief
	case at.kind == slowReceiver: // the link to it is idle however the rate is set
	case b.Lost > 0 && b.Drop == trace.OnLink:
		return lostPacket, "rate limited, cut after " + losses(b, at)
	case at.kind == unevenSpraying || at.aside: // the load of one of its many links says nothing
	case 2*idle > lost && (!at.sprayed || !at.narrow): // most of the loss is time in which the link was free
		return rateCut, fmt.Sprintf("rate limited, cut so deep after %s that the link was only %s busy", at.brief, busy)
	case b.Load < underused:
		return at.kind, fmt.Sprintf("rate limited, by %s, with that link left %s busy", at.text, busy)
	}
	return at.kind, "rate limited, by " + at.text
}

func awaited(b *trace.Bottleneck, at *trouble, waited units.Time, permits string) (kind, text string) {
	waiting := "waiting for " + permits
	switch alone := (b.Others*trace.ContendedShare < waited || at.pairs == 1) && !at.narrow; {
	case b.Mishap == trace.ControlLost:
		return lostGrant, waiting + ", or requests for them, that were lost on " + at.link + at.fault
	case !b.Used && b.Mishap == 0 && at.kind != busyLink:
		return pauseVictim, waiting + ", which were held up by the pauses of " + at.brief
	case at.kind == slowReceiver:
	case b.Drop == trace.Trimmed && b.Lost > 0:
	case alone && b.Lost > 0:
		return lostPacket, waiting + ", after " + losses(b, at)
	case alone:
		return grantRoundTrip, "waiting for the round trip of " + permits + ", over " + at.link
	}
	return at.kind, waiting + ", because of " + at.text
}

func recovered(b *trace.Bottleneck, at *trouble) (kind, text string) {
	switch {
	case b.Mishap == trace.ReplyLost:
		return lostReply, "recovering from a reply that was lost on " + at.link + at.fault
	case b.Mishap == trace.Refused:
		return receiverNotReady, "sending again what the receiver had no buffer for"
	case b.Mishap == trace.Overtaken:
		return needlessResend, "sending again what came out of order, because of " + at.text
	case b.Drop == trace.Trimmed:
		return trimmedPacket, "sending again " + losses(b, at)
	case b.Lost > 0 || b.Mishap == trace.OtherLost:
		return lostPacket, "recovering from " + losses(b, at)
	}
	return needlessResend, "sending again what was late and not lost, because of " + at.text
}

func losses(b *trace.Bottleneck, at *trouble) string {
	count := spelling.Count(int(b.Lost), "packet")
	if b.Lost == 0 {
		count = "packets of another message between its hosts"
	}
	switch b.Drop {
	case trace.NoMemory:
		return count + " that a full buffer dropped, under " + at.brief
	case trace.Trimmed:
		return count + " trimmed at " + trimmer(at)
	case trace.NoRoute:
		return count + " lost on " + at.link + at.fault + ", or for want of another route"
	case trace.ByWatchdog:
		return count + " that the PFC watchdog dropped at " + at.link
	default:
		return count + " lost on " + at.link + at.fault
	}
}

// trimmer names a link whose queue was full, and why it was.
func trimmer(at *trouble) string {
	switch {
	case at.kind == slowLink && !at.aside:
		return at.text
	case at.kind == unevenSpraying || at.kind == oversubscription:
		return at.link + ", because of " + at.kind
	}
	return at.link + ", because of " + at.text
}

// headers cost no more than this part of a flow's time.
const headers = 0.1

func queued(o *trace.Outcome, at *trouble, lost float64) (kind, text string) {
	unseen := 2*o.Fitted > o.Waits[results.Queueing]
	// A sprayed flow meets some queue on one of its paths, which explains nothing if it was not seen to wait.
	stray := at.sprayed && unseen && at.kind != slowLink
	switch {
	case stray:
	case o.Bottleneck.Congested || at.kind != slowLink && at.kind != busyLink:
		return at.kind, "queueing, because of " + at.text
	case at.kind == slowLink:
		return at.kind, "crossing " + at.text
	}
	if lost > headers && unseen {
		return slowPath, "on fewer or slower links than the fabric has between its hosts, such as " + at.link
	}
	return overhead, "on headers and short waits, the longest at " + at.link
}

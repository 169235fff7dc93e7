package explain

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// The kinds of trouble at a link.
const (
	incast           = "incast"
	hashCollision    = "hash collision"
	oversubscription = "oversubscription"
	slowLink         = "slow link"
	lossyLink        = "lossy link"
	slowReceiver     = "slow receiver"
	heldLink         = "held link"
	busyLink         = "busy link"
	unevenSpraying   = "uneven spraying"
)

// trouble is what was the matter with a link during a span.
type trouble struct {
	// brief is such as "the incast at h0", and text the same with its evidence.
	kind, brief, text string
	// from is the node that sends by the link.
	link, from string
	// fault is empty, or such as " (fault link-down)".
	fault string
	// narrow says that the link was slow for want of rate, and not for its length.
	narrow bool
	// sprayed says that it was one of many that its flows took, and aside that the trouble was at another of those.
	sprayed, aside bool
	// flows has those that used it, the heaviest first, between so many pairs of hosts.
	flows []int
	pairs int
}

func (t *trouble) is(kind, brief, evidence string) {
	t.kind, t.brief, t.text = kind, brief, brief+evidence
}

// troubleAt is as a flow met it, which may be trace.NoFlow.
func (l *links) troubleAt(source trace.Source, during span, flow int) trouble {
	p := source.Port
	used := l.usageOf(p, during)
	from, to := l.ends(p)
	t := trouble{link: l.name(p), from: from.Name, flows: used.flows, pairs: used.pairs, fault: l.faultText(p, during)}
	t.sprayed = l.sprays && l.ports[p].Sprayed && from.Role == device.Switch && to.Role == device.Switch
	switch {
	case l.ports[p].SlowReceiver && t.fault != "":
		t.is(slowReceiver, "the slow receiver "+to.Name, "")
	case source.Kind == trace.Peer:
		t.is(heldLink, to.Name+", which held "+t.link+" back"+t.fault, "")
	case l.findSlowness(&t, p, during):
	case l.replays && l.ports[p].Lossy && used.pairs <= 1:
		t.is(lossyLink, "the replays on the lossy link "+t.link, t.fault)
	case to.Role != device.Switch && used.severalSenders:
		t.is(incast, "the incast at "+to.Name, "")
	case t.sprayed:
		l.findSprayedCrowding(&t, p, during, flow)
	case from.Role == device.Switch && to.Role == device.Switch:
		l.findCrowding(&t, p, during, used)
	case l.isNarrowFor(p, used.flows):
		t.isNarrow(l.wire(p).Rate)
	case l.sprays && from.Role == device.Switch && used.pairs == 1 && source.Kind == trace.Queue && !l.enterAt(p, used.flows):
		t.is(unevenSpraying, "uneven spraying, which bunched packets at "+t.link, "")
		t.sprayed = true
	case source.Kind == trace.Grants:
		t.is(busyLink, "packets that waited for grants to "+to.Name, "")
	default:
		t.isBusy(used)
	}
	return t
}

func (l *links) faultText(p trace.Port, during span) string {
	if fault := l.faultOn(p, during); fault != nil {
		return " (fault " + fault.Kind + ")"
	}
	return ""
}

// findSlowness reports whether a fault has slowed a link, or it was built slower or longer than those beside it.
func (l *links) findSlowness(t *trouble, p trace.Port, during span) bool {
	own, slowness := l.wire(p), &l.ports[p].Slowness
	rate, delay := own.Rate, own.Delay
	if slowness.Until > 0 && during.overlap(slowness.From, slowness.Until) >= 0 {
		delay += slowness.Delay
		if slowness.Rate > 0 {
			rate = slowness.Rate
		}
	}
	fastest, shortest := own.Rate, own.Delay
	for _, other := range l.beside(p) {
		fastest, shortest = max(fastest, l.wire(other).Rate), min(shortest, l.wire(other).Delay)
	}
	switch {
	case rate < fastest:
		t.isNarrow(rate)
	case delay > 2*shortest:
		t.is(slowLink, "the long link "+t.link, " ("+spelling.Duration(delay.Nanoseconds())+")")
	default:
		return false
	}
	return true
}

// isNarrowFor reports whether a link is slower than that of the host which sent the most by it.
func (l *links) isNarrowFor(p trace.Port, flows []int) bool {
	return len(flows) > 0 && l.wire(p).Rate < l.plan.Nodes[l.plan.Flows[flows[0]].Src].Ports[0].Rate
}

// enterAt says that the heaviest of some flows comes to a port's switch straight from its host, and so by one path.
func (l *links) enterAt(p trace.Port, flows []int) bool {
	from, _ := l.ends(p)
	return len(flows) > 0 && !slices.ContainsFunc(l.byNode[l.plan.Flows[flows[0]].Src], func(own trace.Port) bool {
		_, to := l.ends(own)
		return to.Name != from.Name
	})
}

// findCrowding tells flows that met on one link from a tier that has too few.
func (l *links) findCrowding(t *trouble, p trace.Port, during span, used usage) {
	// Below this part of its load, the links beside one had room for what met on it.
	const uneven = 0.8
	others := l.beside(p)
	open, cut := l.stillOpen(others, used.flows, during)
	var load float64
	for _, other := range open {
		load += l.loadOf(other, during) / float64(len(open))
	}
	switch {
	case l.hashes && used.pairs > 1 && len(open) > 0 && load < uneven*used.load:
		t.is(hashCollision, "a hash collision on "+t.link,
			fmt.Sprintf(" (%d host pairs, while the links beside it were %s busy)", used.pairs, spelling.Percent(min(1, load))))
	case used.pairs == 1 && l.isNarrowFor(p, used.flows):
		t.isNarrow(l.wire(p).Rate)
	case used.pairs != 1 && cut != nil:
		t.is(oversubscription, "oversubscription at "+t.link, " (with "+cut.Target+" down)")
	case used.pairs != 1 && l.isOversubscribed(p, others, during):
		t.is(oversubscription, "oversubscription at "+t.link, "")
	default:
		t.isBusy(used)
	}
}

func (t *trouble) isNarrow(rate units.Rate) {
	t.is(slowLink, "the slow link "+t.link, " ("+spelling.Rate(float64(rate))+")")
	t.narrow = true
}

func (t *trouble) isBusy(used usage) {
	if used.pairs > 1 {
		t.is(busyLink, fmt.Sprintf("%d host pairs sharing %s", used.pairs, t.link), "")
	} else {
		t.is(busyLink, "the load on "+t.link, "")
	}
}

// isOversubscribed reports whether the lower switch of a link has less rate in it and those beside it than towards its hosts.
func (l *links) isOversubscribed(p trace.Port, beside []trace.Port, during span) bool {
	lower := l.end(p).Node
	if far := l.end(p ^ 1).Node; l.tiers[far] < l.tiers[lower] {
		lower = far
	}
	var above, below float64
	for _, port := range append(beside, p) {
		capacity := 1.0
		if fault := l.faultOn(port, during); fault != nil {
			capacity = fault.Capacity
		}
		above += capacity * float64(l.wire(port).Rate)
	}
	for _, port := range l.byNode[lower] {
		if l.tiers[l.end(port^1).Node] < l.tiers[lower] {
			below += float64(l.wire(port).Rate)
		}
	}
	return above < below
}

package fast

import (
	"cmp"
	"slices"

	"gselab/switchd/units"
)

// news is what a host tells the observer.
type news struct {
	at   units.Time
	kind newsKind
	// empties says that the connection has no message left, and notified that the bytes end a message which arrives as from.
	empties, notified bool
	connection        *connection
	from              arrival
	// Some bytes of a message of this size, which was posted then, were acknowledged at done.
	bytes, size  units.Bytes
	posted, done units.Time
	// aheadFrom, unless zero, says that they are served ahead of their time, which begins then.
	aheadFrom units.Time
	// to is the receiver of a delivery: one that it has had, or with served bytes one that is due at deliverAt.
	to        *host
	deliverAt units.Time
}

type newsKind uint8

const (
	// began is a post on a connection that had no message.
	began newsKind = iota
	// These three serve bytes: by packets, at a steady pace, and as in an earlier burst.
	simulated
	paced
	replayed
	// drained is the completion of a stale piece.
	drained
	delivered
	failed
)

func (c *connection) newsOf(now units.Time, kind newsKind, m *message, bytes units.Bytes) news {
	return news{
		at: now, kind: kind, connection: c, bytes: bytes, size: m.size, posted: m.posted, done: c.done,
		notified: m.notify && m.left == 0, from: arrival{c.host.id, m.tag},
	}
}

// observer takes in the hosts' news in order of time, between two runs of the mesh or during a skip.
type observer struct {
	*shared
	settling settling
	bursts   bursts
	skips    skips
	// busy counts the connections with messages, and stale the bytes of stale pieces.
	busy  int
	stale units.Bytes
	// signals has the busy connections that began with signals.
	signals map[*connection]bool
	// modelled has the connections that are withheld, and during a skip all others that it has met.
	modelled []*connection
	ahead    []aheadSpan
	// misfit weighs the replayed bytes that met another load than their record against those that did not.
	misfit float64
	// hasNewcomer says that a connection has begun that the evidence knows nothing of.
	hasNewcomer bool
	deliveries  deliveries
	// news is scratch for collect, which last found some at lastNews.
	news     []news
	lastNews units.Time
}

// collect takes the hosts' news, up to now. It reports whether it has set a host's timer.
func (o *observer) collect(now units.Time) (setTimers bool) {
	o.news = o.news[:0]
	for id, has := range o.hasNews {
		if !has {
			continue
		}
		h := o.hosts[id]
		for _, n := range h.news {
			if n.kind == delivered {
				n.to = h
			}
			o.news = append(o.news, n)
		}
		h.news, o.hasNews[id] = h.news[:0], false
	}
	order := make([]int32, len(o.news))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(o.news[a].at, o.news[b].at), cmp.Compare(a, b)) })
	for _, i := range order {
		n := &o.news[i]
		o.lastNews = now
		o.bursts.expire(min(n.at, now)) // it is later while stale pieces are drained
		o.take(n)
		if n.kind != delivered && n.to != nil {
			n.to.notify(max(now, n.deliverAt), notice{delivers: true, arrival: n.from})
			n.to.setTimer()
			setTimers = true
		}
	}
	o.bursts.expire(now)
	return setTimers
}

func (o *observer) take(n *news) {
	c := n.connection
	switch n.kind {
	case began:
		o.begin(n.at, c)
	case simulated:
		o.skips.simulated += n.bytes
		o.measureLatency(n)
		o.serve(n)
	case paced, replayed:
		if n.aheadFrom > 0 {
			o.ahead = append(o.ahead, aheadSpan{c, span{bytes: n.bytes, from: n.aheadFrom, to: n.done}})
		}
		o.serve(n)
	case drained:
		o.skips.drained += n.bytes
		o.stale -= n.bytes
		c.receiver().books.undrained -= n.bytes
	case delivered:
		o.deliveries.noteDelivery(n.at, delivery{n.from, n.to.id})
	case failed:
		o.stale -= n.bytes // they stay undrained in the books, as some may never arrive
		c.spoiled = true
		if n.empties {
			o.rest(n.at, c)
		}
	}
}

func (o *observer) begin(now units.Time, c *connection) {
	if c.parts == (parts{}) {
		c.parts = o.loads.partsOf(c.host.id+c.peer.id-c.receiver().id, c.receiver().id)
	}
	c.busy = true
	o.busy++
	if c.signals {
		o.signals[c] = true
	} else {
		o.engage(now, c)
	}
}

// engage begins or continues the burst of a connection that has more than signals.
func (o *observer) engage(now units.Time, c *connection) {
	isNew := o.bursts.begin(now, c, o.skip == nil && !c.withheld)
	if isNew && !c.steady {
		c.starts = min(c.starts, int(c.open.starts))
	}
	if c.withheld {
		o.list(c)
		return
	}
	o.bursts.simulate(c)
	o.hasNewcomer = o.hasNewcomer || isNew && !c.steady
	if o.skip == nil {
		o.settling.watch(c)
	}
}

func (o *observer) serve(n *news) {
	c := n.connection
	books := &c.receiver().books
	books.served += n.bytes
	if n.kind != simulated {
		books.skipped += n.bytes
		o.skips.skipped += n.bytes
	}
	if !c.signals {
		if !c.inBurst { // it had only signals when it began
			o.engage(n.at, c)
		}
		o.bursts.serve(n)
	}
	if n.empties {
		o.rest(n.done, c)
	}
}

func (o *observer) rest(since units.Time, c *connection) {
	if !c.busy {
		return
	}
	c.busy = false
	o.busy--
	if len(o.signals) > 0 {
		delete(o.signals, c)
	}
	if c.inBurst {
		o.bursts.rest(since, c)
	}
}

// measureLatency learns how long a signal takes, and how long before its completion a message is delivered.
func (o *observer) measureLatency(n *news) {
	c := n.connection
	c.enter(o.epoch)
	if n.posted < o.epochFrom {
		c.recoveredAt = n.at
	}
	isTypical := n.posted >= c.recoveredAt
	if c.signals && isTypical {
		o.noteSignal(c, n.at-n.posted)
	}
	if n.notified {
		o.deliveries.noteCompletion(n, isTypical)
	}
}

package roce

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/feed"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// Immediate data is a message's tag below the number of its other parts.
const partsShift = 24

// poster gives the application's messages to queue pairs, and reports their ends.
type poster struct {
	host       *nic.Host
	settings   *device.NICSettings
	queuePairs *queuePairs
	scheduler  *scheduler
	striper    *striper
	clearances *clearances
	admitter   *admitter
	feeds      *feed.Feeds

	// split has the messages that are spread over several queue pairs.
	split map[int]split
	// dealt is scratch for post.
	dealt []part
}

// part is one queue pair's share of a message: the packets from first up to end.
type part struct {
	links linkPair
	// index counts the queue pairs on those links.
	index      uint8
	first, end units.Bytes
}

type split struct {
	open    int
	failure string
}

func (p *poster) post(now units.Time, m *device.Message) {
	payload := p.settings.Payload
	p.dealt = p.striper.deal(p.dealt[:0], m, (m.Size+payload-1)/payload)
	if len(p.dealt) > 1 {
		p.split[m.ID] = split{open: len(p.dealt)}
	}
	budget := p.feeds.BudgetOf(m)
	for i, share := range p.dealt {
		key := connectionKey{
			peer: m.Dst, reads: m.Operation.Fetches(), atomics: m.Operation == device.FetchOp,
			persistent: p.clearances.needed() && m.Operation >= device.Put,
		}
		if m.Connection != 0 {
			key.name, key.links, key.part, key.priority = m.Connection, share.links, share.index, m.Priority
		}
		q := p.queuePairs.connect(now, key, nic.PriorityOf(p.settings, m.Priority, m.Size), share.links)
		t := transfer{id: m.ID, verb: verbs[m.Operation], immediate: m.Tag&device.MaxTag | uint32(len(p.dealt)-1)<<partsShift}
		t.budget = budget
		if t.verb == send && i > 0 { // the first stripe takes the receive buffer, and the others write to it
			t.verb = write
		}
		end := q.window.End
		for left := min(m.Size, share.end*payload) - share.first*payload; left > 0; left -= t.size {
			t.size = min(left, frame.MaxMessage)
			t.final = t.size == left
			t.notifies = t.final && m.Notify
			p.add(now, q, t)
		}
		if m.Continues {
			p.admitter.extend(now, q, end)
		}
		p.scheduler.schedule(now, q)
	}
}

func (p *poster) add(now units.Time, q *sender, t transfer) {
	if t.budget != nil && q.feed == nil {
		q.feed = p.feeds.New(q.parameters.RoundTrip, func(now units.Time, _ units.Bytes) { p.takeFed(now, q) })
	}
	q.add(t, p.settings.Payload)
	if q.feed != nil {
		q.feed.Add(now, t.budget, t.size)
	}
}

// takeFed lets a queue pair send one more packet.
func (p *poster) takeFed(now units.Time, q *sender) {
	q.window.End++
	p.admitter.foresee(now, q, q.window.End-1)
	p.scheduler.schedule(now, q)
}

// repost moves a flow off a reused queue pair that its peer, having
// restarted, no longer knows. A new connection would not have noticed.
func (p *poster) repost(now units.Time, stale *sender) {
	left := p.queuePairs.abandon(now, stale)
	q := p.queuePairs.open(now, p.queuePairs.newRequester(stale.key), stale.priority, p.striper.linksOf(stale))
	for _, t := range left {
		p.add(now, q, t)
	}
	p.scheduler.schedule(now, q)
}

// complete reports the messages that are acknowledged in full.
func (p *poster) complete(now units.Time, q *sender) {
	for len(q.transfers) > 0 && q.transfers[0].end <= q.window.Acked {
		t := q.transfers[0]
		q.transfers = q.transfers[:copy(q.transfers, q.transfers[1:])]
		if len(q.transfers) == 0 {
			p.queuePairs.stop(now, q)
			if q.key.name == 0 {
				p.queuePairs.release(q)
			}
		}
		if t.final {
			p.finish(now, t.id, "")
		}
	}
}

// giveUp is fail for a queue pair that has reached nic.retry_limit.
func (p *poster) giveUp(now units.Time, q *sender, reason string) {
	p.host.Counters.NIC.RetriesExceeded++
	p.fail(now, q, reason)
}

func (p *poster) fail(now units.Time, q *sender, reason string) {
	for _, t := range p.queuePairs.abandon(now, q) {
		if t.final {
			p.finish(now, t.id, reason)
		}
	}
}

// finish ends one part of a message, and with the last the message.
func (p *poster) finish(now units.Time, id int, failure string) {
	if s, found := p.split[id]; found {
		failure = cmp.Or(s.failure, failure)
		if s.open > 1 {
			p.split[id] = split{open: s.open - 1, failure: failure}
			return
		}
		delete(p.split, id)
	}
	p.host.Complete(now, device.Completion{ID: id, Failure: failure})
}

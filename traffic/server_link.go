package traffic

import (
	"slices"
	"sort"

	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic/internal/recent"
	"gselab/traffic/internal/server"
	"gselab/traffic/internal/stream"
)

// peerDown is the failure of a transfer inside a server whose poster is still up to hear of it.
const peerDown = "the other host in its server was down"

// serverLink is a player's end of the links inside its server.
type serverLink struct {
	// The server has so many hosts, from first on.
	first, hosts uint32
	// inbox has, from heard on, what the server has told, in order of time. outbox has what it has yet to take.
	inbox  []notice
	heard  int
	outbox []ServerTransfer
	host   uint32
	// underWay is by message ID.
	underWay recent.Map[transfer]
	// upSince is when the host last returned, and units.Never while it is down.
	upSince units.Time
}

// notice is what a host needs of a ServerNotice.
type notice struct {
	began, at      units.Time
	id             int
	relay          *server.Relay
	poster, tag    uint32
	notify, failed bool
}

func newServerLink(script *Script) serverLink {
	if script.Servers.Hosts < 2 {
		return serverLink{}
	}
	hosts := uint32(script.Servers.Hosts)
	return serverLink{first: script.Servers.Of(script.Host) * hosts, hosts: hosts, host: script.Host}
}

// carries reports whether a send goes by the server's links, all the way or to a proxy.
func (l *serverLink) carries(op *stream.Op) bool {
	return op.ByProxy || l.first <= op.Message.Dst && op.Message.Dst < l.first+l.hosts
}

// setUpSince also tells the server, which fails the transfers of a host that is down.
func (l *serverLink) setUpSince(now, since units.Time) {
	l.upSince = since
	l.outbox = append(l.outbox, ServerTransfer{At: now, Poster: l.host, UpSince: since})
}

func (l *serverLink) next() units.Time {
	if len(l.inbox) == 0 {
		return units.Never
	}
	return l.inbox[l.heard].at
}

// TakeTransfers hands over what the host has posted to its server. It is valid until the player is next called.
func (p *Player) TakeTransfers() []ServerTransfer {
	transfers := p.link.outbox
	p.link.outbox = transfers[:0]
	return transfers
}

// Hear takes a notice from the host's server, before the time that it names. A host hears of no transfer that was
// posted before it last returned: a crash drops the notices that have come, so it does not matter how early they are given.
func (p *Player) Hear(n *ServerNotice) {
	l, t := &p.link, &n.Transfer
	if t.At < l.upSince {
		return
	}
	l.add(notice{
		began: n.Began, at: n.At, id: t.Message.ID, relay: t.Relay, poster: t.Poster, tag: t.Message.Tag,
		notify: t.Message.Notify, failed: n.Failed,
	})
	if p.next() != p.timer {
		p.setTimer()
	}
}

func (l *serverLink) add(n notice) {
	if last := len(l.inbox) - 1; last < 0 || l.inbox[last].at <= n.at {
		l.inbox = append(l.inbox, n)
		return
	}
	waiting := l.inbox[l.heard:]
	place := sort.Search(len(waiting), func(i int) bool { return waiting[i].at > n.at })
	l.inbox = slices.Insert(l.inbox, l.heard+place, n)
}

// take returns the first in the inbox. The rest move up once they are fewer than those taken.
func (l *serverLink) take() notice {
	n := l.inbox[l.heard]
	l.heard++
	if left := l.inbox[l.heard:]; len(left) < l.heard {
		l.inbox, l.heard = append(l.inbox[:0], left...), 0
	}
	return n
}

func (p *Player) sendInServer(now units.Time, op *stream.Op) {
	t, own := p.postInServer(now, &op.Message)
	t.Party = op.Party
	own.token, own.start, own.flow, own.waits = op.Token, now, op.Flow, op.Party.Size > 0
	if op.ByProxy {
		t.Relay = &server.Relay{Message: op.Message, Flow: op.Flow, Token: op.Token}
		t.Message = device.Message{ID: t.Message.ID, Dst: op.Proxy, Size: op.Message.Size}
		// A connection's number is its own only among those to one receiver.
		t.Message.Connection, own.flow = int(op.Message.Dst)<<32|op.Message.Connection, op.ProxyFlow
	}
}

// postInServer returns what the server will get and what the host keeps, for the rest to be filled in.
func (p *Player) postInServer(now units.Time, m *device.Message) (*ServerTransfer, *transfer) {
	l := &p.link
	l.outbox = append(l.outbox, ServerTransfer{})
	t := &l.outbox[len(l.outbox)-1]
	t.At, t.Poster, t.Message = now, l.host, *m
	t.Message.ID = p.posted
	p.posted++
	return t, l.underWay.Add(t.Message.ID)
}

// takeNotice acts on the first in the inbox.
func (p *Player) takeNotice(now units.Time) {
	switch n := p.link.take(); {
	case n.poster == p.link.host:
		p.completeInServer(now, &n)
	case n.relay == nil && n.notify:
		p.stream.Arrived(now, n.poster, n.tag)
	case n.relay == nil:
	case n.relay.Done:
		p.stream.Ended(now, stream.End{Kind: stream.Send, Token: n.relay.Token, Flow: stream.NoFlow, Failure: n.relay.Failure})
	default:
		t, m := p.underWay.Add(p.posted), n.relay.Message
		t.token, t.flow, t.relayed, t.origin = n.relay.Token, n.relay.Flow, true, n.poster
		p.post(now, &m, t)
	}
}

func (p *Player) completeInServer(now units.Time, n *notice) {
	t := p.link.underWay.Find(n.id)
	p.link.underWay.Delete(n.id)
	t.start = n.began
	failure := ""
	if n.failed {
		failure = peerDown
	}
	p.noteEnd(now, t, failure)
	// A proxy tells how a relayed message ended, unless it never got it.
	if n.relay == nil || n.failed && !n.relay.Done {
		p.stream.Ended(now, stream.End{Kind: stream.Send, Token: t.token, Flow: t.flow, Failure: failure})
	}
}

// tellOrigin says how a message ended that this host sent as a proxy. Nothing waits for the end of a clear-to-send.
func (p *Player) tellOrigin(now units.Time, t *transfer, failure string) {
	if t.flow != stream.NoFlow {
		done, own := p.postInServer(now, &device.Message{Dst: t.origin})
		done.Relay, own.flow = &server.Relay{Token: t.token, Done: true, Failure: failure}, stream.NoFlow
	}
}

// crashInServer fails what the host had posted.
func (p *Player) crashInServer(now units.Time) {
	l := &p.link
	for _, id := range slices.Sorted(l.underWay.Keys()) {
		if t := l.underWay.Find(id); !t.waits {
			p.noteEnd(now, t, node.HostDown)
		}
	}
	l.underWay, l.inbox, l.heard = recent.Map[transfer]{}, nil, 0
	l.setUpSince(now, units.Never)
}

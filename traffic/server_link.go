package traffic

import (
	"maps"
	"slices"
	"sort"

	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic/internal/server"
	"gselab/traffic/internal/stream"
)

// peerDown is the failure of a transfer inside a server whose poster is still up to hear of it.
const peerDown = "the other host in its server was down"

// serverLink is a player's end of the links inside its server.
type serverLink struct {
	servers Servers
	host    uint32
	// outbox has what the server has yet to take, and inbox what it has told, in order of time.
	outbox []ServerTransfer
	inbox  []ServerNotice
	// underWay is by message ID.
	underWay map[int]transfer
	// upSince is when the host last returned, and units.Never while it is down.
	upSince units.Time
}

func newServerLink(script *Script) *serverLink {
	if script.Servers.Hosts < 2 {
		return nil
	}
	return &serverLink{servers: script.Servers, host: script.Host, underWay: map[int]transfer{}}
}

// carries reports whether a send goes by the server's links, all the way or to a proxy.
func (l *serverLink) carries(op *stream.Op) bool {
	return l != nil && (op.ByProxy || l.servers.Join(l.host, op.Message.Dst))
}

// setUpSince also tells the server, which fails the transfers of a host that is down.
func (l *serverLink) setUpSince(now, since units.Time) {
	l.upSince = since
	l.outbox = append(l.outbox, ServerTransfer{At: now, Poster: l.host, UpSince: since})
}

func (l *serverLink) next() units.Time {
	if l == nil || len(l.inbox) == 0 {
		return units.Never
	}
	return l.inbox[0].At
}

// TakeTransfers hands over what the host has posted to its server. It is valid until the player is next called.
func (p *Player) TakeTransfers() []ServerTransfer {
	if p.link == nil {
		return nil
	}
	transfers := p.link.outbox
	p.link.outbox = transfers[:0]
	return transfers
}

// Hear takes a notice from the host's server, before the time that it names. A host hears of no transfer that was
// posted before it last returned: a crash drops the notices that have come, so it does not matter how early they are given.
func (p *Player) Hear(n *ServerNotice) {
	l := p.link
	if n.Transfer.At < l.upSince {
		return
	}
	place := sort.Search(len(l.inbox), func(i int) bool { return l.inbox[i].At > n.At })
	l.inbox = slices.Insert(l.inbox, place, *n)
	if p.next() != p.timer {
		p.setTimer()
	}
}

func (p *Player) sendInServer(now units.Time, op *stream.Op) {
	t, flow := ServerTransfer{Message: op.Message, Party: op.Party}, op.Flow
	if op.ByProxy {
		t.Relay = &server.Relay{Message: op.Message, Flow: op.Flow, Token: op.Token}
		t.Message = device.Message{Dst: op.Proxy, Size: op.Message.Size}
		// A connection's number is its own only among those to one receiver.
		t.Message.Connection, flow = int(op.Message.Dst)<<32|op.Message.Connection, op.ProxyFlow
	}
	p.postInServer(now, t, transfer{token: op.Token, start: now, flow: flow, waits: op.Party.Size > 0})
}

func (p *Player) postInServer(now units.Time, t ServerTransfer, own transfer) {
	l := p.link
	t.At, t.Poster, t.Message.ID = now, l.host, p.posted
	p.posted++
	l.underWay[t.Message.ID], l.outbox = own, append(l.outbox, t)
}

// takeNotice acts on the first in the inbox.
func (p *Player) takeNotice(now units.Time) {
	n := p.link.inbox[0]
	p.link.inbox = slices.Delete(p.link.inbox, 0, 1)
	switch t := &n.Transfer; {
	case t.Poster == n.Host:
		p.completeInServer(now, &n)
	case t.Relay == nil && t.Message.Notify:
		p.stream.Arrived(now, t.Poster, t.Message.Tag)
	case t.Relay == nil:
	case t.Relay.Done:
		p.stream.Ended(now, stream.End{Kind: stream.Send, Token: t.Relay.Token, Flow: stream.NoFlow, Failure: t.Relay.Failure})
	default:
		p.post(now, t.Relay.Message, transfer{token: t.Relay.Token, start: now, flow: t.Relay.Flow, relayed: true, origin: t.Poster})
	}
}

func (p *Player) completeInServer(now units.Time, n *ServerNotice) {
	id := n.Transfer.Message.ID
	t := p.link.underWay[id]
	delete(p.link.underWay, id)
	t.start = n.Began
	failure := ""
	if n.Failed {
		failure = peerDown
	}
	p.noteEnd(now, t, failure)
	// A proxy tells how a relayed message ended, unless it never got it.
	if relay := n.Transfer.Relay; relay == nil || n.Failed && !relay.Done {
		p.stream.Ended(now, stream.End{Kind: stream.Send, Token: t.token, Flow: t.flow, Failure: failure})
	}
}

// tellOrigin says how a message ended that this host sent as a proxy. Nothing waits for the end of a clear-to-send.
func (p *Player) tellOrigin(now units.Time, t transfer, failure string) {
	if t.flow != stream.NoFlow {
		done := ServerTransfer{Message: device.Message{Dst: t.origin}, Relay: &server.Relay{Token: t.token, Done: true, Failure: failure}}
		p.postInServer(now, done, transfer{flow: stream.NoFlow})
	}
}

// crashInServer fails what the host had posted.
func (p *Player) crashInServer(now units.Time) {
	for _, id := range slices.Sorted(maps.Keys(p.link.underWay)) {
		if t := p.link.underWay[id]; !t.waits {
			p.noteEnd(now, t, node.HostDown)
		}
	}
	clear(p.link.underWay)
	p.link.inbox = nil
	p.link.setUpSince(now, units.Never)
}

package traffic

import (
	"slices"
	"sort"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/job"
	"gselab/traffic/internal/recent"
	"gselab/traffic/internal/stream"
)

// Player is the application that posts a script's flows to a NIC, each at its
// start or when its wait is over, and notes how they end. It is device code: it
// reads no clock and does no I/O. It keeps nothing of a flow that it has reported as ended.
type Player struct {
	nic device.NIC
	// timer is the last time given to the NIC.
	timer units.Time

	stream stream.Stream
	// pulling says that pull is on the stack, as it is when a NIC fails a message from within Post.
	pulling bool
	// computing is in order of end.
	computing []computation
	// underWay is by message ID, and the IDs from reported on are news.
	underWay         recent.Map[transfer]
	posted, reported int
	ended            []Outcome
	// link joins no hosts unless this one is in a server, and ranks is nil unless it has some.
	link  serverLink
	ranks *job.Host
	lost  []Loss
	// started is empty. It has room for the next Report's Posted.
	started []Outcome
}

type computation struct {
	token uint64
	end   units.Time
}

type transfer struct {
	token uint64
	start units.Time
	flow  int32
	// dst and tag are those of a message on the fabric.
	dst, tag uint32
	// relayed says that it is sent for the host origin, whose token it has.
	origin  uint32
	relayed bool
	// waits says that it starts only with its party.
	waits     bool
	unawaited bool
}

var _ device.Application = (*Player)(nil)

// NewPlayer returns a player of script.
func NewPlayer(script Script) *Player {
	var p *Player
	if len(script.Ranks) == 0 {
		p = newPlayer(newScriptStream(script))
	} else {
		s := newJobsStream(script)
		p = newPlayer(s)
		p.ranks = &s.ranks
	}
	p.link = newServerLink(&script)
	return p
}

func newPlayer(s stream.Stream) *Player { return &Player{stream: s} }

// Start posts the flows that start at time zero.
func (p *Player) Start(nic device.NIC) {
	p.nic = nic
	p.Wake(0)
}

// Wake posts the flows that are due, and sets the timer for the next.
func (p *Player) Wake(now units.Time) {
	p.stream.Wake(now)
	p.pull(now)
	for p.link.next() <= now {
		p.takeNotice(now)
		p.pull(now)
	}
	for len(p.computing) > 0 && p.computing[0].end <= now {
		token := p.computing[0].token
		p.computing = dropFirst(p.computing)
		p.stream.Ended(now, stream.End{Kind: stream.Compute, Token: token})
		p.pull(now)
	}
	p.setTimer()
}

// Completed notes the end of a flow, and posts what waited for it.
func (p *Player) Completed(now units.Time, c device.Completion) {
	t := p.underWay.Find(c.ID)
	if t == nil {
		panic("traffic: the NIC completed a message that is not under way")
	}
	p.underWay.Delete(c.ID)
	p.noteEnd(now, t, c.Failure)
	p.noteLoss(now, t, c.Failure)
	switch {
	case t.relayed:
		p.tellOrigin(now, t, c.Failure)
	case !t.unawaited:
		p.stream.Ended(now, stream.End{Kind: stream.Send, Token: t.token, Flow: t.flow, Failure: c.Failure})
		p.proceed(now)
	}
}

func (p *Player) noteEnd(now units.Time, t *transfer, failure string) {
	if t.flow != stream.NoFlow {
		p.ended = append(p.ended, Outcome{Flow: int(t.flow), Start: t.start, End: now, Failure: failure})
	}
}

// Delivered posts what waited for a message from another host.
func (p *Player) Delivered(now units.Time, src, tag uint32) {
	p.stream.Arrived(now, src, tag)
	p.proceed(now)
}

// proceed starts what the NIC's news has released.
func (p *Player) proceed(now units.Time) {
	if p.pulling {
		return
	}
	p.pull(now)
	if p.next() != p.timer {
		p.setTimer()
	}
}

// pull starts every operation that the stream has ready.
func (p *Player) pull(now units.Time) {
	p.pulling = true
	for op := p.stream.Next(); op != nil; op = p.stream.Next() {
		switch {
		case op.Kind == stream.Compute:
			p.compute(computation{token: op.Token, end: now + op.Duration})
		case p.link.carries(op):
			p.sendInServer(now, op)
		default:
			t := p.underWay.Add(p.posted)
			t.token, t.flow, t.unawaited = op.Token, op.Flow, op.Unawaited
			p.post(now, &op.Message, t)
		}
	}
	p.pulling = false
}

// post gives a message the next ID, under which t has been added.
func (p *Player) post(now units.Time, m *device.Message, t *transfer) {
	m.ID, t.start, t.dst, t.tag = p.posted, now, m.Dst, m.Tag
	p.posted++
	p.nic.Post(now, *m)
}

// FlowOf returns the flow of a message that is under way. One that only carries news of a trigger has none.
func (p *Player) FlowOf(message int) (flow int, found bool) {
	if t := p.underWay.Find(message); t != nil {
		return int(t.flow), t.flow != stream.NoFlow
	}
	return 0, false
}

func (p *Player) compute(c computation) {
	place := sort.Search(len(p.computing), func(i int) bool { return p.computing[i].end > c.end })
	p.computing = slices.Insert(p.computing, place, c)
}

func (p *Player) next() units.Time {
	next := min(p.stream.Due(), p.link.next())
	if len(p.computing) > 0 {
		next = min(next, p.computing[0].end)
	}
	return next
}

func (p *Player) setTimer() {
	p.timer = p.next()
	p.nic.WakeAt(p.timer)
}

// Crashed says that the host has gone down, with its messages. As with a real
// rank, its place in every job that had begun is lost: those flows that wait
// are never posted. Flows that only wait for their time carry on.
func (p *Player) Crashed(now units.Time) {
	p.computing = nil
	p.underWay = recent.Map[transfer]{}
	if p.link.hosts > 0 {
		p.crashInServer(now)
	}
	p.stream.Crashed(now)
	p.setTimer()
}

// Returned says that the host is up again.
func (p *Player) Returned(now units.Time) {
	if p.link.hosts > 0 {
		p.link.setUpSince(now, now)
	}
}

// Replayed says that the player has only been taken through what another played before the host went down. It drops its news.
func (p *Player) Replayed() {
	p.Report()
	p.TakeTransfers()
}

// Report hands over what has happened since the last call.
func (p *Player) Report() Report {
	r := Report{Ended: p.ended, Lost: p.lost, Posted: p.started, Idle: p.underWay.Len() == 0 && p.next() == units.Never}
	for ; p.reported < p.posted; p.reported++ {
		t := p.underWay.Find(p.reported)
		if t == nil {
			t = p.link.underWay.Find(p.reported)
		}
		if t != nil && t.flow != stream.NoFlow && !t.waits {
			r.Posted = append(r.Posted, Outcome{Flow: int(t.flow), Start: t.start})
		}
	}
	r.Working = p.link.next() < units.Never || p.ranks != nil && len(p.computing) > 0
	if p.ranks != nil {
		r.Marks, p.ranks.Marks = p.ranks.Marks, nil
	}
	p.ended, p.started, p.lost = nil, nil, nil
	return r
}

// Reuse takes back the memory of the Report that has just been made, once that has been read.
func (p *Player) Reuse(r *Report) {
	p.ended, p.started = r.Ended[:0], r.Posted[:0]
	if p.ranks != nil {
		p.ranks.Marks = r.Marks[:0]
	}
}

// dropFirst keeps the memory of a queue that it empties.
func dropFirst[T any](queue []T) []T {
	if len(queue) == 1 {
		return queue[:0]
	}
	return queue[1:]
}

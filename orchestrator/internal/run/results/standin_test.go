package results_test

import (
	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

// A stand-in NIC sends one message at a time at standInRate, and each arrives standInLatency later. A small one does not queue.
const (
	standInRate    = 400 * units.Gbps
	standInLatency = 2 * units.Microsecond
	smallMessage   = 64
)

// standIn plays a plan's hosts and servers without packets.
type standIn struct {
	now     units.Time
	nics    []standInNIC
	servers []standInServer
	agenda  agenda
	state   engine.State
	// messages and transfers count those on the fabric, but for small ones, and those in servers.
	messages, transfers int
}

type standInNIC struct {
	*standIn
	player      *traffic.Player
	server      *standInServer
	host        uint32
	free, timer units.Time
}

type standInServer struct {
	*traffic.Server
	timer units.Time
}

func newStandIn(plan *engine.Plan) *standIn {
	hosts := len(plan.Scripts)
	s := &standIn{nics: make([]standInNIC, hosts), servers: make([]standInServer, hosts/plan.Servers.Hosts)}
	s.state.Idle = make([]bool, hosts)
	for i := range s.servers {
		s.servers[i] = standInServer{traffic.NewServer(plan.Servers), units.Never}
	}
	for host := range uint32(hosts) {
		n := &s.nics[host]
		*n = standInNIC{standIn: s, player: traffic.NewPlayer(plan.Scripts[host]), server: &s.servers[plan.Servers.Of(host)], host: host}
		n.player.Start(n)
		n.passTransfers()
	}
	return s
}

func (n *standInNIC) Post(now units.Time, m device.Message) {
	if m.Size > smallMessage {
		n.messages++
		n.free = max(n.free, now) + standInRate.TimeFor(m.Size)
		now = n.free
	}
	if m.Notify {
		n.agenda.push(event{at: now + standInLatency, kind: delivery, host: m.Dst, src: n.host, number: m.Tag})
	}
	n.agenda.push(event{at: now + 2*standInLatency, kind: completion, host: n.host, number: uint32(m.ID)})
}

func (n *standInNIC) WakeAt(at units.Time) {
	if at != n.timer && at != units.Never {
		n.agenda.push(event{at: at, kind: timer, host: n.host})
	}
	n.timer = at
}

func (n *standInNIC) passTransfers() {
	if transfers := n.player.TakeTransfers(); len(transfers) > 0 {
		n.transfers += len(transfers)
		n.server.Post(transfers)
		n.planServer()
	}
}

// planServer has it run just after the hosts' events of an instant.
func (n *standInNIC) planServer() {
	if next := n.server.Next(); next < n.server.timer {
		n.server.timer = next
		n.agenda.push(event{at: next + 1, kind: serverTurn, host: n.host})
	}
}

// advance plays all before to, and returns what the hosts report.
func (s *standIn) advance(to units.Time) *engine.State {
	for len(s.agenda) > 0 && s.agenda[0].at < to {
		s.play(s.agenda.pop())
	}
	s.now = to
	s.state.Clear()
	for host := range s.nics {
		s.state.Collect(host, s.nics[host].player)
	}
	return &s.state
}

func (s *standIn) play(e event) {
	n := &s.nics[e.host]
	switch {
	case e.kind == delivery:
		n.player.Delivered(e.at, e.src, e.number)
	case e.kind == completion:
		n.player.Completed(e.at, device.Completion{ID: int(e.number)})
	case e.kind == timer && e.at == n.timer:
		n.timer = units.Never
		n.player.Wake(e.at)
	case e.kind == serverTurn && e.at == n.server.timer+1:
		notices := n.server.RunBefore(e.at)
		for i := range notices {
			s.nics[notices[i].Host].player.Hear(&notices[i])
		}
		n.server.timer = units.Never
		n.planServer()
	}
	n.passTransfers()
}

type eventKind uint8

const (
	delivery eventKind = iota
	completion
	timer
	serverTurn
)

type event struct {
	at                units.Time
	host, src, number uint32
	kind              eventKind
}

// before takes the hosts of an instant in order, as they lie in memory.
func (e *event) before(o *event) bool { return e.at < o.at || e.at == o.at && e.host < o.host }

// agenda is a heap with the earliest event first. Package container/heap would allocate each, and hide what is measured.
type agenda []event

func (a *agenda) push(e event) {
	*a = append(*a, e)
	heap, i := *a, len(*a)-1
	for ; i > 0 && e.before(&heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = e
}

func (a *agenda) pop() event {
	heap, i := *a, 0
	first, last := heap[0], heap[len(heap)-1]
	for child := 1; child < len(heap)-1; child = 2*i + 1 {
		if heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&last) {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i], *a = last, heap[:len(heap)-1]
	return first
}

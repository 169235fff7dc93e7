package trace

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
	"gselab/traffic"
)

// host is what the tracer keeps of a NIC.
type host struct {
	// flows has those that it has posted and that are under way, by the ID of their message.
	flows map[int]*flow
	// recent is the last of them that a packet was for, by the ID recentMessage.
	recent        *flow
	recentMessage int
	// copies has those of them that a fabric may multicast, one for each message.
	copies []*flow
	// explanation is what the transport said of the frame that it produced last.
	produced    *frame.Frame
	explanation device.Packet
	hold        device.Hold
	// unanswered counts the flows to it that await a reply.
	unanswered int
	// While the transport takes a frame, that is reply. What it completes meanwhile waits in completed.
	taking    bool
	reply     *packet
	completed []*flow
	// replies has those of the last nic.latency.
	replies []takenReply
	// busy is the time of all its data so far at nic.rate.
	busy units.Time
}

// flowOf returns that of a message, or nil.
func (h *host) flowOf(message int) *flow {
	if h.recent == nil || h.recentMessage != message {
		h.recent, h.recentMessage = h.flows[message], message
	}
	return h.recent
}

// application stands between a player and its NIC, to see the messages begin and end.
type application struct {
	*traffic.Player
	nic    device.NIC
	tracer *Tracer
	host   *host
	id     uint32
}

// Application returns what a host runs in the place of its player.
func (t *Tracer) Application(id int, player *traffic.Player) device.Application {
	return &application{Player: player, tracer: t, host: t.nodes[id].host, id: uint32(id)}
}

func (a *application) Start(nic device.NIC) {
	a.nic = nic
	a.Player.Start(a)
}

func (a *application) WakeAt(at units.Time) { a.nic.WakeAt(at) }

func (a *application) Post(now units.Time, m device.Message) {
	a.tracer.flush()
	if id, isFlow := a.FlowOf(m.ID); isFlow {
		a.host.flows[m.ID] = a.tracer.begin(a.host, &a.tracer.plan.Flows[id], a.tracer.ideal[id], now)
	} else {
		signal := &traffic.Flow{
			ID: NoFlow, Group: NoFlow, Src: a.id, Dst: m.Dst, Size: m.Size, Priority: m.Priority, OfProgram: traffic.IsOfProgram(&m),
		}
		a.host.flows[m.ID] = a.tracer.begin(a.host, signal, 0, now)
	}
	a.nic.Post(now, m)
}

func (a *application) Completed(now units.Time, c device.Completion) {
	a.tracer.flush()
	if f := a.host.flows[c.ID]; f != nil {
		delete(a.host.flows, c.ID)
		switch {
		case f.ended:
		case f.ID == NoFlow:
			a.tracer.forget(f)
		case c.Failure != "":
			a.tracer.abandon(f, now)
		case a.host.taking:
			a.host.completed = append(a.host.completed, f)
		default:
			a.tracer.complete(f, now, a.host.replyAt(now-a.tracer.nic.Latency))
		}
	}
	a.Player.Completed(now, c)
}

func (t *Tracer) begin(poster *host, planned *traffic.Flow, ideal, now units.Time) *flow {
	f, id := &flow{Flow: planned, start: now, ideal: ideal}, planned.ID
	if last := len(t.spares) - 1; last >= 0 {
		f.hops.slots, f.progress, t.spares = t.spares[last].slots, t.spares[last].progress, t.spares[:last]
		f.hops.slots = f.hops.slots[:min(len(f.hops.slots), fewestSlots)]
		clear(f.hops.slots)
	} else {
		f.progress = new(Progress)
	}
	*f.progress = Progress{Step: max(units.Nanosecond, ideal/progressSteps)}
	if down := t.downlink(f.Dst); down != nil {
		f.downlinkBusy = down.busy
	}
	if last := len(poster.copies) - 1; f.Copies > 1 && last >= 0 && id < poster.copies[last].ID+int(f.Copies) && id > poster.copies[last].ID {
		f.leader = poster.copies[last]
	} else if f.Copies > 1 {
		poster.copies = append(poster.copies, f)
	}
	key := Hosts{f.Src, f.Dst}
	if t.underWay[key] == nil {
		t.underWay[key] = new(pair)
	}
	t.underWay[key].add(f)
	return f
}

// forget takes a flow that has ended off the lists.
func (t *Tracer) forget(f *flow) {
	f.ended = true
	if f.pair.remove(f); len(f.pair.flows) == 0 {
		delete(t.underWay, Hosts{f.Src, f.Dst})
	}
	if f.awaitsReply {
		t.nodes[f.Dst].host.unanswered--
	}
	// The copies of a multicast go on using the hops of the first.
	if f.Copies <= 1 {
		t.spares = append(t.spares, spare{f.hops.slots, f.progress})
		f.hops, f.progress = hops{}, nil
	} else if f.leader == nil {
		poster := t.nodes[f.Poster()].host
		poster.copies = slices.DeleteFunc(poster.copies, func(other *flow) bool { return other == f })
	}
}

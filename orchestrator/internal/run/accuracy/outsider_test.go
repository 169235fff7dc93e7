package accuracy

import (
	"slices"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

type relayCounters struct {
	Packets int64 `json:"packets" help:"Data packets received."`
}

var (
	relayGroup  = device.NewCounterGroup[relayCounters]("relay")
	relayData   = frame.NewKind(frame.KindSpec{Number: 210, Name: "relay-data", Lane: frame.PriorityLane, Data: true})
	relayAck    = frame.NewKind(frame.KindSpec{Number: 211, Name: "relay-ack", Lane: frame.ControlLane})
	relayCommit = frame.NewKind(frame.KindSpec{Number: 212, Name: "relay-commit", Lane: frame.ControlLane})
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis: mechanism.HostTransport, Name: "relay", Summary: "sends one message after another, and trusts the fabric to lose nothing",
		Frames: []frame.Kind{relayData, relayAck, relayCommit}, Counters: relayGroup,
		Transport: func(h *mechanism.Host) mechanism.Transport {
			return &relay{Host: h, commits: map[uint32]device.Message{}}
		},
	})
}

// relay is a transport that fast-forward knows nothing of. It delivers a message only after its completion, when the sender commits it.
// Its data has the message's ID in QP, and 1 in PSN if it is the last packet.
type relay struct {
	*mechanism.Host
	queue []device.Message
	// commits has the messages with Notify, by ID.
	commits map[uint32]device.Message
}

func (r *relay) Post(now units.Time, m device.Message) {
	r.queue = append(r.queue, m)
	if m.Notify {
		r.commits[uint32(m.ID)] = m
	}
	r.PortTo(now, m.Dst, 0).Offer(now, m.Priority)
}

func (r *relay) Produce(_ units.Time, _ *mechanism.Port, priority uint8) *frame.Frame {
	i := slices.IndexFunc(r.queue, func(m device.Message) bool { return m.Priority == priority })
	if i < 0 {
		return nil
	}
	m, f := &r.queue[i], r.Originate(relayData)
	f.Dst, f.Priority, f.QP, f.Payload = m.Dst, priority, uint32(m.ID), uint16(min(m.Size, r.Settings.NIC.Payload))
	r.Resize(f)
	m.Size -= units.Bytes(f.Payload)
	if m.Size == 0 {
		f.PSN = 1
		r.queue = slices.Delete(r.queue, i, i+1)
	}
	return f
}

func (r *relay) Receive(now units.Time, in *mechanism.Port, f *frame.Frame) {
	answer := func(kind frame.Kind, arg uint32) {
		reply := r.Control(kind, f.Src, nil)
		reply.Arg = arg
		in.Send(now, reply)
	}
	switch f.Kind {
	case relayData:
		r.Counters.NIC.GoodputBytes += units.Bytes(f.Payload)
		relayGroup.Of(&r.Counters).Packets++
		if f.PSN == 1 {
			answer(relayAck, f.QP)
		}
	case relayAck:
		if m, notifies := r.commits[f.Arg]; notifies {
			answer(relayCommit, m.Tag)
		}
		r.Complete(now, device.Completion{ID: int(f.Arg)})
	case relayCommit:
		r.Deliver(now, f.Src, f.Arg)
	}
}

func TestAnOutsidersTransportIsSkippedAndKeepsItsTime(t *testing.T) {
	const fabric = "topology: {leaves: 1, spines: 0, hosts_per_leaf: 3}\n"
	for _, text := range []string{
		"traffic: [{pattern: allreduce, size: 24MB}]",
		"traffic: [{pattern: allgather, size: 48MB, library: nccl, nccl: {channels: 1}}]",
		"traffic: [{pattern: pingpong, from: h0, to: h1, size: 50KB, repeat: 400}]",
	} {
		const scheme = "{name: own, base: roce-pfc, transport: relay}"
		exact, fast := summaryOf(t, fabric+text, scheme, false, 1), summaryOf(t, fabric+text, scheme, true, 1)
		if fast.JobTimeNs == nil || fast.FastForward.SkippedBytesShare < 0.5 {
			t.Fatalf("%s: %d of %d flows completed, %+v", text, fast.FlowsCompleted, exact.FlowsCompleted, fast.FastForward)
		}
		near(t, text+": the time", *fast.JobTimeNs, *exact.JobTimeNs, 0.01)
		near(t, text+": its own counter", fast.Counters["relay.packets"], exact.Counters["relay.packets"], 0.1)
	}
}

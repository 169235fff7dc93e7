package mechanism_test

import (
	"slices"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/mechanism/mechanismtest"
	"gselab/switchd/units"
)

// The toy transport's data has a message's number in QP and SrcPort. An ACK has it in SrcPort, and the first packet missing in Arg.
var (
	toyData = frame.NewKind(frame.KindSpec{Number: 210, Name: "toy-data", Lane: frame.PriorityLane, Data: true})
	toyAck  = frame.NewKind(frame.KindSpec{Number: 211, Name: "toy-ack", Lane: frame.ControlLane})
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis: mechanism.HostTransport, Name: "toy", Summary: "a fixed window that goes back after a silence",
		Frames: []frame.Kind{toyData, toyAck},
		Transport: func(h *mechanism.Host) mechanism.Transport {
			t := &toy{Host: h, expected: map[[2]uint32]uint32{}}
			t.timer = h.NewTimer(t.goBack)
			return t
		},
	})
}

const toyWindow = 32

type toy struct {
	*mechanism.Host
	messages []*toyMessage
	timer    *mechanism.Timer
	// expected is keyed by source and message.
	expected map[[2]uint32]uint32
}

type toyMessage struct {
	device.Message
	next, acked, end  uint32
	timeout, goBackAt units.Time
}

func (t *toy) Post(now units.Time, m device.Message) {
	path := t.FlowTo(now, m.Dst)
	message := &toyMessage{Message: m, end: uint32((m.Size + path.Payload - 1) / path.Payload), timeout: 50 * path.RoundTrip}
	t.messages = append(t.messages, message)
	t.offer(now, message)
}

func (t *toy) offer(now units.Time, m *toyMessage) {
	m.goBackAt = now + m.timeout
	t.timer.NoLaterThan(m.goBackAt)
	t.PortTo(now, m.Dst, uint16(m.ID)).Offer(now, m.Priority)
}

func (t *toy) Produce(now units.Time, out *mechanism.Port, priority uint8) *frame.Frame {
	for _, m := range t.messages {
		if m.Priority != priority || m.next >= min(m.end, m.acked+toyWindow) || t.PortTo(now, m.Dst, uint16(m.ID)) != out {
			continue
		}
		payload := t.Settings.NIC.Payload
		f := t.Originate(toyData)
		f.Dst, f.Priority, f.SrcPort, f.QP, f.PSN = m.Dst, priority, uint16(m.ID), uint32(m.ID), m.next
		f.Payload = uint16(min(payload, m.Size-units.Bytes(m.next)*payload))
		t.Resize(f)
		m.next++
		return f
	}
	return nil
}

func (t *toy) Receive(now units.Time, in *mechanism.Port, f *frame.Frame) {
	switch f.Kind {
	case toyData:
		key := [2]uint32{f.Src, f.QP}
		if f.PSN == t.expected[key] {
			t.expected[key]++
			t.Counters.NIC.GoodputBytes += units.Bytes(f.Payload)
		}
		ack := t.Control(toyAck, f.Src, nil)
		ack.SrcPort, ack.Arg = f.SrcPort, t.expected[key]
		in.Send(now, ack)
	case toyAck:
		t.takeAck(now, f)
	}
}

func (t *toy) takeAck(now units.Time, ack *frame.Frame) {
	i := slices.IndexFunc(t.messages, func(m *toyMessage) bool { return uint16(m.ID) == ack.SrcPort })
	if i < 0 || ack.Arg <= t.messages[i].acked {
		return
	}
	m := t.messages[i]
	m.acked, m.next = ack.Arg, max(m.next, ack.Arg)
	if m.acked < m.end {
		t.offer(now, m)
		return
	}
	t.messages = slices.Delete(t.messages, i, i+1)
	t.Complete(now, device.Completion{ID: m.ID})
}

func (t *toy) goBack(now units.Time) {
	for _, m := range t.messages {
		if m.goBackAt <= now {
			m.next = m.acked
			t.offer(now, m)
		}
		t.timer.NoLaterThan(m.goBackAt)
	}
}

func TestATransportWithFramesOfItsOwnDeliversFlows(t *testing.T) {
	const packets = 200
	for _, base := range []string{"roce-pfc", "gse"} {
		s := mechanismtest.Scheme(t, base, mechanism.HostTransport, "toy")
		f := mechanismtest.NewFabric(t, s, mechanismtest.Shape{Leaves: 2, Spines: 2, HostsPerLeaf: 1})
		f.Send(0, 1, packets*4096, 0)
		sent := map[frame.Kind]int{}
		f.Watch(func(h mechanismtest.Hop) bool {
			if h.From[0] == 'h' {
				sent[h.Frame.Kind]++
			}
			return false
		})
		took, least := f.Finish(units.Millisecond), mechanismtest.Rate.TimeFor(packets*4096)
		if took > least*3/2 || sent[toyData] != packets || sent[toyAck] != packets || sent[frame.RoCE] != 0 {
			t.Errorf("%s: took %v of at least %v, with the frames %v", base, took, least, sent)
		}
		if done := f.Counters("h0").NIC.MessagesCompleted; done != 1 {
			t.Errorf("%s: %d messages completed", base, done)
		}
	}
	mechanismtest.Conform(t, mechanismtest.Scheme(t, "roce-pfc", mechanism.HostTransport, "toy"))
}

func TestWhatATransportCannotServeIsRefused(t *testing.T) {
	for base, want := range map[string]string{"gse-e2e": "holds packets back", "gsn-st": "only on RoCE's packets"} {
		p := switchd.Check(mechanismtest.Scheme(t, base, mechanism.HostTransport, "toy"))
		if len(p) != 1 || p[0].Warning || !strings.Contains(p[0].Message, want) {
			t.Errorf("%s: got %v", base, p)
		}
	}
}

func TestATransportThatDoesNotPaceFailsAMessageWithARate(t *testing.T) {
	f := fabrictest.New(t, fabrictest.Star(2), mechanismtest.Scheme(t, "roce-pfc", mechanism.HostTransport, "toy"), 1)
	flow := f.Flow(0, 1, units.MB)
	flow.Rate = units.Gbps
	f.RunUntil(units.Millisecond)
	if !strings.Contains(flow.Failure, "cannot hold a message to a rate") {
		t.Errorf("the failure is %q", flow.Failure)
	}
}

func TestEmptyNamesStandForRoCEOnAFixedPath(t *testing.T) {
	run := func(s *device.Settings) units.Time {
		f := mechanismtest.NewFabric(t, s, mechanismtest.Shape{Leaves: 2, Spines: 2, HostsPerLeaf: 1})
		f.Send(0, 1, units.MB, 0)
		return f.Finish(units.Millisecond)
	}
	s := mechanismtest.Scheme(t, "roce", mechanism.HostTransport, "roce")
	named := run(s)
	s.Transport, s.PathChoice = "", ""
	if unnamed := run(s); unnamed != named {
		t.Errorf("took %v, and %v with the names", unnamed, named)
	}
}

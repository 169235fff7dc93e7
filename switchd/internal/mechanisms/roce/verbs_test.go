package roce_test

import (
	"slices"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

const us = units.Microsecond

// pair returns two hosts on a switch under roce, with some settings changed.
func pair(t *testing.T, change func(*device.Settings)) *fabrictest.Fabric {
	s := fabrictest.Scheme("roce")
	if change != nil {
		change(s)
	}
	return fabrictest.New(t, fabrictest.Star(2), s, 1)
}

func TestEachVerbHasItsOpcodesAndItsArithmeticTime(t *testing.T) {
	for name, c := range map[string]struct {
		operation device.Operation
		notify    bool
		opcodes   []uint8
		// wire is the bytes in a row: three packets, the longest again at the switch, and twice the ACK or request.
		wire units.Bytes
	}{
		"write":           {device.Write, false, []uint8{0x06, 0x07, 0x08}, 3*4178 + 16 + 4194 + 2*86},
		"write with data": {device.Write, true, []uint8{0x06, 0x07, 0x09}, 3*4178 + 16 + 4 + 4194 + 2*86},
		"send":            {device.Send, false, []uint8{0x00, 0x01, 0x02}, 4*4178 + 2*86},
		"read":            {device.Read, false, []uint8{0x0C, 0x0D, 0x0E, 0x0F}, 3*4178 + 2*4 + 4182 + 2*98},
	} {
		f := pair(t, nil)
		flow := f.Flow(1, 0, 3*4096)
		flow.Operation, flow.Notify = c.operation, c.notify
		var opcodes []uint8
		f.Lose = func(h fabrictest.Hop) bool {
			if h.To == "leaf0" && h.IsData() {
				opcodes = append(opcodes, h.Opcode)
			}
			return false
		}
		took, want := f.Finish(units.Millisecond), fabrictest.Rate.TimeFor(c.wire)+4*us
		if took != want || !slices.Equal(opcodes, c.opcodes) {
			t.Errorf("%s: took %v, want %v; opcodes %#x", name, took, want, opcodes)
		}
	}
}

func TestReadAsksAgainFromAGapAndObeysCongestionControl(t *testing.T) {
	f := pair(t, nil)
	f.Flow(0, 1, 100*4096).Operation = device.Read
	f.Lose = fabrictest.LoseNth(10, data)
	f.Finish(100 * us)
	if reader, source := f.Counters("h0").NIC, f.Counters("h1").NIC; reader.ImpliedNAKs != 1 || source.ReadRequests != 2 {
		t.Errorf("reader %+v\nsource %+v", reader, source)
	}

	f = fabrictest.New(t, fabrictest.Star(3), fabrictest.Scheme("roce"), 1)
	f.Flow(0, 1, 8*units.MB).Operation = device.Read
	f.Flow(0, 2, 8*units.MB).Operation = device.Read
	f.Finish(20 * units.Millisecond)
	if handled, peak := f.Counters("h1").NIC.CNPsReceived, f.PortCounters("leaf0", "h0").PeakQueueBytes; handled == 0 || peak > 2*units.MB {
		t.Errorf("%d CNPs handled, and a queue of %v", handled, peak)
	}
}

func TestSendWithoutABufferWaitsAsLongAsTheRNRNAKSays(t *testing.T) {
	sends := func(limit int) (*fabrictest.Fabric, *fabrictest.Flow) {
		f := pair(t, func(s *device.Settings) {
			s.NIC.ReceiveBuffers, s.NIC.RepostTime, s.NIC.RNRWait, s.NIC.RNRRetryLimit = 2, 300*us, 100*us, limit
		})
		var last *fabrictest.Flow
		for range 3 {
			last = f.Flow(1, 0, 10*units.KB)
			last.Operation, last.Connection = device.Send, 1
		}
		f.RunUntil(units.Millisecond)
		return f, last
	}
	// 100 us is rounded up to 120 us, so the third try after the first finds the buffer back.
	f, last := sends(3)
	c := f.Counters("h0").NIC
	if last.Failure != "" || last.End < 3*124*us || last.End > 3*124*us+12*us || c.OutOfBuffer != 3 || c.NAKsSent != 0 {
		t.Errorf("ended at %v with %q; receiver %+v", last.End, last.Failure, c)
	}
	if f, last := sends(2); !strings.Contains(last.Failure, "RNR retry limit") || f.Counters("h1").NIC.RNRRetriesExceeded != 1 {
		t.Errorf("ended with %q", last.Failure)
	}
}

func TestWindowLimitsThroughputToItsSizePerRoundTrip(t *testing.T) {
	f := pair(t, func(s *device.Settings) { s.NIC.Window = 4 * 4096 })
	f.Flow(1, 0, 400*4096)
	roundTrip := fabrictest.Rate.TimeFor(2*4178+2*86) + 4*us
	if took := f.Finish(units.Millisecond); took < 100*roundTrip || took > 100*roundTrip+2*us {
		t.Errorf("took %v, want 100 round trips of %v", took, roundTrip)
	}
}

func TestCoalescedAcksAreFewerAndNoLater(t *testing.T) {
	f := pair(t, func(s *device.Settings) { s.NIC.AckEvery = 16 })
	f.Flow(1, 0, 100*4096)
	_, alone := hundredPackets(t)
	if took, sent := f.Finish(units.Millisecond), f.Counters("h0").Ports[0].TxFrames; took != alone || sent != 7 {
		t.Errorf("took %v against %v, with %d ACKs; want 7", took, alone, sent)
	}
}

func TestSelectiveRepeatResendsOnlyWhatWasLost(t *testing.T) {
	f := pair(t, func(s *device.Settings) { s.LossRecovery = "selective-repeat" })
	f.Flow(1, 0, 100*4096).Notify = true
	f.Lose = func(h fabrictest.Hop) bool {
		return data(h) && f.Lost < 3 && slices.Contains([]uint32{10, 11, 15}, h.PSN)
	}
	_, alone := hundredPackets(t)
	took := f.Finish(units.Millisecond)
	// Three more packets and the immediate data; after a gap, the switch lags by the last packet and not the first.
	if c := f.Counters("h1").NIC; c.RetransmittedPackets != 3 || took != alone+fabrictest.Rate.TimeFor(3*4178+4+4182-4194) {
		t.Errorf("took %v against %v; sender %+v", took, alone, c)
	}
}

func TestReorderToleranceDelaysTheNAKAlsoAtTheTail(t *testing.T) {
	f := pair(t, func(s *device.Settings) { s.LossRecovery, s.NIC.ReorderTolerance = "selective-repeat", 200*us })
	flow := f.Flow(1, 0, 100*4096)
	flow.Notify = true
	f.Lose = fabrictest.LoseNth(99, data)
	_, alone := hundredPackets(t)
	if late := f.Finish(units.Millisecond) - alone; late < 204*us || late > 206*us || flow.DeliveredAt < 200*us {
		t.Errorf("ended %v late, and was delivered at %v", late, flow.DeliveredAt)
	}
}

func TestMessageIsStripedOverQueuePairsAndEndsWithTheLast(t *testing.T) {
	f := pair(t, func(s *device.Settings) { s.NIC.QueuePairs = 4 })
	long, short := f.Flow(1, 0, 102*4096+1), f.Flow(1, 0, 1)
	long.Notify, short.Start = true, 100*us
	packets := map[uint16]int{}
	var lastArrival units.Time
	f.Lose = func(h fabrictest.Hop) bool {
		if h.To == "h0" && h.DoneAt < short.Start {
			packets[h.SrcPort]++
			lastArrival = h.DoneAt + fabrictest.Delay
		}
		return false
	}
	f.Finish(units.Millisecond)
	for _, count := range packets {
		if len(packets) != 4 || count < 25 || count > 26 || long.DeliveredAt != lastArrival {
			t.Fatalf("packets by source port %v; delivered at %v, the last arrived at %v", packets, long.DeliveredAt, lastArrival)
		}
	}
}

func TestLastingConnectionKeepsItsPathAndItsOrder(t *testing.T) {
	f := pair(t, nil)
	long, short, later := f.Flow(1, 0, units.MB), f.Flow(1, 0, 1), f.Flow(1, 0, 1)
	long.Connection, short.Connection, later.Connection, later.Start = 7, 7, 7, 500*us
	ports := map[uint16]bool{}
	f.Lose = func(h fabrictest.Hop) bool {
		if h.Kind == frame.RoCE {
			ports[h.SrcPort] = true
		}
		return false
	}
	if f.Finish(units.Millisecond); len(ports) != 1 || short.End <= long.End {
		t.Errorf("%d source ports; the messages ended at %v and %v", len(ports), long.End, short.End)
	}
}

func TestSendTakesOneBufferHoweverManyQueuePairs(t *testing.T) {
	f := pair(t, func(s *device.Settings) { s.NIC.QueuePairs, s.NIC.ReceiveBuffers, s.NIC.RepostTime = 16, 1, 100*us })
	f.Flow(1, 0, 100*units.KB).Operation = device.Send
	f.Finish(20 * us)
}

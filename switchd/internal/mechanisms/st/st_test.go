package st_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	us = units.Microsecond
	ms = units.Millisecond
	// The opcodes of frame.Schedule, as the manual gives them.
	rts, cts, regionRequest = 0, 1, 3
)

type hop = fabrictest.Hop

func rtsCTS() *device.Settings {
	s := fabrictest.Scheme("roce-pfc")
	s.CongestionControl = "rts-cts"
	return s
}

func isHost(name string) bool { return name[0] == 'h' }

func requireQuiet(t *testing.T, f *fabrictest.Fabric) {
	t.Helper()
	f.Settle(10 * ms)
	if left := f.Sum(func(c *device.Counters) int64 { return int64(c.ST.ReservedBytes) }); left != 0 {
		t.Errorf("%d bytes stay reserved", left)
	}
}

// auditor counts, from the frames alone, the data packets that start to leave a
// host before a Clear_To_Send for them has reached it.
type auditor struct {
	clears       map[way][]clearance
	sent, waived map[way]uint32
	data, early  int
}

type way struct {
	src, dst uint32
	priority uint8
}

type clearance struct {
	total uint32
	at    units.Time
}

func newAuditor() *auditor {
	return &auditor{clears: map[way][]clearance{}, sent: map[way]uint32{}, waived: map[way]uint32{}}
}

func (a *auditor) see(h hop) {
	switch {
	case h.Kind == frame.Schedule && h.Opcode == rts && isHost(h.From):
		a.waived[way{h.Src, h.Dst, h.GSE.Generation}] = h.Arg
	case h.Kind == frame.Schedule && h.Opcode == cts && isHost(h.To):
		w := way{h.Dst, h.Src, h.GSE.Generation}
		a.clears[w] = append(a.clears[w], clearance{h.GSE.Offset, h.DoneAt + fabrictest.Delay})
	case h.Kind == frame.RoCE && h.Payload > 0 && isHost(h.From):
		w, cleared := way{h.Src, h.Dst, h.Priority}, uint32(0)
		for _, c := range a.clears[w] {
			if c.at <= h.DoneAt-fabrictest.Rate.TimeFor(h.Wire()) {
				cleared = max(cleared, c.total)
			}
		}
		a.data++
		if a.sent[w]++; a.sent[w]+a.waived[w] > cleared {
			a.early++
		}
	}
}

func TestNoScheduledDataPrecedesItsCTS(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := rtsCTS()
		s.NIC.AckTimeout, s.NIC.RetryLimit, s.Switch.Keepalive = 500*us, 1000, 0
		s.LossRecovery = []string{"go-back-n", "selective-repeat"}[seed%2]
		s.NIC.QueuePairs = 1 + random.IntN(3)
		s.ST.Memory = []units.Bytes{0, 16 * units.KiB, 64 * units.KiB}[random.IntN(3)]
		if seed == 0 {
			s.CongestionControl = "none"
		}
		f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 2), s, seed)
		for range 10 {
			src := random.IntN(4)
			flow := f.Flow(src, (src+1+random.IntN(3))%4, units.Bytes(1+random.IntN(200_000)))
			flow.Start, flow.Connection = units.Time(random.IntN(100))*us, random.IntN(2)
			flow.Operation, flow.Priority = device.Operation(random.IntN(3)), uint8(2+random.IntN(2))
		}
		a, loss := newAuditor(), []float64{0, 0.002, 0.02}[seed%3]
		f.Lose = func(h hop) bool {
			lost := random.Float64() < loss || h.Kind == frame.Schedule && random.Float64() < 5*loss
			if !lost || !isHost(h.To) {
				a.see(h)
			}
			return lost
		}
		f.Finish(units.Second)
		if scheduled := seed != 0; a.data == 0 || scheduled && a.early != 0 || !scheduled && a.early != a.data {
			t.Errorf("seed %d, %s: %d of %d packets left before their CTS", seed, s.CongestionControl, a.early, a.data)
		}
		requireQuiet(t, f)
	}
}

func TestRoundTripsOfEachOperation(t *testing.T) {
	const roundTrip = 4 * us
	for operation, want := range map[device.Operation][2]float64{
		device.Write: {2, 2}, device.Send: {2, 2}, device.Read: {2, 2},
		device.Put: {2, 1}, device.Get: {2, 1}, device.FetchOp: {2, 1},
	} {
		for s, want := range map[*device.Settings][2]float64{rtsCTS(): want, fabrictest.Scheme("roce-pfc"): {1, 1}} {
			f := fabrictest.New(t, fabrictest.Star(2), s, 1)
			first, later := f.Flow(0, 1, 8), f.Flow(0, 1, 8)
			first.Operation, later.Operation, later.Start = operation, operation, 5*ms
			f.Finish(10 * ms)
			for i, flow := range []*fabrictest.Flow{first, later} {
				if got := float64(flow.Time()) / float64(roundTrip); math.Abs(got-want[i]) > 0.03 {
					t.Errorf("%s, operation %d, message %d: %.2f round trips, want %v", s.CongestionControl, operation, i, got, want[i])
				}
			}
		}
	}
}

func TestOneBlockOfMemoryCarriesOneBlockPerRoundTrip(t *testing.T) {
	const blocks = 50
	s := rtsCTS()
	s.ST.Block, s.ST.Memory = 32*units.KiB, 32*units.KiB
	f := fabrictest.New(t, fabrictest.Star(2), s, 1)
	f.Flow(0, 1, blocks*s.ST.Block)
	// The CTS crosses two links, and so does the block, whose last packet the switch stores.
	want := blocks*(4*us+fabrictest.LineTime(s.ST.Block+4096)) + 4*us
	if got := f.Finish(ms); got < want || got > want*101/100 || f.Counters("h1").ST.Clears != blocks {
		t.Errorf("took %v and %d blocks, want %v and %d", got, f.Counters("h1").ST.Clears, want, blocks)
	}
}

func TestDefaultMemoryFillsTheLinkHoweverFarTheSender(t *testing.T) {
	for _, delay := range []units.Time{us, 100 * us} {
		topology := fabrictest.LeafSpine(2, 1, 1)
		topology.Specs[0].Ports[0].Delay, topology.Specs[topology.ID("leaf0")].Ports[0].Delay = delay, delay
		f := fabrictest.New(t, topology, rtsCTS(), 1)
		flow := f.Flow(0, 1, 12*units.MB)
		if want := fabrictest.LineTime(flow.Size) + 4*(delay+3*us); f.Finish(10*ms) > want*101/100 {
			t.Errorf("delay %v: took %v, want %v", delay, flow.Time(), want)
		}
	}
}

func TestTheReceiverPacesAnIncast(t *testing.T) {
	const senders, size, memory = 32, 512 * units.KiB, 128 * units.KiB
	for _, control := range []string{"rts-cts", "none"} {
		s := fabrictest.Scheme("ecmp")
		s.CongestionControl, s.ST.Memory = control, memory
		f := fabrictest.New(t, fabrictest.Star(senders+1), s, 1)
		var flows []*fabrictest.Flow
		for src := range senders {
			flows = append(flows, f.Flow(src+1, 0, size))
		}
		f.RunUntil(2 * ms)
		queue := f.PortCounters("leaf0", "h0").PeakQueueBytes
		if paced := control == "rts-cts"; (queue <= memory) != paced {
			t.Errorf("%s: the queue reached %v", control, queue)
		} else if !paced {
			continue
		}
		line := fabrictest.LineTime(senders * size)
		for _, flow := range flows {
			earliest := line * 95 / 100
			if flow == flows[0] { // it finds the whole memory free
				earliest = fabrictest.LineTime(senders * (size - memory))
			}
			if flow.End < earliest || flow.End > line*101/100 {
				t.Errorf("h%d ended at %v of %v", flow.Src, flow.End, line)
			}
		}
		if peak := f.Counters("h0").ST.PeakReservedBytes; peak != memory || f.Drops() != 0 {
			t.Errorf("%v reserved, %d drops", peak, f.Drops())
		}
	}
}

func TestASlowReceiverIsNeverOverrun(t *testing.T) {
	topology := fabrictest.Star(9)
	topology.Inject("h0", node.Fault{Kind: node.SlowReceiver, Speed: units.Gbps, Until: units.Never})
	f := fabrictest.New(t, topology, rtsCTS(), 1)
	for src := range 8 {
		f.Flow(src+1, 0, 200*units.KB)
	}
	sent := units.Bytes(0)
	f.Lose = func(h hop) bool {
		if isHost(h.From) {
			sent += units.Bytes(h.Payload)
		}
		return false
	}
	for f.Now < 10*ms {
		f.RunUntil(f.Now + 100*us)
		if c := f.Counters("h0"); sent-c.NIC.GoodputBytes > c.ST.ReservedBytes {
			t.Fatalf("at %v, %v are under way and %v reserved", f.Now, sent-c.NIC.GoodputBytes, c.ST.ReservedBytes)
		}
	}
	f.Finish(20 * ms)
}

func TestLostPacketsDoNotEatTheMemory(t *testing.T) {
	s := rtsCTS()
	s.LossRecovery = "selective-repeat"
	f := fabrictest.New(t, fabrictest.Star(2), s, 1)
	flow, packets := f.Flow(0, 1, 16*units.MB), 0
	f.Lose = func(h hop) bool {
		if h.IsData() && h.To == "h1" && h.PSN%50 == 25 && int(h.PSN) > packets {
			packets = int(h.PSN)
			return true
		}
		return false
	}
	if want := fabrictest.LineTime(flow.Size) * 102 / 100; f.Finish(10*ms) > want*103/100 {
		t.Errorf("with 2%% lost it took %v, want %v", flow.Time(), want)
	}
}

func TestEachControlFrameMayBeLost(t *testing.T) {
	for nth := 1; nth <= 12; nth++ {
		s := rtsCTS()
		s.ST.Memory = s.ST.Block
		f := fabrictest.New(t, fabrictest.Star(2), s, 1)
		f.Flow(0, 1, 4*s.ST.Block)
		f.Flow(0, 1, 8).Operation = device.Put
		f.Lose = fabrictest.LoseNth(nth, func(h hop) bool { return h.Kind == frame.Schedule })
		if f.Finish(300 * us); f.Lost != 1 {
			t.Errorf("there was no frame %d to lose", nth)
		}
		requireQuiet(t, f)
	}
}

func TestADeadSendersMemoryGoesToOthersAndItMayComeBack(t *testing.T) {
	for _, back := range []units.Time{60 * us, 2 * ms} {
		topology := fabrictest.Star(3)
		topology.Inject("h1", node.Fault{Kind: node.NodeDown, At: 30 * us, Until: back})
		s := rtsCTS()
		s.ST.Memory = s.ST.Block
		f := fabrictest.New(t, topology, s, 1)
		f.Flow(1, 0, 10*units.MB)
		other, again := f.Flow(2, 0, 100*units.KB), f.Flow(1, 0, 100*units.KB)
		other.Start, again.Start = 40*us, back+20*us
		f.RunUntil(3 * ms)
		for _, flow := range []*fabrictest.Flow{other, again} {
			if flow.End == 0 || flow.Failure != "" || flow.Time() > 500*us {
				t.Errorf("back at %v: the flow from h%d ended at %v %s", back, flow.Src, flow.End, flow.Failure)
			}
		}
		requireQuiet(t, f)
	}
}

func TestARestartedReceiverClearsAgainAndItsRegionIsAcquiredAnew(t *testing.T) {
	topology := fabrictest.Star(2)
	topology.Inject("h0", node.Fault{Kind: node.NodeDown, At: 100 * us, Until: 200 * us})
	f := fabrictest.New(t, topology, rtsCTS(), 1)
	for _, start := range []units.Time{0, 300 * us} {
		write, put := f.Flow(1, 0, 100*units.KB), f.Flow(1, 0, 100*units.KB)
		write.Start, put.Start, put.Operation = start, start+50*us, device.Put
	}
	requests := 0
	f.Lose = func(h hop) bool {
		if h.Kind == frame.Schedule && h.Opcode == regionRequest && h.To == "h0" {
			requests++
		}
		return false
	}
	if f.RunUntil(500 * us); f.Counters("h1").NIC.MessagesCompleted != 4 || requests < 2 {
		t.Errorf("%d messages completed, with %d requests for a region", f.Counters("h1").NIC.MessagesCompleted, requests)
	}
	requireQuiet(t, f)
}

func TestMessagesToASilentPeerFailInTheTransportsTime(t *testing.T) {
	topology := fabrictest.Star(2)
	topology.Cut("h0", "leaf0", 0, units.Never)
	s := rtsCTS()
	f := fabrictest.New(t, topology, s, 1)
	write, put := f.Flow(1, 0, units.MB), f.Flow(1, 0, units.MB)
	put.Operation = device.Put
	f.RunUntil(40 * ms)
	patience := units.Time(s.NIC.RetryLimit+1) * switchd.TimersBetween(&topology.Specs[1].Config, 0).AckTimeout
	for flow, want := range map[*fabrictest.Flow]string{write: "Request_To_Send", put: "Request_Memory_Region"} {
		if !strings.Contains(flow.Failure, want) || flow.End < patience || flow.End > patience+ms {
			t.Errorf("ended at %v with %q, want %v and %s", flow.End, flow.Failure, patience, want)
		}
	}
	requireQuiet(t, f)
}

func TestMemoryHoldsABlockAndABlockAPacket(t *testing.T) {
	for key, st := range map[string]device.STSettings{"st.block": {Block: 1024}, "st.memory": {Block: 8192, Memory: 4096}} {
		s := rtsCTS()
		s.ST = st
		if problems := switchd.Check(s); len(problems) != 1 || problems[0].Key != key {
			t.Errorf("%+v: %v", st, problems)
		}
	}
}

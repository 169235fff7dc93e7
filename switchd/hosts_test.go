package switchd_test

import (
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// eachPreset runs a test on each preset's own copy of its settings.
func eachPreset(t *testing.T, test func(t *testing.T, s *device.Settings)) {
	t.Helper()
	for _, preset := range switchd.Presets() {
		t.Run(preset.Name, func(t *testing.T) { test(t, &preset.Settings) })
	}
}

func twoLeaves(t *testing.T, s *device.Settings) *fabrictest.Fabric {
	t.Helper()
	return fabrictest.New(t, fabrictest.LeafSpine(2, 2, 3), s, 1)
}

// setUp is the most that any preset adds to a lone flow on these fabrics: its trip, its ACK's, and a request before it.
const setUp = 45 * units.Microsecond

func requireTime(t *testing.T, what string, took, least, more units.Time) {
	t.Helper()
	if took < least || took > least+more {
		t.Errorf("%s took %v, want from %v to %v", what, took, least, least+more)
	}
}

func requireNoRecovery(t *testing.T, f *fabrictest.Fabric) {
	t.Helper()
	if n := f.Sum(func(c *device.Counters) int64 { return c.NIC.AckTimeouts + c.NIC.RetransmittedPackets + c.NIC.Probes }); n != 0 {
		t.Errorf("%d timeouts, probes and packets sent again", n)
	}
}

func TestAMessageTakesItsSizeOverItsRate(t *testing.T) {
	eachPreset(t, func(t *testing.T, s *device.Settings) {
		for rate, size := range map[units.Rate]units.Bytes{units.Mbps: 10_000, 20 * units.Gbps: 500_000, 80 * units.Gbps: 2_000_000} {
			s.NIC.AckEvery = 4
			f := twoLeaves(t, s)
			flow := f.Flow(0, 3, size)
			flow.Rate, flow.Notify = rate, true
			f.Finish(units.Second)
			requireTime(t, "a flow at "+rate.String(), flow.Time(), rate.TimeFor(size), setUp)
			requireNoRecovery(t, f)
		}
	})
}

func TestAConnectionSharesItsRateAndThenForgetsIt(t *testing.T) {
	const rate, size = 10 * units.Gbps, 125_000 // 100 µs
	eachPreset(t, func(t *testing.T, s *device.Settings) {
		f := twoLeaves(t, s)
		var flows []*fabrictest.Flow
		for _, m := range []struct {
			connection int
			rate       units.Rate
			start      units.Time
		}{{1, rate, 0}, {1, rate, 0}, {1, 0, 0}, {0, rate, 0}, {1, 0, units.Millisecond}, {0, 0, 2 * units.Millisecond}} {
			flow := f.Flow(0, 3, size)
			flow.Connection, flow.Rate, flow.Start = m.connection, m.rate, m.start
			flows = append(flows, flow)
		}
		f.Finish(units.Second)
		requireTime(t, "the second on a connection", flows[1].Time(), 2*rate.TimeFor(size), setUp)
		requireTime(t, "one without a rate behind it", flows[2].End, flows[1].End, setUp)
		requireTime(t, "one on its own", flows[3].Time(), rate.TimeFor(size), setUp)
		requireTime(t, "the connection's next", flows[4].Time(), fabrictest.LineTime(size), setUp)
		requireTime(t, "the queue pair's next", flows[5].Time(), fabrictest.LineTime(size), setUp)
	})
}

func TestASlowMessageLeavesTheRestOfItsLinkToOthers(t *testing.T) {
	const rate, size = 10 * units.Gbps, 4 * units.MB
	for _, scheme := range []string{"gse", "gse-feedback", "gse-e2e", "uet-rccc", "gsn-st", "roce-pfc"} {
		f := twoLeaves(t, fabrictest.Scheme(scheme))
		slow, fast := f.Flow(0, 3, size/4), f.Flow(4, 3, size)
		slow.Rate = rate
		f.Finish(units.Second)
		requireTime(t, scheme+"'s slow flow", slow.Time(), rate.TimeFor(size/4), setUp)
		requireTime(t, scheme+"'s fast flow", fast.Time(), fabrictest.LineTime(size), fabrictest.LineTime(size)/9+setUp)
	}
}

func TestAMessageThatWasHeldUpDoesNotMakeUpForIt(t *testing.T) {
	const rate, size, outage = 10 * units.Gbps, 1250 * units.KB, 500 * units.Microsecond
	topology := fabrictest.Star(2)
	topology.Inject("h1", node.Fault{Kind: node.PauseStorm, At: 0, Until: outage, Priorities: 0xFF})
	s := fabrictest.Scheme("roce-pfc")
	s.PFC.Threshold = 20 * units.KB
	f := fabrictest.New(t, topology, s, 1)
	flow := f.Flow(0, 1, size)
	flow.Rate = rate
	f.Finish(units.Second)
	// The switch and the backlog hold less than 50 µs of it.
	requireTime(t, "the flow", flow.Time(), rate.TimeFor(size)+outage-50*units.Microsecond, 50*units.Microsecond)
}

func TestALostPacketIsSentAgainWithoutWaitingForTheRate(t *testing.T) {
	const rate, size = units.Mbps, 3 * 4096
	for _, scheme := range []string{"roce", "gse-e2e", "iwarp", "uet", "uet-rccc", "mrc"} {
		f := twoLeaves(t, fabrictest.Scheme(scheme))
		f.Lose = fabrictest.LoseNth(1, func(h fabrictest.Hop) bool { return h.IsData() })
		flow := f.Flow(0, 3, size)
		flow.Rate = rate
		f.Finish(units.Second)
		requireTime(t, scheme, flow.Time(), rate.TimeFor(size), setUp)
		if f.Counters("h0").NIC.RetransmittedPackets == 0 {
			t.Errorf("%s sent nothing again", scheme)
		}
	}
}

func TestAMulticastWithARateIsStillSentOnce(t *testing.T) {
	for rate, size := range map[units.Rate]units.Bytes{units.Mbps: 10_000, 20 * units.Gbps: 500_000} {
		s := fabrictest.Scheme("fibre-channel")
		s.FibreChannel.Classes[3] = 6
		f := twoLeaves(t, s)
		for _, flow := range []*fabrictest.Flow{f.Flow(0, 3, size), f.Flow(0, 4, size)} {
			flow.Copies, flow.Rate = 2, rate
		}
		requireTime(t, "a multicast at "+rate.String(), f.Finish(units.Second), rate.TimeFor(size), setUp)
		requireNoRecovery(t, f)
		if sent := f.PortCounters("h0", "leaf0").TxDataPackets; sent != int64(size+4095)/4096 {
			t.Errorf("%d packets were sent for %v", sent, size)
		}
	}
}

func TestAReadWithARateFails(t *testing.T) {
	f := twoLeaves(t, fabrictest.Scheme("roce"))
	flow := f.Flow(0, 3, 10_000)
	flow.Operation, flow.Rate = device.Read, units.Gbps
	f.RunUntil(units.Millisecond)
	if !strings.Contains(flow.Failure, "use write, or no rate") {
		t.Errorf("the failure is %q", flow.Failure)
	}
}

func TestNICLatencyIsAddedOnceAtEachEnd(t *testing.T) {
	const latency = 5 * units.Millisecond // above every ACK timeout's least
	eachPreset(t, func(t *testing.T, s *device.Settings) {
		play := func(latency, start units.Time) *fabrictest.Flow {
			s.NIC.Latency = latency
			f := twoLeaves(t, s)
			flow := f.Flow(0, 3, 50_000)
			flow.Notify, flow.Start = true, start
			f.Finish(units.Second)
			requireNoRecovery(t, f)
			return flow
		}
		// Both reach the NIC at the same time.
		plain, late := play(0, latency), play(latency, 0)
		if late.End != plain.End+latency || late.DeliveredAt != plain.DeliveredAt+latency {
			t.Errorf("delivered at %v and complete at %v; without latency, at %v and %v",
				late.DeliveredAt, late.End, plain.DeliveredAt, plain.End)
		}
	})
}

func TestNICRateIsSharedEvenlyByAHostsLinks(t *testing.T) {
	const size = 200 * 4096
	topology := fabrictest.Star(2)
	topology.Link("h0", "leaf0", fabrictest.Rate)
	topology.Link("h1", "leaf0", fabrictest.Rate)
	s := fabrictest.Scheme("roce")
	s.NIC.Striping, s.NIC.Rate = true, fabrictest.Rate*5/4
	f := fabrictest.New(t, topology, s, 1)
	f.Flow(0, 1, size)
	// A link that took all that it could would leave the other to finish alone, at less than nic.rate.
	requireTime(t, "the flow", f.Finish(units.Second), fabrictest.LineTime(size)*4/5, 6*units.Microsecond)
}

func TestNICRateLimitsWhatAHostSendsAndTakesIn(t *testing.T) {
	const size = 50 * 4096
	for name, flows := range map[string][][2]int{"out": {{0, 3}, {0, 4}}, "in": {{3, 0}, {4, 0}}} {
		t.Run(name, func(t *testing.T) {
			eachPreset(t, func(t *testing.T, s *device.Settings) {
				s.NIC.Rate = fabrictest.Rate / 10
				f := twoLeaves(t, s)
				for _, hosts := range flows {
					f.Flow(hosts[0], hosts[1], size)
				}
				least := 10 * fabrictest.LineTime(2*size-4096)
				more := least/20 + setUp
				if s.CongestionControl == "timely" { // it cuts as deep after this queue as on links of that rate
					more = units.Second
				}
				requireTime(t, "the pair", f.Finish(units.Second), least, more)
				if n := f.Sum(func(c *device.Counters) int64 { return c.NIC.AckTimeouts + c.NIC.RetransmittedPackets }); n != 0 {
					t.Errorf("%d timeouts and packets sent again", n)
				}
			})
		})
	}
}

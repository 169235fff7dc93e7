package roce_test

import (
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func total(f *fabrictest.Fabric, figure func(*device.NICCounters) int64) int64 {
	return f.Sum(func(c *device.Counters) int64 { return figure(&c.NIC) })
}

func resent(c *device.NICCounters) int64 { return c.RetransmittedPackets }

func TestAProbeFindsWhatNothingFollowsWithinAFewRoundTrips(t *testing.T) {
	const roundTrip = 4 * 2340 * units.Nanosecond
	type hop = fabrictest.Hop
	leaves := func(h hop) bool { return h.From[0] == 'h' }
	for name, matches := range map[string]func(hop) bool{
		"the last packet":    func(h hop) bool { return h.Payload > 0 && h.EndsMessage() },
		"the last ACK":       func(h hop) bool { return h.Kind == frame.RoCE && h.Opcode == frame.OpAck && h.PSN == 9 },
		"the READ's request": func(h hop) bool { return h.Kind == frame.RoCE && h.Opcode == frame.OpReadRequest },
	} {
		losses := 0
		for _, scheme := range []string{"roce", "roce-spray", "gse", "gse-sr", "gse-e2e", "infiniband"} {
			for _, operation := range []device.Operation{device.Write, device.Send, device.Read} {
				run := func(lose func(hop) bool) (*fabrictest.Fabric, units.Time) {
					f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 1), fabrictest.Scheme(scheme), 1)
					f.Flow(0, 1, 10*4096).Operation, f.Lose = operation, lose
					return f, f.Finish(units.Second)
				}
				_, alone := run(nil)
				f, took := run(fabrictest.LoseNth(1, func(h hop) bool { return leaves(h) && matches(h) }))
				losses += int(f.Lost)
				if took > alone+10*roundTrip || total(f, resent) > 2 { // a READ repeats its request too
					t.Errorf("%s, operation %d, losing %s: %v against %v, and %d resent",
						scheme, operation, name, took, alone, total(f, resent))
				}
			}
		}
		if losses == 0 {
			t.Errorf("%s was never lost", name)
		}
	}
}

func TestAFlowGivesUpAfterItsProbesAndEightTimeouts(t *testing.T) {
	topology := fabrictest.LeafSpine(2, 1, 1)
	topology.Cut("leaf0", "spine0", 20*us, units.Never)
	f := fabrictest.New(t, topology, fabrictest.Scheme("roce"), 1)
	flow := f.Flow(1, 0, units.MB)
	f.RunUntil(100 * units.Millisecond)
	timers := switchd.TimersBetween(&topology.Specs[1].Config, 0)
	least := 8 * timers.AckTimeout
	if !strings.Contains(flow.Failure, "retry limit") || flow.End < least || flow.End > least+timers.Probing {
		t.Errorf("ended at %v with %q; want a failure soon after %v", flow.End, flow.Failure, least)
	}
}

func TestAPathThatPassesOnlyProbesFailsItsFlowInTheEnd(t *testing.T) {
	for _, operation := range []device.Operation{device.Write, device.Read} {
		f := fabrictest.New(t, fabrictest.Star(2), fabrictest.Scheme("roce"), 1)
		flow := f.Flow(1, 0, 4096)
		flow.Operation, f.Lose = operation, func(h fabrictest.Hop) bool { return h.Payload > 0 }
		if f.RunUntil(units.Second); !strings.Contains(flow.Failure, "in 64 timeouts") {
			t.Errorf("operation %d: ended at %v with %q", operation, flow.End, flow.Failure)
		}
	}
}

func TestAFullLossyQueueFailsNoFlow(t *testing.T) {
	const senders, size = 40, 500 * units.KB
	for _, scheme := range []string{"ecmp", "roce-ecn", "iwarp"} {
		s := fabrictest.Scheme(scheme)
		s.Switch.Buffer, s.NIC.RetryLimit = 200*units.KB, 1
		f := fabrictest.New(t, fabrictest.Star(senders+1), s, 1)
		for src := range senders {
			f.Flow(1+src, 0, size)
		}
		if took := f.Finish(units.Second); f.Drops() == 0 || took > 10*fabrictest.LineTime(senders*size) {
			t.Errorf("%s took %v, with %d drops", scheme, took, f.Drops())
		}
	}
}

func TestSelectiveRepeatKeepsWithinTheReceiversReach(t *testing.T) {
	const size, tolerance = 80_000 * 256, 2 * units.Millisecond
	run := func(recovery string) units.Time {
		s := fabrictest.Scheme("roce-pfc")
		s.LossRecovery, s.NIC.Payload, s.NIC.AckEvery, s.NIC.ReorderTolerance = recovery, 256, 64, tolerance
		f := fabrictest.New(t, fabrictest.Star(2), s, 1)
		f.Flow(1, 0, size)
		f.Lose = fabrictest.LoseNth(10, data)
		return f.Finish(units.Second)
	}
	if selective, goingBack := run("selective-repeat"), run("go-back-n"); selective > goingBack+tolerance {
		t.Errorf("selective repeat took %v, and go-back-N %v", selective, goingBack)
	}
}

func TestSprayingFindsALossQuicklyAndResendsNothingInAnIncast(t *testing.T) {
	for _, rate := range []units.Rate{25 * units.Gbps, 400 * units.Gbps} {
		fabric := func() *fabrictest.Fabric {
			topology := fabrictest.LeafSpine(4, 4, 4)
			for _, spec := range topology.Specs {
				for i := range spec.Ports {
					spec.Ports[i].Rate = rate
				}
			}
			s := fabrictest.Scheme("roce-spray")
			s.Switch.Buffer = 4 * units.MiB
			return fabrictest.New(t, topology, s, 1)
		}
		f := fabric()
		flow := f.Flow(4, 0, 20*4096)
		f.Lose = fabrictest.LoseNth(18, func(h fabrictest.Hop) bool { return h.IsData() && h.From == "h4" })
		roundTrip := 4 * (2*us + rate.TimeFor(4224))
		if f.Finish(units.Second); flow.Time() > rate.TimeFor(20*4178)+4*roundTrip || total(f, resent) != 1 {
			t.Errorf("%v: with one loss a flow took %v, and resent %d", rate, flow.Time(), total(f, resent))
		}
		f = fabric()
		for src := 4; src < 16; src++ {
			f.Flow(src, 0, units.MB)
		}
		if f.Finish(units.Second); total(f, resent) != 0 || f.FabricPauses() == 0 || f.OutOfOrder() == 0 {
			t.Errorf("%v: %d resent, with %d pauses and %d out of order", rate, total(f, resent), f.FabricPauses(), f.OutOfOrder())
		}
	}
}

// A loss must cost round trips, and not the time of a deep buffer or of a queue that has since drained.
func TestOneLossCostsNoMoreThanAFewRoundTripsWhateverTheQueues(t *testing.T) {
	for name, c := range map[string]struct {
		scheme           string
		operation        device.Operation
		senders, packets int
		nth              int
	}{
		"in a sprayed incast":         {"roce-spray", device.Write, 12, 200, 150},
		"in a sprayed READ":           {"roce-spray", device.Read, 1, 200, 50},
		"before a window's first ACK": {"iwarp", device.Write, 1, 1, 1},
	} {
		run := func(nth int) units.Time {
			s := fabrictest.Scheme(c.scheme)
			s.Switch.Buffer, s.Marking = 512*units.MiB, "none"
			f := fabrictest.New(t, fabrictest.LeafSpine(4, 4, 4), s, 1)
			for src := range c.senders {
				f.Flow(4+src, 0, units.Bytes(c.packets)*4096).Operation = c.operation
			}
			f.Lose = fabrictest.LoseNth(nth, func(h fabrictest.Hop) bool { return h.Payload > 0 && (h.From == "h4" || h.From == "h0") })
			return f.Finish(units.Second)
		}
		if took, alone := run(c.nth), run(0); took <= alone || took > alone+80*us {
			t.Errorf("%s: %v against %v", name, took, alone)
		}
	}
}

func TestANICThatFallsQuietProbesWithoutWaitingForItsSlowestQueuePair(t *testing.T) {
	run := func(loses bool) units.Time {
		topology := fabrictest.LeafSpine(2, 1, 40)
		topology.SetRate("leaf0", "spine0", 10*units.Gbps)
		f := fabrictest.New(t, topology, fabrictest.Scheme("roce-pfc"), 1)
		for dst := range 40 {
			f.Flow(0, 40+dst, 5*4096)
		}
		f.Lose = fabrictest.LoseNth(1, func(h fabrictest.Hop) bool { return loses && h.To == "h79" && h.Payload > 0 && h.EndsMessage() })
		return f.Finish(units.Second)
	}
	// Each queue pair hears every 134 us, and so would wait twice that and four round trips of 15 us.
	if took, alone := run(true), run(false); took <= alone || took > alone+120*us {
		t.Errorf("%v against %v", took, alone)
	}
}

func TestOutOfSequenceCountsPacketsAndNotNAKs(t *testing.T) {
	f, _ := hundredPackets(t)
	f.Lose = fabrictest.LoseNth(10, data)
	f.Finish(units.Millisecond)
	if c := f.Counters("h0").NIC; c.OutOfSequence != 15 || c.NAKsSent != 1 {
		t.Errorf("%d out of sequence, and %d NAKs", c.OutOfSequence, c.NAKsSent)
	}
}

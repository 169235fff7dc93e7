package roce_test

import (
	"strings"
	"testing"

	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func data(h fabrictest.Hop) bool { return h.From == "h1" && h.IsData() }
func acks(h fabrictest.Hop) bool { return h.From == "h0" && h.Opcode == frame.OpAck }
func naks(h fabrictest.Hop) bool { return acks(h) && h.Syndrome() == frame.SyndromeSequenceNAK }

// hundredPackets is a flow whose time alone is: its frames with one RETH and
// one frame again at the switch, an ACK twice, and four cables.
func hundredPackets(t *testing.T) (f *fabrictest.Fabric, alone units.Time) {
	f = fabrictest.New(t, fabrictest.Star(2), fabrictest.Scheme("roce"), 1)
	f.Flow(1, 0, 100*4096)
	return f, fabrictest.Rate.TimeFor(100*4178+16+4194+2*86) + 4*fabrictest.Delay
}

func TestLoneFlowTakesExactlyItsArithmeticTime(t *testing.T) {
	f, alone := hundredPackets(t)
	if took := f.Finish(units.Millisecond); took != alone {
		t.Errorf("took %v, want %v", took, alone)
	}
}

func TestGoBackNResendsAllThatFollowedALoss(t *testing.T) {
	f, alone := hundredPackets(t)
	f.Lose = fabrictest.LoseNth(10, data)
	took := f.Finish(units.Millisecond)
	sender, receiver := f.Counters("h1").NIC, f.Counters("h0").NIC
	// The NAK comes back 4.35 us after the next packet has left: 14 more have begun by then.
	if sender.RetransmittedPackets != 16 || receiver.OutOfOrderPackets != 15 || receiver.NAKsSent != 1 || sender.AckTimeouts != 0 {
		t.Errorf("sender %+v\nreceiver %+v", sender, receiver)
	}
	if want := alone + fabrictest.Rate.TimeFor(16*4178); took != want && took != want-fabrictest.Rate.TimeFor(16) {
		t.Errorf("took %v, want %v", took, want)
	}
}

func TestAckTimeoutRecoversWhatNothingFollows(t *testing.T) {
	lostData, lostNAK := fabrictest.LoseNth(10, data), fabrictest.LoseNth(1, naks)
	for name, lose := range map[string]func(fabrictest.Hop) bool{
		"the last packet": fabrictest.LoseNth(100, data),
		"the last ACK":    fabrictest.LoseNth(100, acks),
		"a NAK":           func(h fabrictest.Hop) bool { return lostData(h) || lostNAK(h) },
	} {
		f, alone := hundredPackets(t)
		f.Specs[0].Settings.NIC.AckTimeout, f.Lose = 4*units.Millisecond, lose
		late := f.Finish(10*units.Millisecond) - alone - 4*units.Millisecond
		if timeouts := f.Counters("h1").NIC.AckTimeouts; timeouts != 1 || late < 0 || late > 10*units.Microsecond {
			t.Errorf("losing %s: %d timeouts, and %v on top of one", name, timeouts, late)
		}
	}
}

func TestAckTimeoutRestartsOnProgress(t *testing.T) {
	s := fabrictest.Scheme("roce")
	s.NIC.AckTimeout = 10 * units.Microsecond
	f := fabrictest.New(t, fabrictest.Star(2), s, 1)
	f.Flow(1, 0, 4*units.MB)
	if f.Finish(units.Millisecond); f.Counters("h1").NIC.AckTimeouts != 0 {
		t.Error("a flow that makes progress timed out")
	}
}

func TestPartitionFailsAFlowWithAReasonAndSparesTheNext(t *testing.T) {
	for _, scheme := range []string{"roce", "gse"} {
		topology := fabrictest.LeafSpine(2, 1, 1)
		topology.Cut("leaf0", "spine0", 20*units.Microsecond, 40*units.Millisecond)
		s := fabrictest.Scheme(scheme)
		s.NIC.AckTimeout = 4 * units.Millisecond
		f := fabrictest.New(t, topology, s, 1)
		cut, next := f.Flow(1, 0, units.MB), f.Flow(1, 0, units.MB)
		next.Start = 41 * units.Millisecond
		f.RunUntil(42 * units.Millisecond)
		if !strings.Contains(cut.Failure, "retry limit") || cut.End/units.Millisecond != 8*4 {
			t.Errorf("%s: ended at %v with %q, want a failure after 8 timeouts", scheme, cut.End, cut.Failure)
		}
		if next.End == 0 || next.Failure != "" {
			t.Errorf("%s: the next flow ended at %v with %q", scheme, next.End, next.Failure)
		}
	}
}

func TestCNPsKeepTheirGap(t *testing.T) {
	s := fabrictest.Scheme("roce")
	s.CongestionControl, s.ECN.Kmin, s.ECN.Kmax = "none", 0, 0
	f := fabrictest.New(t, fabrictest.Star(3), s, 1)
	f.Flow(1, 0, units.MB)
	f.Flow(2, 0, units.MB)
	took := f.Finish(units.Millisecond)
	most := int64(2 * took / s.DCQCN.CNPGap)
	if c := f.Counters("h0").NIC; c.CNPsSent > most || c.CNPsSent < most*9/10 || c.MarkedPackets < 480 {
		t.Errorf("%d CNPs for %d marks, want nearly %d", c.CNPsSent, c.MarkedPackets, most)
	}
}

func TestFinishedQueuePairsAreReused(t *testing.T) {
	f := fabrictest.New(t, fabrictest.Star(2), fabrictest.Scheme("roce"), 1)
	for i := range 50 {
		f.Flow(1, 0, 5000).Start = units.Time(i) * 10 * units.Microsecond
	}
	pairs, ports := map[uint32]bool{}, map[uint16]bool{}
	f.Lose = func(h fabrictest.Hop) bool {
		if data(h) {
			pairs[h.QP], ports[h.SrcPort] = true, true
		}
		return false
	}
	if f.Finish(units.Millisecond); len(pairs) != 1 || len(ports) < 45 {
		t.Errorf("%d queue pairs with %d source ports, want one, with a new port for each flow", len(pairs), len(ports))
	}
}

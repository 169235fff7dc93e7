package fibrechannel_test

import (
	"slices"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func timeouts(f *fabrictest.Fabric) int64 {
	return f.Sum(func(c *device.Counters) int64 { return c.NIC.AckTimeouts })
}

func byEnd(a, b *fabrictest.Flow) int { return int(a.End - b.End) }

func TestClass1ConnectionsTakeALinkInTurn(t *testing.T) {
	const size = 2 * units.MB
	for priority, inTurn := range map[uint8]bool{1: true, 2: false} {
		s := scheme()
		if inTurn {
			s.NIC.AckTimeout, s.NIC.RetryLimit = 100*us, 0 // shorter than any wait
		}
		f := fabrictest.New(t, fabrictest.LeafSpine(3, 2, 2), s, 1)
		var flows []*fabrictest.Flow
		for i, src := range []int{4, 1, 3, 2, 5} {
			flows = append(flows, flow(f, src, 0, size, priority))
			flows[i].Start = units.Time(i) * 10 * us
		}
		f.Finish(units.Second)
		slices.SortFunc(flows, byEnd)
		turns := true
		for i, each := range flows {
			least := units.Time(i+1) * fabrictest.LineTime(size)
			turns = turns && each.End > least && each.End < least+units.Time(i+1)*45*us
		}
		if turns != inTurn || f.Drops() != 0 {
			t.Errorf("class %d: ends %v %v %v %v %v", priority, flows[0].End, flows[1].End, flows[2].End, flows[3].End, flows[4].End)
		}
		f.Settle(50 * units.Millisecond)
	}
}

func TestARequestForTwoBusyLinksIsNotOvertakenForEver(t *testing.T) {
	// h0's link and h1's are each wanted for 2 ms by a stream of connections, and never free at once.
	f := fabrictest.New(t, fabrictest.Star(44), scheme(), 1)
	for i := range 21 {
		flow(f, 0, 2+i, units.MB, 1).Start = units.Time(i) * 80 * us
		flow(f, 23+i, 1, units.MB, 1).Start = units.Time(i)*80*us + 40*us
	}
	both := flow(f, 0, 1, 4096, 1)
	both.Start = 100 * us
	if f.Finish(units.Second); both.Time() > units.Millisecond {
		t.Errorf("it waited %v", both.Time())
	}
}

func TestConnectionsFindTheFreePaths(t *testing.T) {
	f := fabrictest.New(t, fabrictest.LeafSpine(2, 4, 4), scheme(), 1)
	for src := range 4 {
		flow(f, src, 4+src, 8*units.MB, 1)
	}
	if took := f.Finish(units.Second); !near(took, fabrictest.LineTime(8*units.MB), 0.04) {
		t.Errorf("four connections over four spines took %v", took)
	}
}

func TestClass4IsGivenItsFractionAndHeldToIt(t *testing.T) {
	const size = 2 * units.MB
	for _, rivals := range []int{0, 4} {
		for _, fraction := range []units.Fraction{0.1, 0.6} {
			s := scheme()
			s.FibreChannel.Fraction = fraction
			topology := fabrictest.Star(6)
			topology.SetRate("h0", "leaf0", 50*units.Gbps)
			f := fabrictest.New(t, topology, s, 1)
			reserved := flow(f, 1, 0, size, 4)
			for i := range rivals {
				flow(f, 2+i, 0, 5*size, 3)
			}
			f.Finish(units.Second)
			if want := units.Time(2*float64(fabrictest.LineTime(size))/float64(fraction)) + 10*us; !near(reserved.Time(), want, 0.01) {
				t.Errorf("%v beside %d flows: took %v, want %v", fraction, rivals, reserved.Time(), want)
			}
		}
	}
}

func TestAFifthQuarterOfALinkIsRefused(t *testing.T) {
	f := fabrictest.New(t, fabrictest.Star(6), scheme(), 1)
	var flows []*fabrictest.Flow
	for src := 1; src <= 5; src++ {
		flows = append(flows, flow(f, src, 0, 2*units.MB, 4))
	}
	f.Finish(units.Second)
	slices.SortFunc(flows, byEnd)
	if one := 4 * fabrictest.LineTime(2*units.MB); !near(flows[3].End, one, 0.03) || !near(flows[4].End, 2*one, 0.03) {
		t.Errorf("the fourth ended at %v and the fifth at %v; one takes %v", flows[3].End, flows[4].End, one)
	}
}

func TestIntermixFillsWhatClass1LeavesUnderAnyScheduler(t *testing.T) {
	const size = 8 * units.MB
	line := fabrictest.LineTime(size)
	for _, scheduler := range switchd.Choices("port_scheduling") {
		// The class 1 source has half the rate of the link that the two share.
		for intermix, want := range map[bool]units.Time{true: 2 * line, false: 3 * line} {
			s := scheme()
			s.PortScheduling, s.FibreChannel.Intermix = scheduler, intermix
			s.Queues.Strict = []int{3, 6, 7}
			topology := fabrictest.Star(3)
			topology.SetRate("h1", "leaf0", 50*units.Gbps)
			f := fabrictest.New(t, topology, s, 1)
			dedicated, other := flow(f, 1, 0, size, 1), flow(f, 2, 0, size, 3)
			other.Start = 10 * us
			if f.Finish(units.Second); !near(dedicated.End, 2*line, 0.02) || !near(other.End, want, 0.02) {
				t.Errorf("%s, intermix %v: class 1 took %v of %v, class 3 %v of %v", scheduler, intermix, dedicated.End, 2*line, other.End, want)
			}
		}
	}
}

func TestBarredFramesDoNotHoldUpAConnectionsStatus(t *testing.T) {
	s := scheme()
	s.NIC.AckTimeout = 300 * us
	f := fabrictest.New(t, fabrictest.Star(2), s, 1)
	flow(f, 0, 1, 8*units.MB, 1)
	flow(f, 1, 0, 8*units.MB, 1)
	if took := f.Finish(units.Second); !near(took, fabrictest.LineTime(8*units.MB), 0.04) || timeouts(f) != 0 {
		t.Errorf("opposite connections took %v, with %d timeouts", took, timeouts(f))
	}

	// Class 3 from h0 fills the switch's buffers for h0's link, on which h0 also acknowledges.
	f = fabrictest.New(t, fabrictest.Star(4), s, 1)
	toH0 := flow(f, 1, 0, 8*units.MB, 1)
	flow(f, 2, 3, 8*units.MB, 1)
	flow(f, 0, 3, 8*units.MB, 3).Start = 10 * us
	if f.Finish(units.Second); !near(toH0.End, fabrictest.LineTime(8*units.MB), 0.04) || f.Counters("h1").NIC.AckTimeouts != 0 {
		t.Errorf("took %v, with %d timeouts", toH0.End, f.Counters("h1").NIC.AckTimeouts)
	}
}

func TestALostReleaseOrADeadSourceFreesTheLinkWithItsLease(t *testing.T) {
	for _, dies := range []bool{false, true} {
		topology := fabrictest.LeafSpine(2, 1, 2)
		if dies {
			topology.Inject("h2", node.Fault{Kind: node.NodeDown, At: 30 * us, Until: 60 * us})
		}
		f := fabrictest.New(t, topology, scheme(), 1)
		flow(f, 2, 0, units.MB, 1)
		next := flow(f, 1, 0, 4096, 1)
		next.Start = 20 * us
		f.Lose = func(h fabrictest.Hop) bool {
			return h.Kind == frame.Circuit && h.From == "spine0" && h.DoneAt > 30*us && h.To == "leaf0"
		}
		if f.RunUntil(units.Millisecond); next.End < 300*us || next.Failure != "" {
			t.Errorf("the next connection ended at %v %s", next.End, next.Failure)
		}
		f.Settle(50 * units.Millisecond)
	}
}

func TestFlowsToHostsThatAreGoneFail(t *testing.T) {
	for _, silently := range []bool{false, true} {
		topology := fabrictest.LeafSpine(2, 2, 2)
		if !silently {
			topology.Cut("h0", "leaf0", 0, units.Never)
			topology.Cut("h1", "leaf0", 0, units.Never)
		}
		s := scheme()
		s.NIC.AckTimeout, s.NIC.RetryLimit = 500*us, 2
		f := fabrictest.New(t, topology, s, 1)
		f.Lose = func(h fabrictest.Hop) bool { return h.To == "h0" || h.To == "h1" }
		flows := []*fabrictest.Flow{flow(f, 2, 0, units.MB, 1), flow(f, 2, 1, units.MB, 1), flow(f, 3, 0, units.MB, 1), flow(f, 3, 1, units.MB, 4)}
		f.RunUntil(20 * units.Millisecond)
		for _, each := range flows {
			if each.Failure == "" {
				t.Errorf("silently %v: flow %d has not failed", silently, each.ID)
			}
		}
		f.Settle(50 * units.Millisecond)
	}
}

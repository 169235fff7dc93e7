package status_test

import (
	"math/rand/v2"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

const (
	us   = units.Microsecond
	size = 2 * units.MB
)

func scheme(flowControl, balancing string) *device.Settings {
	s := fabrictest.Scheme("roce-pfc")
	s.FlowControl, s.LoadBalancing = flowControl, balancing
	return s
}

// line has h0 and h1 on the switch a, and h2 and h3 on the last of a row. The
// link after b, on the way to h2, has a tenth of the rate.
func line(beyond bool) *fabrictest.Topology {
	t := fabrictest.NewTopology(4)
	t.Link("h0", "a", fabrictest.Rate)
	t.Link("h1", "a", fabrictest.Rate)
	t.Link("a", "b", fabrictest.Rate)
	t.Link("h3", "b", fabrictest.Rate)
	if beyond {
		t.Link("b", "c", fabrictest.Rate/10)
		t.Link("h2", "c", fabrictest.Rate)
	} else {
		t.Link("h2", "b", fabrictest.Rate/10)
	}
	return t
}

// The hot flow takes a tenth of the shared link, and leaves the victim the rest.
// Under plain credits they take turns at the hot flow's pace.
func TestAVictimOneHopAwayIsSpared(t *testing.T) {
	for _, c := range []struct {
		name, flowControl, balancing string
		beyond, spared               bool
		victim                       [2]int
	}{
		{"at a switch, by host", "status", "ecmp", false, true, [2]int{1, 3}},
		{"at a switch, by route", "status", "source-route", true, true, [2]int{1, 3}},
		{"with no route to go by", "status", "ecmp", true, false, [2]int{1, 3}},
		{"with plain credits", "credits", "source-route", false, false, [2]int{1, 3}},
		{"at a NIC, by host", "status", "ecmp", false, true, [2]int{3, 0}},
		{"at a NIC, by route", "status", "source-route", true, true, [2]int{3, 0}},
		{"at a NIC with plain credits", "credits", "ecmp", false, false, [2]int{3, 0}},
	} {
		f := fabrictest.New(t, line(c.beyond), scheme(c.flowControl, c.balancing), 1)
		hot, victim := f.Flow(c.victim[0]/3*3, 2, 2*size), f.Flow(c.victim[0], c.victim[1], size)
		victim.Start = 200 * us
		f.Finish(units.Second)
		slowdown := float64(victim.Time()) / float64(fabrictest.LineTime(size))
		if c.spared && (slowdown < 1.05 || slowdown > 1.25) || !c.spared && slowdown < 8 {
			t.Errorf("%s: the victim is %.2f times slower", c.name, slowdown)
		}
		if busy := 10 * fabrictest.LineTime(2*size); hot.Time() > busy*102/100 {
			t.Errorf("%s: the hot flow took %v, and its link needs %v", c.name, hot.Time(), busy)
		}
		if f.OutOfOrder() != 0 || f.Drops() != 0 {
			t.Errorf("%s: %d packets out of order, %d dropped", c.name, f.OutOfOrder(), f.Drops())
		}
	}
}

func TestLostReportsNeitherStallNorDropNorReorder(t *testing.T) {
	for _, percent := range []int{10, 50, -1} {
		s, random := scheme("status", "source-route"), rand.New(rand.NewPCG(1, 0))
		s.NIC.AckTimeout = 10 * units.Millisecond
		f := fabrictest.New(t, fabrictest.LeafSpine(3, 2, 3), s, 1)
		for src := 1; src < 9; src++ {
			f.Flow(src, 0, 500*units.KB)
			f.Flow(src, 1+src%8, 500*units.KB).Operation = device.Read
		}
		f.Lose = func(h fabrictest.Hop) bool { // -1 loses every XON
			return h.Kind == frame.PortStatus && (random.IntN(100) < percent || percent < 0 && h.Arg == 0)
		}
		f.Finish(2 * units.Millisecond)
		if f.Lost == 0 || f.OutOfOrder() != 0 || f.Drops() != 0 {
			t.Errorf("%d reports lost, %d packets out of order, %d dropped", f.Lost, f.OutOfOrder(), f.Drops())
		}
		f.Settle(20 * units.Millisecond)
	}
}

func TestHeldFramesKeepTheirMemoryAndGoWithADeadLink(t *testing.T) {
	topology := line(false)
	topology.Cut("a", "b", 100*us, 300*us)
	s := scheme("status", "ecmp")
	s.Switch.DetectionDelay, s.Status.Threshold = 0, 20*units.KB
	f := fabrictest.New(t, topology, s, 1)
	f.Flow(0, 2, size/4)
	f.RunUntil(99 * us)
	before := f.Counters("a")
	if queued := f.PortCounters("a", "b").QueueBytes; before.BufferBytes < queued+50*units.KB {
		t.Fatalf("the switch holds %v, of which %v is queued", before.BufferBytes, queued)
	}
	f.RunUntil(102 * us)
	if after := f.Counters("a"); after.BufferBytes != 0 || after.Drops[device.DropLinkDown] < int64(before.BufferBytes/4200) {
		t.Errorf("%v is left, after %v drops", after.BufferBytes, after.Drops)
	}
	f.Finish(units.Second)
	f.Settle(20 * units.Millisecond)
}

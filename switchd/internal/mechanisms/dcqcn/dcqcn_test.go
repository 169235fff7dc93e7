package dcqcn_test

import (
	"math"
	"testing"

	"gselab/switchd"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

const us = units.Microsecond

// send sends a packet, and reads the controller's rate, in Gb/s, off the gap that it asks for.
func send(c *fabrictest.Controller, now units.Time, wire units.Bytes) float64 {
	return 8e3 * float64(wire) / float64(c.Send(now, wire)-now)
}

func near(a, b float64) bool { return math.Abs(a/b-1) < 1e-5 }

func TestThePapersPresetGivesThePapersFiguresAt40Gbps(t *testing.T) {
	c := fabrictest.NewController(fabrictest.Scheme("roce-dcqcn-paper"), 40*units.Gbps)
	c.Tell(0, mechanism.CNP)
	c.Tell(50*us, mechanism.CNP)
	// Two halvings leave 10 Gb/s and a target of 20. From the fifth increase, the target gains 40 Mb/s.
	for i, want := range []float64{10, 15, 17.5, 18.75, 19.375, (19.375 + 20.04) / 2} {
		if got := send(c, 50*us+units.Time(i)*55*us, 10*units.KB); !near(got, want) {
			t.Errorf("after %d increases the rate is %g Gb/s, want %g", i, got, want)
		}
	}
}

func TestALongSilenceEndsAtLineRateWithNoAlphaLeft(t *testing.T) {
	for name, v := range variants {
		s := fabrictest.Scheme(v.preset)
		s.DCQCN.IncreaseInterval = us
		c := fabrictest.NewController(s, 25*units.Gbps)
		c.Tell(0, mechanism.CNP)
		c.Tell(240*units.Second, mechanism.CNP)
		if got := send(c, 240*units.Second+4*us, units.MB); got < 24.7 || got > 25 {
			t.Errorf("%s: %g Gb/s, want 25 less a cut by an alpha of g", name, got)
		}
	}
}

func TestDCQCNEndsPausesThatPFCAloneNeeds(t *testing.T) {
	pauses := func(scheme string) int64 {
		s := fabrictest.Scheme(scheme)
		s.Switch.Buffer = 8 * units.MiB
		f := fabrictest.New(t, fabrictest.Star(3), s, 1)
		f.Flow(1, 0, 20*units.MB)
		f.Flow(2, 0, 20*units.MB)
		f.Finish(20 * units.Millisecond)
		return f.Counters("h1").Ports[0].RxPauseFrames
	}
	if with, without := pauses("roce"), pauses("roce-pfc"); with*10 >= without {
		t.Errorf("%d pauses with DCQCN, %d without", with, without)
	}
}

func TestThePapersRulesWithTheVendorsTimersGetAWarning(t *testing.T) {
	s := fabrictest.Scheme("roce")
	s.CongestionControl = "dcqcn-paper"
	if p := switchd.Check(s); len(p) != 1 || !p[0].Warning || p[0].Key != "dcqcn.alpha_interval" {
		t.Errorf("got %v", p)
	}
}

package cct_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

func TestBECNsRaiseTheIndexToItsLimitAndTheTimerLowersItToItsLeast(t *testing.T) {
	// At 50 Gb/s the timer takes 20 us, and 625 bytes 100 ns. Entry i is i * i packet times.
	s := &device.Settings{CongestionControl: "cct"}
	s.CCT = device.CCTSettings{Increase: 3, Limit: 8, Min: 1, Timer: 10 * units.Microsecond, LastDelay: 64, Table: "quadratic"}
	c := fabrictest.NewController(s, 50*units.Gbps)
	for _, step := range []struct{ us, becns, index units.Time }{
		{0, 0, 1}, {5, 1, 4}, {24, 0, 4}, {25, 0, 3}, {30, 3, 8}, {85, 0, 5}, {9000, 0, 1}, {9001, 1, 4},
	} {
		now := step.us * units.Microsecond
		c.Tell(now, mechanism.Ack)
		for range step.becns {
			c.Tell(now, mechanism.CNP)
		}
		if got, want := c.Send(now, 625)-now, (1+step.index*step.index)*100*units.Nanosecond; got != want {
			t.Errorf("at %v packets are %v apart, want %v", now, got, want)
		}
	}
}

func TestEachShapeOfTableHasItsDelayHalfWay(t *testing.T) {
	for table, delay := range map[string]units.Time{"linear": 40, "quadratic": 20, "geometric": 8} {
		s := &device.Settings{CongestionControl: "cct"}
		s.CCT = device.CCTSettings{Limit: 10, Min: 5, Timer: units.Microsecond, LastDelay: 80, Table: table}
		if got, want := fabrictest.NewController(s, 100*units.Gbps).Send(0, 1250), (1+delay)*100*units.Nanosecond; got != want {
			t.Errorf("%s: packets are %v apart, want %v", table, got, want)
		}
	}
}

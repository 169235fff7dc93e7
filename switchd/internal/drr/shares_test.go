package drr_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

type (
	entries = []device.ArbitrationEntry
	split   = [frame.Priorities]float64
)

func entry(priority, weight int) device.ArbitrationEntry {
	return device.ArbitrationEntry{Priority: priority, Weight: weight}
}

// contest is one port with an arbiter, and nothing else.
type contest struct {
	chassis.Arbiter
	port chassis.Port
}

func newContest(scheduler string, a device.ArbitrationSettings) *contest {
	s := fabrictest.Scheme("roce")
	s.PortScheduling, s.Arbitration = scheduler, a
	build := mechanism.Resolve(s).NewArbiter
	return &contest{Arbiter: build(&chassis.Chassis{Config: &device.Config{Settings: s}, Ports: make([]chassis.Port, 1)})}
}

// run returns each priority's part of the bytes of so many frames.
func (c *contest) run(frames int, ready uint8, size func(priority uint8) units.Bytes) (parts split) {
	total := 0.0
	for range frames {
		priority := c.Pick(&c.port, ready)
		wire := size(priority)
		c.Charge(&c.port, priority, wire)
		parts[priority], total = parts[priority]+float64(wire), total+float64(wire)
	}
	for i := range parts {
		parts[i] /= total
	}
	return parts
}

func kilobyte(uint8) units.Bytes { return units.KiB }

func near(got, want split) bool {
	for i := range got {
		if math.Abs(got[i]-want[i]) > max(0.02*want[i], 0.0005) {
			return false
		}
	}
	return true
}

func TestWeightsAndSharesHoldWithMixedFrameSizes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	size := func(priority uint8) units.Bytes { return units.Bytes(84 + random.IntN(4096>>priority)) }
	for range 20 {
		var a device.ArbitrationSettings
		var byWeight, byShare split
		ready, waiting, weights, spare := uint8(random.Uint32())|0x81, 0.0, 0.0, 1.0
		for priority := range frame.Priorities {
			first, second, share := 1+random.IntN(255), random.IntN(2)*random.IntN(256), float64(random.IntN(13))/100
			a.Low = append(append(entries{entry(priority, first)}, a.Low...), entry(priority, second))
			a.Shares = append(a.Shares, units.Fraction(share))
			if ready>>priority&1 != 0 {
				byWeight[priority], byShare[priority] = float64(first+second), share
				waiting, weights, spare = waiting+1, weights+float64(first+second), spare-share
			}
		}
		for priority := range byWeight {
			if ready>>priority&1 != 0 {
				byWeight[priority] /= weights
				byShare[priority] += spare / waiting
			}
		}
		if got := newContest("two-table", a).run(50_000, ready, size); !near(got, byWeight) {
			t.Errorf("two-table gives %.4f, want %.4f", got, byWeight)
		}
		if got := newContest("min-bandwidth", a).run(50_000, ready, size); !near(got, byShare) {
			t.Errorf("min-bandwidth gives %.4f, want %.4f", got, byShare)
		}
		if got := newContest("strict-drr", a).run(1000, ready, size); near(got, byWeight) || near(got, byShare) {
			t.Errorf("strict-drr gives %.4f too", got)
		}
	}
}

func TestTheHighTableSendsItsLimitAndThenTheLowOneAPacket(t *testing.T) {
	for limit, low := range map[int]float64{0: 1.0 / 2, 1: 1.0 / 5, 6: 1.0 / 25, 255: 0} {
		c := newContest("two-table", device.ArbitrationSettings{High: entries{entry(1, 30), entry(2, 10)}, Low: entries{entry(4, 1), entry(5, 0)}, HighLimit: limit})
		if got, want := c.run(10_000, 0xFF, kilobyte), (split{1: (1 - low) * 0.75, 2: (1 - low) * 0.25, 4: low}); !near(got, want) {
			t.Errorf("high limit %d gives %.4f, want %.4f", limit, got, want)
		}
		if got := c.run(10, 1<<5|1, kilobyte); got[5]+got[0] != 1 {
			t.Errorf("with only unlisted priorities waiting the port sends %v", got)
		}
	}
}

func TestMinBandwidthInterleavesAndKeepsNoCreditForIdleness(t *testing.T) {
	c := newContest("min-bandwidth", device.ArbitrationSettings{Shares: []units.Fraction{0.5, 0.25, 0.25, 0, 0, 0, 0, 0}})
	c.run(8000, 0b011, kilobyte)
	for range 10 {
		if got := c.run(4, 0b111, kilobyte); got != (split{0.5, 0.25, 0.25}) {
			t.Fatalf("four frames in a row are split %v", got)
		}
	}
}

func TestTablesAndSharesGovernPortsAndGrants(t *testing.T) {
	for _, scheme := range []string{"roce-pfc", "gse", "gse-e2e"} {
		for scheduler, want := range map[string]split{"two-table": {0: 0.125, 2: 0.375, 4: 0.5}, "min-bandwidth": {0: 0.1, 2: 0.3, 4: 0.6}} {
			s := fabrictest.Scheme(scheme)
			s.PortScheduling, s.Arbitration.Low = scheduler, entries{entry(0, 16), entry(2, 48), entry(4, 64)}
			s.Arbitration.Shares = []units.Fraction{2: 0.2, 4: 0.5, 6: 0.1, 7: 0}
			if got := shares(t, s, 0, 2, 4); !near(got, want) {
				t.Errorf("%s with %s gives %.4f, want %.4f", scheme, scheduler, got, want)
			}
		}
	}
}

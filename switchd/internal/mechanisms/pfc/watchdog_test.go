package pfc_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

const (
	detection   = units.Millisecond
	restoration = 2 * units.Millisecond
	stormEndsAt = 10 * units.Millisecond
)

// storm has leaf1 pause leaf0 without a break: h0's link takes 33 ms for a
// frame. Cutting that link ends the pause. The victim's path is all on leaf0.
func storm(t *testing.T, action string) (f *fabrictest.Fabric, victim *fabrictest.Flow) {
	s := fabrictest.Scheme("roce-pfc")
	s.Switch.Buffer, s.NIC.AckTimeout = units.MiB, units.Second
	s.PFC.Watchdog, s.PFC.DetectionTime, s.PFC.RestorationTime = action, detection, restoration
	topology := fabrictest.NewTopology(3)
	topology.Link("h0", "leaf1", units.Mbps)
	for _, name := range []string{"h1", "h2", "leaf1"} {
		topology.Link(name, "leaf0", fabrictest.Rate)
	}
	topology.Cut("h0", "leaf1", stormEndsAt, units.Second)
	f = fabrictest.New(t, topology, s, 1)
	f.Flow(1, 0, 2*units.MB)
	victim = f.Flow(1, 2, 100*units.KB)
	victim.Start = 200 * units.Microsecond
	return f, victim
}

func TestTheWatchdogFiresOnceOnTimeAndRestores(t *testing.T) {
	for _, action := range []string{"drop", "forward", "alert"} {
		t.Run(action, func(t *testing.T) {
			f, _ := storm(t, action)
			var first, last units.Time
			f.Lose = func(h fabrictest.Hop) bool {
				if h.Kind == frame.PFC && h.From == "leaf1" && h.Arg > 0 {
					if last = h.DoneAt + fabrictest.Delay; first == 0 {
						first = last
					}
				}
				return false
			}
			countsAt := func(at units.Time, storms, ended int64) {
				t.Helper()
				f.RunUntil(at)
				if c := f.PortCounters("leaf0", "leaf1"); c.PauseStorms != storms || c.PauseStormsEnded != ended {
					t.Errorf("at %v: %d storms and %d ended, want %d and %d", at, c.PauseStorms, c.PauseStormsEnded, storms, ended)
				}
			}
			countsAt(detection/2, 0, 0)
			countsAt(first+detection, 0, 0)
			countsAt(first+detection+1, 1, 0)
			countsAt(stormEndsAt+restoration/2, 1, 0)
			countsAt(last+restoration, 1, 0)
			countsAt(last+restoration+1, 1, 1)
			countsAt(2*stormEndsAt, 1, 1)
			if left := f.Sum(func(c *device.Counters) int64 { return int64(c.BufferBytes) }); left != 0 {
				t.Errorf("%d bytes of buffer are left", left)
			}
		})
	}
}

func TestOnlyDropAndForwardFreeAStormsVictim(t *testing.T) {
	for action, want := range map[string]struct{ shed, overrun bool }{"off": {}, "alert": {}, "drop": {shed: true}, "forward": {overrun: true}} {
		f, victim := storm(t, action)
		f.RunUntil(2 * detection)
		shed, overrun := f.Counters("leaf0").Drops[device.DropWatchdog], f.Counters("leaf1").Drops[device.DropHeadroomFull]
		if shed > 0 != want.shed || overrun > 0 != want.overrun || victim.End > 0 != (want.shed || want.overrun) {
			t.Errorf("%s: %d frames shed, %d overran the peer, and the victim ended at %v", action, shed, overrun, victim.End)
		}
	}
}

func TestARestoredQueueCarriesTrafficAgain(t *testing.T) {
	f, _ := storm(t, "drop")
	f.Specs[f.ID("h0")].Settings.NIC.AckTimeout = 3 * units.Second / 2
	f.RunUntil(2 * stormEndsAt)
	before := f.PortCounters("leaf0", "leaf1").TxDataPackets
	f.RunUntil(3*units.Second/2 + detection/2)
	if after := f.PortCounters("leaf0", "leaf1").TxDataPackets; after == before {
		t.Errorf("the port has sent %d packets, as it had before the link was mended", after)
	}
}

func TestTheWatchdogLeavesOrdinaryCongestionAlone(t *testing.T) {
	s := fabrictest.Scheme("roce-pfc")
	s.Switch.Buffer, s.PFC.Watchdog, s.PFC.DetectionTime = units.MiB, "drop", 100*units.Microsecond
	f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 4), s, 1)
	for src := 1; src < 8; src++ {
		f.Flow(src, 0, 2*units.MB)
	}
	f.Finish(2 * units.Millisecond)
	paused := f.PortCounters("spine0", "leaf0").PausedTime + f.PortCounters("spine1", "leaf0").PausedTime
	if paused < 4*s.PFC.DetectionTime || f.Drops() != 0 {
		t.Errorf("paused for %v in all, with %d drops", paused, f.Drops())
	}
}

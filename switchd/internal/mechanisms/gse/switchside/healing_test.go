package switchside_test

import (
	"fmt"
	"slices"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func uplinkPackets(f *fabrictest.Fabric, leaf string, spines int) (packets []int64) {
	for spine := range spines {
		packets = append(packets, f.PortCounters(leaf, fmt.Sprint("spine", spine)).TxDataPackets)
	}
	return packets
}

func TestSection3_5_FailedLinkLeavesAndTheOthersShareItsLoad(t *testing.T) {
	topology := fabrictest.LeafSpine(8, 8, 8)
	topology.Cut("leaf0", "spine0", 100*us, units.Never)
	f := run(t, topology, "gse", nil)
	shift(f, 64, 11, 8*units.MB)
	requireWithin(t, f.Finish(10*units.Millisecond), fabrictest.LineTime(8*units.MB)+8*us, 1.35)
	if others := uplinkPackets(f, "leaf0", 8)[1:]; slices.Max(others) > slices.Min(others)*105/100 || f.FabricPauses() != 0 {
		t.Errorf("the other uplinks carried %v, with %d pauses between switches", others, f.FabricPauses())
	}
}

func TestSection3_5_GrantsThatWaitedForAFailedLinkAreReclaimed(t *testing.T) {
	topology := fabrictest.LeafSpine(2, 2, 8)
	topology.Cut("leaf1", "spine0", 100*us, units.Never)
	f := run(t, topology, "gse", func(s *device.Settings) { s.Switch.DetectionDelay = 0 })
	for src := range 8 {
		f.Flow(src, 8+src, units.MB)
	}
	f.Finish(10 * units.Millisecond)
	f.RunUntil(f.Now + 2*units.Millisecond)
	if c := f.Counters("leaf1").GSE; c.ReroutedGrants == 0 || c.PendingBytes != 0 {
		t.Errorf("%d grants rerouted, %v still pending", c.ReroutedGrants, c.PendingBytes)
	}
}

func TestSection3_5_KeepalivesFindASilentFailureAndItsEnd(t *testing.T) {
	// One direction of the far side of spine0 swallows everything for 600 us.
	swallowed := func(keepalive units.Time) (f *fabrictest.Fabric, last, firstAfter units.Time) {
		f = run(t, fabrictest.LeafSpine(2, 2, 1), "gse", func(s *device.Settings) {
			s.Switch.Keepalive, s.NIC.AckTimeout, s.NIC.RetryLimit = keepalive, 100*us, 100
		})
		f.Flow(0, 1, 12*units.MB)
		f.Lose = func(h fabrictest.Hop) bool {
			onLink, during := h.From == "spine0" && h.To == "leaf1", h.DoneAt > 100*us && h.DoneAt < 700*us
			if onLink && h.IsData() && h.DoneAt < 700*us {
				last = h.DoneAt
			} else if onLink && h.IsData() && firstAfter == 0 {
				firstAfter = h.DoneAt
			}
			return onLink && during
		}
		f.Finish(10 * units.Millisecond)
		return f, last, firstAfter
	}
	f, last, back := swallowed(50 * us)
	if last > 360*us || back == 0 || back > 850*us || f.Counters("spine0").SilentFailures != 1 {
		t.Errorf("the link was used until %v and again from %v", last, back)
	}
	if _, last, _ := swallowed(0); last < 400*us {
		t.Errorf("without keep-alives the link was left at %v", last)
	}
}

func TestIdleFabricSendsNoKeepalives(t *testing.T) {
	f := run(t, fabrictest.LeafSpine(2, 16, 1), "roce", nil) // data and ACKs take different links
	f.Flow(0, 1, 2*units.MB)
	sent := func(until units.Time) int64 {
		f.RunUntil(until)
		return f.Sum(func(c *device.Counters) int64 { return c.Keepalives })
	}
	if busy, idle := sent(500*us), sent(units.Second); busy == 0 || idle != busy {
		t.Errorf("%d probes while busy, %d in all", busy, idle)
	}
}

package switchside_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// narrowExit has a link of 10 Gb/s from spine0 to leaf1 that no grant accounts
// for, so that only backpressure can protect it.
func narrowExit(t *testing.T, spines int, change func(*device.Settings)) *fabrictest.Fabric {
	topology := fabrictest.LeafSpine(3, spines, 4)
	topology.SetRate("leaf1", "spine0", 10*units.Gbps)
	return run(t, topology, "gse", func(s *device.Settings) {
		s.GSE.MeterGrants, s.GSE.Window, s.GSE.BackpressureThreshold, s.Switch.Buffer = false, 64, 32*units.KB, 4*units.MiB
		change(s)
	})
}

func grain(name string) func(*device.Settings) {
	return func(s *device.Settings) { s.GSE.Backpressure = name }
}

func TestSection3_4_TrafficMovesToAnotherLinkFirst(t *testing.T) {
	flow := func(name string) (*fabrictest.Fabric, units.Time) {
		f := narrowExit(t, 2, grain(name))
		f.Flow(0, 4, 8*units.MB)
		return f, f.Finish(50 * units.Millisecond)
	}
	_, without := flow("off")
	f, took := flow("port")
	if moved := f.Counters("leaf0").GSE.DivertedPKTCs; moved == 0 || took > without/3 {
		t.Errorf("%d PKTCs moved; took %v, and %v without", moved, took, without)
	}
	// The coarser grain moves traffic too, but stops it all whenever the other link is busy.
	if f, coarse := flow("gsp"); f.Counters("leaf0").GSE.DivertedPKTCs == 0 || coarse <= took || coarse >= without {
		t.Errorf("took %v; by port %v, and %v without", coarse, took, without)
	}
}

func TestSection3_4_WithNoOtherLinkOnlyTrafficToThatGSPIsHeld(t *testing.T) {
	for name, spared := range map[string]bool{"port": true, "gsp": true, "off": false} {
		f := narrowExit(t, 1, grain(name))
		f.Flow(0, 4, 2*units.MB)
		f.Flow(1, 5, 2*units.MB)
		other := f.Flow(2, 8, units.MB)
		other.Start = 200 * us
		f.Finish(50 * units.Millisecond)
		quick := other.Time() < fabrictest.LineTime(other.Size)*14/10
		if quick != spared || (f.FabricPauses() == 0) != spared {
			t.Errorf("%s: the flow to another GSP took %v, with %d pauses between switches", name, other.Time(), f.FabricPauses())
		}
	}
}

// Hashed flows cannot move, which sets the grains apart: both hold the flows
// through the congested port, and the coarser holds the rest too.
func TestSection3_4_PortGrainSparesOtherWaysToTheSameGSP(t *testing.T) {
	finished := func(name string) (count int) {
		f := narrowExit(t, 2, func(s *device.Settings) { s.LoadBalancing, s.GSE.Backpressure = "ecmp", name })
		var flows []*fabrictest.Flow
		for src := range 4 {
			flows = append(flows, f.Flow(src, 4+src, units.MB))
		}
		f.RunUntil(400 * us)
		for _, flow := range flows {
			if flow.End > 0 {
				count++
			}
		}
		return count
	}
	if port, gsp := finished("port"), finished("gsp"); port == 0 || port == 4 || gsp != 0 {
		t.Errorf("%d flows are done under the port grain and %d under the GSP grain", port, gsp)
	}
}

func TestSection3_4_WordPassesDownTheTiersAndToTheNIC(t *testing.T) {
	peak := func(scheme, name string) units.Bytes {
		topology := fabrictest.Clos(2, 1, 1, 2, 2)
		topology.SetRate("leaf1", "spine1", 10*units.Gbps)
		f := run(t, topology, scheme, func(s *device.Settings) {
			s.GSE.MeterGrants, s.GSE.Window, s.GSE.BackpressureThreshold, s.GSE.Backpressure = false, 64, 32*units.KB, name
		})
		f.Flow(0, 2, 4*units.MB)
		f.Finish(50 * units.Millisecond)
		return f.PortCounters("spine1", "leaf1").PeakQueueBytes
	}
	for _, scheme := range []string{"gse", "gse-e2e"} {
		if with, without := peak(scheme, "port"), peak(scheme, "off"); with > without/4 {
			t.Errorf("%s: the queue peaks at %v, and at %v without", scheme, with, without)
		}
	}
}

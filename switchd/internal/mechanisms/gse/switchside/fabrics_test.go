package switchside_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// shift sends from each of the hosts to the one by places further on.
func shift(f *fabrictest.Fabric, hosts, by int, size units.Bytes) {
	for src := range hosts {
		f.Flow(src, (src+by)%hosts, size)
	}
}

// eachPort changes both ends of every link, or of those between switches.
func eachPort(topology *fabrictest.Topology, hostLinksToo bool, change func(*device.Port)) *fabrictest.Topology {
	for _, spec := range topology.Specs {
		for i := range spec.Ports {
			if hostLinksToo || spec.Role == device.Switch && spec.Ports[i].PeerRole == device.Switch {
				change(&spec.Ports[i])
			}
		}
	}
	return topology
}

func requireClean(t *testing.T, f *fabrictest.Fabric) {
	t.Helper()
	if f.Drops() != 0 || f.OutOfOrder() != 0 || f.FabricPauses() != 0 {
		t.Errorf("%d drops, %d packets out of order, %d pauses between switches", f.Drops(), f.OutOfOrder(), f.FabricPauses())
	}
}

func requireWithin(t *testing.T, took, bound units.Time, factor float64) {
	t.Helper()
	if ratio := float64(took) / float64(bound); ratio < 1 || ratio > factor {
		t.Errorf("took %v, %.3f x the bound of %v; want at most %.2f x", took, ratio, bound, factor)
	}
}

func TestDefaultsSuitOtherFabricsThanTheUsual(t *testing.T) {
	slow := func(p *device.Port) { p.Rate = 10 * units.Gbps }
	t.Run("grants wait far longer than their timeout", func(t *testing.T) {
		f := fabrictest.New(t, eachPort(fabrictest.LeafSpine(4, 2, 16), false, slow), fabrictest.Scheme("gse"), 1)
		shift(f, 64, 21, 500*units.KB)
		requireWithin(t, f.Finish(20*units.Millisecond), fabrictest.LineTime(500*units.KB)*80, 1.12)
		requireClean(t, f)
		if reclaimed := f.Sum(func(c *device.Counters) int64 { return int64(c.GSE.ReclaimedBytes) }); reclaimed != 0 {
			t.Errorf("%d bytes of live grants were written off", reclaimed)
		}
	})
	t.Run("slow links", func(t *testing.T) {
		f := fabrictest.New(t, eachPort(fabrictest.LeafSpine(4, 8, 8), true, slow), fabrictest.Scheme("gse"), 1)
		shift(f, 32, 11, 2*units.MB)
		requireWithin(t, f.Finish(20*units.Millisecond), fabrictest.LineTime(2*units.MB)*10, 1.12)
		requireClean(t, f)
	})
	t.Run("long links", func(t *testing.T) {
		long := func(p *device.Port) { p.Delay = 20 * us }
		f := fabrictest.New(t, eachPort(fabrictest.LeafSpine(2, 2, 1), false, long), fabrictest.Scheme("gse"), 1)
		f.Flow(0, 1, 10*units.MB)
		// One round trip for the first grant, and one for the last packet and its ACK.
		requireWithin(t, f.Finish(20*units.Millisecond), fabrictest.LineTime(10*units.MB)+2*80*us, 1.02)
	})
	t.Run("a tiny buffer", func(t *testing.T) {
		s := fabrictest.Scheme("gse")
		s.Switch.Buffer = 200 * units.KB
		f := fabrictest.New(t, fabrictest.LeafSpine(4, 2, 2), s, 1)
		for src := 2; src < 8; src++ {
			f.Flow(src, 0, 2*units.MB)
		}
		requireWithin(t, f.Finish(20*units.Millisecond), fabrictest.LineTime(12*units.MB), 1.05)
	})
}

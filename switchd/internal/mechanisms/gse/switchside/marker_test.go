package switchside_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func total(f *fabrictest.Fabric, figure func(*device.GSECounters) int64) int64 {
	return f.Sum(func(c *device.Counters) int64 { return figure(&c.GSE) })
}

func markerRequests(c *device.GSECounters) int64 { return c.MarkerRequests }
func gapsGivenUp(c *device.GSECounters) int64    { return c.ReorderTimeouts }

func TestAPacketThatIsOnlyLateIsWaitedFor(t *testing.T) {
	for _, scheme := range []string{"gse", "gse-e2e"} {
		topology := fabrictest.Clos(2, 1, 2, 1, 2)
		topology.Inject("spine2", node.Fault{Kind: node.Delay, Port: topology.Port("spine2", "core0"), Delay: 500 * us, Until: units.Never})
		f := run(t, topology, scheme, func(s *device.Settings) { s.Switch.Keepalive, s.GSE.ParseDelay = 0, 50*units.Nanosecond })
		f.Flow(0, 1, 300*units.KB)
		f.Finish(units.Second)
		if total(f, markerRequests) == 0 || total(f, gapsGivenUp) != 0 || f.OutOfOrder() != 0 {
			t.Errorf("%s: %d requests for markers, %d gaps given up, %d out of order",
				scheme, total(f, markerRequests), total(f, gapsGivenUp), f.OutOfOrder())
		}
	}
}

func TestALossShowsSoonEvenIfAMarkerIsLostToo(t *testing.T) {
	for n := 1; ; n++ {
		f := run(t, fabrictest.Clos(2, 1, 2, 1, 2), "gse-sr", nil)
		flow := f.Flow(0, 1, 200*units.KB)
		packet := fabrictest.LoseNth(20, func(h fabrictest.Hop) bool { return h.IsData() && h.From == "leaf0" })
		marker := fabrictest.LoseNth(n, func(h fabrictest.Hop) bool { return h.Kind == frame.Marker || h.Kind == frame.MarkerRequest })
		f.Lose = func(h fabrictest.Hop) bool { return packet(h) || marker(h) }
		if f.Finish(units.Second); flow.Time() > 150*us || total(f, gapsGivenUp) != 1 {
			t.Errorf("losing marker %d: the flow took %v, and %d gaps were given up", n, flow.Time(), total(f, gapsGivenUp))
		}
		if f.RequireQuiet(20 * units.Millisecond); f.Lost == 1 {
			if n < 16 { // the request crosses 4 links, and the markers 12
				t.Errorf("only %d markers were sent", n-1)
			}
			return
		}
	}
}

func TestASilentLinkCostsItsDetectionAndNoAckTimeout(t *testing.T) {
	for seed := range uint64(4) {
		topology := fabrictest.LeafSpine(2, 4, 3)
		topology.Inject("leaf0", node.Fault{Kind: node.BlackHole, Port: topology.Port("leaf0", "spine0"), At: 30 * us, Until: units.Never})
		f := fabrictest.New(t, topology, fabrictest.Scheme("gse"), seed)
		shift(f, 6, 3, units.MB)
		if took := f.Finish(units.Second); took > 600*us {
			t.Errorf("seed %d: took %v", seed, took)
		}
	}
}

func TestALoneFlowKeepsItsRateOverALongLink(t *testing.T) {
	// A round trip holds 5 MB, and a port's usual share of this buffer is under 2 MB.
	topology := eachPort(fabrictest.LeafSpine(2, 1, 1), false, func(p *device.Port) { p.Delay = 100 * us })
	f := run(t, topology, "gse", func(s *device.Settings) { s.Switch.Buffer = 16 * units.MB })
	f.Flow(0, 1, 50*units.MB)
	requireWithin(t, f.Finish(units.Second), fabrictest.LineTime(50*units.MB)+2*400*us, 1.03)
}

func TestOnlyASourceThatHasAPortToItselfSkipsTheGrant(t *testing.T) {
	// second returns the time of a message that follows another of its own, and of so many other sources.
	second := func(others int, change func(*device.Settings)) units.Time {
		f := run(t, fabrictest.LeafSpine(2, 4, 32), "gse", change)
		for src := range others {
			f.Flow(33+src, 0, 4096)
		}
		f.Flow(32, 0, 4096).Start = 30 * us
		last := f.Flow(32, 0, 40*units.KB)
		last.Start = 60 * us
		f.Finish(units.Second)
		return last.Time()
	}
	const grantTrip = 4 * us
	waiting := second(0, func(s *device.Settings) { s.GSE.ExtraPush = 0 })
	if alone, crowded := second(0, nil), second(31, nil); alone > waiting-grantTrip/2 || crowded < waiting-us {
		t.Errorf("it took %v alone, %v after many others, and %v without an extra push", alone, crowded, waiting)
	}
}

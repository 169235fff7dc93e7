package roce_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// homed links h0 and h1 to the switches named, and each of those to the spine if there is one.
func homed(h0, h1 []string, spine string) *fabrictest.Topology {
	topology := fabrictest.NewTopology(2)
	for i := range max(len(h0), len(h1)) {
		for host, switches := range [][]string{h0, h1} {
			if i < len(switches) {
				topology.Link([]string{"h0", "h1"}[host], switches[i], fabrictest.Rate)
			}
		}
	}
	for _, spec := range topology.Specs[2:] {
		if spine != "" {
			topology.Link(spec.Name, spine, fabrictest.Rate)
		}
	}
	return topology
}

var threeLinks = map[string]func() *fabrictest.Topology{
	"one switch":        func() *fabrictest.Topology { return homed([]string{"a", "a", "a"}, []string{"a", "a", "a"}, "") },
	"separate switches": func() *fabrictest.Topology { return homed([]string{"a", "b", "c"}, []string{"c", "a", "b"}, "") },
	"rails":             func() *fabrictest.Topology { return homed([]string{"a", "b", "c"}, []string{"a", "b", "c"}, "s") },
	"across a spine":    func() *fabrictest.Topology { return homed([]string{"a", "b", "c"}, []string{"d", "e", "f"}, "s") },
	"two and one":       func() *fabrictest.Topology { return homed([]string{"a", "a", "b"}, []string{"b", "a", "a"}, "s") },
}

func striping(control string) *device.Settings {
	s := fabrictest.Scheme("roce-pfc")
	s.CongestionControl, s.NIC.Striping = control, true
	return s
}

func TestThreeLinksCarryThreeTimesAsMuch(t *testing.T) {
	const size = 24 * units.MB
	for name, build := range threeLinks {
		for seed := range uint64(7) {
			s := striping([]string{"rts-cts", "none"}[seed%2])
			s.NIC.Striping = seed != 6
			f := fabrictest.New(t, build(), s, seed)
			flow := f.Flow(int(seed/2%2), 1-int(seed/2%2), size)
			flow.Operation = []device.Operation{device.Write, device.Read, device.Send}[seed%3]
			flow.Notify = flow.Operation != device.Read
			gain := float64(fabrictest.LineTime(size)) / float64(f.Finish(10*units.Millisecond))
			if s.NIC.Striping && gain < 0.95*3 || !s.NIC.Striping && gain > 1 {
				t.Errorf("%s, seed %d, striping %v: %.2f times one link", name, seed, s.NIC.Striping, gain)
			}
		}
	}
}

func TestStripesFollowTheRatesOfBothEnds(t *testing.T) {
	for _, c := range []struct {
		from, to []units.Rate
		want     units.Rate
	}{
		{[]units.Rate{100, 25, 50}, []units.Rate{400}, 175},
		{[]units.Rate{400}, []units.Rate{100, 25, 50}, 175},
		{[]units.Rate{100, 100, 100}, []units.Rate{200, 100}, 300},
	} {
		topology := fabrictest.NewTopology(2)
		for host, rates := range [][]units.Rate{c.from, c.to} {
			for _, rate := range rates {
				topology.Link([]string{"h0", "h1"}[host], "a", rate*units.Gbps)
			}
		}
		f := fabrictest.New(t, topology, striping("rts-cts"), 1)
		flow := f.Flow(0, 1, 16*units.MB)
		if want := fabrictest.LineTime(flow.Size) * 100 / units.Time(c.want); f.Finish(10*units.Millisecond) > want*104/100 {
			t.Errorf("%v to %v Gb/s: took %v, want %v", c.from, c.to, flow.Time(), want)
		}
	}
}

func TestAStripedMessageOutlivesALinkAndTheNextAvoidsIt(t *testing.T) {
	const size = 6 * units.MB
	for name, build := range threeLinks {
		for _, host := range []string{"h0", "h1"} {
			topology := build()
			topology.Inject(host, node.Fault{Kind: node.LinkDown, Port: 1, At: 50 * us, Until: units.Never})
			f := fabrictest.New(t, topology, striping("rts-cts"), 1)
			during, next := f.Flow(0, 1, size), f.Flow(0, 1, size)
			during.Notify, next.Start = true, 10*units.Millisecond
			if f.Finish(20 * units.Millisecond); next.Time() > fabrictest.LineTime(size)*55/100 {
				t.Errorf("%s, a link of %s: the next message took %v", name, host, next.Time())
			}

		}
	}
}

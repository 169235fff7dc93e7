package switchd_test

import (
	"regexp"
	"slices"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// farLeaf has eight hosts on each of three leaves, of which the last is 40 us away.
func farLeaf() *fabrictest.Topology {
	topology := fabrictest.LeafSpine(3, 1, 8)
	topology.Specs[topology.ID("leaf2")].Ports[topology.Port("leaf2", "spine0")].Delay = 40 * units.Microsecond
	topology.Specs[topology.ID("spine0")].Ports[topology.Port("spine0", "leaf2")].Delay = 40 * units.Microsecond
	return topology
}

func survey(t *testing.T, topology *fabrictest.Topology, flows ...switchd.Transfer) *switchd.Survey {
	t.Helper()
	var nodes []*device.Config
	for i := range topology.Specs {
		nodes = append(nodes, &topology.Specs[i].Config)
	}
	if err := switchd.Converge(nodes); err != nil {
		t.Fatal(err)
	}
	return switchd.NewSurvey(nodes, len(flows), func(i int) switchd.Transfer { return flows[i] })
}

// shareOfLineRate is that of a flow from h0 to the far leaf, once it has had some round trips to start.
func shareOfLineRate(t *testing.T, s *device.Settings) float64 {
	t.Helper()
	timeOf := func(size units.Bytes) units.Time {
		f := fabrictest.New(t, farLeaf(), s, 1)
		flow := f.Flow(0, 16, size)
		f.Finish(units.Second)
		return flow.Time()
	}
	return float64(fabrictest.LineTime(30*units.MB)) / float64(timeOf(34*units.MB)-timeOf(4*units.MB))
}

func TestGSEWarnsOfMemoryOnlyWhereAFlowIsSlowAndItsAdviceCures(t *testing.T) {
	far, near := survey(t, farLeaf(), switchd.Transfer{Src: 0, Dst: 16}), survey(t, farLeaf(), switchd.Transfer{Src: 0, Dst: 8})
	for _, c := range []struct {
		scheme        string
		buffer, limit units.Bytes
		key           string
	}{
		{"gse", 1500 * units.KB, 0, "switch.buffer"},
		{"gse", 2 * units.MB, 0, "switch.buffer"},
		{"gse", 3 * units.MB, 0, ""},
		{"gse", 8 * units.MB, 200 * units.KB, "gse.ingress_limit"},
		{"gse", 32 * units.MB, 1100 * units.KB, ""},
		{"gse-feedback", 2 * units.MB, 0, ""},
	} {
		s := fabrictest.Scheme(c.scheme)
		s.Switch.Buffer, s.GSE.IngressLimit = c.buffer, c.limit
		if p := near.Check(s); p != nil {
			t.Errorf("%+v: with the long link unused: %v", c, p)
		}
		p, share := far.Check(s), shareOfLineRate(t, s)
		if (share < 0.95) != (c.key != "") || (p != nil) != (c.key != "") || p != nil && p[0].Key != c.key {
			t.Fatalf("%+v: %.3f of line rate, and %v", c, share, p)
		}
		if p == nil {
			continue
		}
		setting := map[string]*units.Bytes{"switch.buffer": &s.Switch.Buffer, "gse.ingress_limit": &s.GSE.IngressLimit}[c.key]
		if err := setting.UnmarshalText(regexp.MustCompile(`\S+$`).Find([]byte(p[0].Message))); err != nil {
			t.Fatal(err)
		}
		if p, share := far.Check(s), shareOfLineRate(t, s); p != nil || share < 0.98 {
			t.Errorf("%+v: with %v, %.3f of line rate, and %v", c, *setting, share, p)
		}
	}
}

func TestASlowLinkLowersWhatAFlowNeeds(t *testing.T) {
	topology, s := farLeaf(), fabrictest.Scheme("gse")
	topology.SetRate("leaf0", "spine0", 10*units.Gbps)
	s.Switch.Buffer = 2 * units.MB
	if p := survey(t, topology, switchd.Transfer{Src: 0, Dst: 16}).Check(s); p != nil {
		t.Error(p)
	}
}

func TestEachPathCountsHoweverManyFlowsAreAlike(t *testing.T) {
	topology := fabrictest.LeafSpine(3, 2, 2)
	topology.SetRate("leaf1", "spine0", 25*units.Gbps)
	topology.SetRate("leaf2", "spine0", 25*units.Gbps)
	topology.SetRate("leaf2", "spine1", 50*units.Gbps)
	// Both paths have the same slowest link and nearly the same round trip, but differ in their fastest way.
	flows := append(slices.Repeat([]switchd.Transfer{{Src: 0, Dst: 2}}, 100), switchd.Transfer{Src: 1, Dst: 4})
	got := survey(t, topology, flows...).Automatic(fabrictest.Scheme("infiniband"))
	if !slices.Contains(got, switchd.Automatic{Key: "injection.rate", Least: 50 * units.Gbps, Most: 100 * units.Gbps}) {
		t.Error(got)
	}
}

func TestWithoutFlowsEveryPathCounts(t *testing.T) {
	var every []switchd.Transfer
	for i := range uint32(24 * 24) {
		every = append(every, switchd.Transfer{Src: i / 24, Dst: i % 24})
	}
	topology, s := farLeaf(), fabrictest.Scheme("gse-e2e")
	topology.Specs[20].Ports[0].Delay = 90 * units.Microsecond
	got, want := survey(t, topology).Automatic(s), survey(t, topology, every...).Automatic(s)
	if one := survey(t, topology, every[16]).Automatic(s); !slices.Equal(got, want) || slices.Equal(got, one) {
		t.Errorf("got %v, want %v, and of one path %v", got, want, one)
	}
}

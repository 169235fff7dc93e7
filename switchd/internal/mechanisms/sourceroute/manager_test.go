package sourceroute_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	us   = units.Microsecond
	size = 2 * units.MB
)

// alone is the link time of a flow, with 20 bytes of route in each packet.
var alone = fabrictest.LineTime(size) * 4198 / 4178

func scheme(admission bool) *device.Settings {
	s := fabrictest.Scheme("roce-pfc")
	s.LoadBalancing, s.Manager.Admission = "source-route", admission
	return s
}

func within(t *testing.T, what string, got, least, most units.Time) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s took %v, want %v to %v", what, got, least, most)
	}
}

func unrouted(f *fabrictest.Fabric) int64 {
	return f.Sum(func(c *device.Counters) int64 { return c.Manager.Unrouted })
}

func requireQuiet(t *testing.T, f *fabrictest.Fabric) {
	t.Helper()
	f.Lose = nil
	f.RunUntil(f.Now + 60*units.Millisecond) // the route of a READ is kept for an ACK timeout
	if left := f.Counters("h0").Manager.Bookings; left != 0 {
		t.Errorf("%d bookings are left", left)
	}
	f.RequireQuiet(40 * units.Millisecond)
}

func TestRoutesShareNoLinkWhereHashesCollide(t *testing.T) {
	for name, topology := range map[string]func() *fabrictest.Topology{
		"two tiers":   func() *fabrictest.Topology { return fabrictest.LeafSpine(2, 4, 4) },
		"three tiers": func() *fabrictest.Topology { return fabrictest.Clos(2, 2, 2, 2, 2) },
	} {
		for _, operation := range []device.Operation{device.Write, device.Read} {
			run := func(s *device.Settings, seed uint64) units.Time {
				f := fabrictest.New(t, topology(), s, seed)
				for src := range 4 {
					f.Flow(src, src+4, size).Operation = operation
				}
				end := f.Finish(units.Second)
				if f.OutOfOrder() != 0 {
					t.Errorf("%s: packets were reordered", name)
				}
				requireQuiet(t, f)
				return end
			}
			var hashed units.Time
			for seed := range uint64(3) {
				within(t, name, run(scheme(false), seed), alone, alone+40*us)
				hashed = max(hashed, run(fabrictest.Scheme("roce-pfc"), seed))
			}
			within(t, name+", hashed", hashed, alone*19/10, 5*alone)
		}
	}
}

func TestASlowLinkIsAvoided(t *testing.T) {
	topology := fabrictest.LeafSpine(2, 2, 1)
	topology.SetRate("spine0", "leaf1", 10*units.Gbps)
	f := fabrictest.New(t, topology, scheme(false), 1)
	f.Flow(0, 1, size)
	within(t, "the flow", f.Finish(units.Second), alone, alone+20*us)
}

func TestMultiHomedHostsGetARouteForEachLink(t *testing.T) {
	topology := fabrictest.NewTopology(2)
	for leaf := range 4 {
		topology.Link(fmt.Sprint("h", leaf/2), fmt.Sprint("leaf", leaf), fabrictest.Rate)
		topology.Link(fmt.Sprint("leaf", leaf), "spine0", fabrictest.Rate)
	}
	s := scheme(true)
	s.NIC.QueuePairs = 16
	f := fabrictest.New(t, topology, s, 1)
	f.Flow(1, 0, size)
	f.Finish(units.Second)
	if c := f.Counters("h0"); c.Manager.Routes != 2 || c.Manager.Deferred != 0 || c.Ports[0].RxBytes < size/8 || c.Ports[1].RxBytes < size/8 {
		t.Errorf("%+v, and the links carried %v and %v", c.Manager, c.Ports[0].RxBytes, c.Ports[1].RxBytes)
	}
}

// incast has three flows into h4, which start 5 µs apart.
func incast(t *testing.T, topology *fabrictest.Topology, s *device.Settings, operation device.Operation) (*fabrictest.Fabric, []*fabrictest.Flow) {
	f := fabrictest.New(t, topology, s, 1)
	var flows []*fabrictest.Flow
	for i := range 3 {
		src, dst := i+1, 4
		if operation == device.Read {
			src, dst = dst, src
		}
		flow := f.Flow(src, dst, size)
		flow.Start, flow.Operation = units.Time(i)*5*us, operation
		flows = append(flows, flow)
	}
	return f, flows
}

func TestAdmissionSerialisesInOrderWithoutTimeouts(t *testing.T) {
	for _, operation := range []device.Operation{device.Write, device.Read} {
		s := scheme(true)
		s.NIC.AckTimeout, s.NIC.RetryLimit = 60*us, 0
		f, flows := incast(t, fabrictest.Star(5), s, operation)
		f.Finish(units.Second)
		for i, flow := range flows {
			turn := units.Time(i + 1)
			within(t, fmt.Sprint("flow ", i), flow.End, turn*alone, turn*(alone+35*us))
		}
		requireQuiet(t, f)
	}
	f, flows := incast(t, fabrictest.Star(5), scheme(false), device.Write)
	f.Finish(units.Second)
	within(t, "the first flow without admission", flows[0].End, 2*alone, 4*alone)
}

func TestAsManyFlowsAreAdmittedAsTheirRatesFit(t *testing.T) {
	for rate, want := range map[units.Rate]int64{33 * units.Gbps: 0, 50 * units.Gbps: 1, 51 * units.Gbps: 2, 400 * units.Gbps: 2} {
		s := scheme(true)
		s.Manager.Rate = rate
		f, _ := incast(t, fabrictest.Star(5), s, device.Write)
		f.Finish(units.Second)
		if got := f.Counters("h0").Manager.Deferred; got != want {
			t.Errorf("at %v each, %d flows waited, want %d", rate, got, want)
		}
	}
}

func TestADeadLinkIsHealedAsUnderECMP(t *testing.T) {
	topology := fabrictest.LeafSpine(2, 2, 1)
	topology.Cut("spine0", "leaf1", 50*us, units.Never)
	f := fabrictest.New(t, topology, scheme(false), 1)
	f.Flow(0, 1, size)
	f.RunUntil(100 * us)
	early := f.OutOfOrder()
	within(t, "the flow", f.Finish(units.Second), alone+10*us, alone+45*us)
	if f.OutOfOrder() != early || f.Counters("leaf0").Manager.Detours == 0 {
		t.Errorf("%d packets out of order after the failure was healed, and %+v", f.OutOfOrder()-early, f.Counters("leaf0").Manager)
	}
}

func TestFlowsGoUnroutedWhileTheManagerIsDown(t *testing.T) {
	topology := fabrictest.Star(3)
	topology.Inject("h0", node.Fault{Kind: node.NodeDown, At: 0, Until: 900 * us})
	f := fabrictest.New(t, topology, scheme(true), 1)
	var flows []*fabrictest.Flow
	for i := range 4 {
		flows = append(flows, f.Flow(1, 2, size))
		flows[i].Start = units.Time(i) * 500 * us
	}
	f.Finish(units.Second)
	within(t, "the flow that tries four times", flows[0].Time(), alone+40*us, alone+80*us)
	within(t, "the next", flows[1].Time(), 0, alone+6*us)
	// The third finds the manager back, and the fourth waits for it again.
	if got := unrouted(f); got != 3 {
		t.Errorf("%d flows went unrouted, want 3", got)
	}
	requireQuiet(t, f)
}

func TestARestartedManagerLearnsItsBookingsAgain(t *testing.T) {
	topology := fabrictest.Star(4)
	topology.Inject("h0", node.Fault{Kind: node.NodeDown, At: 20 * us, Until: 40 * us})
	f := fabrictest.New(t, topology, scheme(true), 1)
	first, second := f.Flow(1, 3, 2*size), f.Flow(2, 3, size)
	second.Start = 150 * us
	f.Finish(units.Second)
	within(t, "the first flow", first.End, 2*alone, 2*alone+15*us)
	requireQuiet(t, f)
}

func TestAHostBesideTheManagerKeepsItsRouteBetweenStepsAcrossTheFabric(t *testing.T) {
	f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 2), scheme(false), 1)
	for step := range 10 {
		f.Flow(1, 2, 4096).Start = units.Time(step) * 30 * us
	}
	if f.Finish(units.Second); f.Counters("h0").Manager.Routes != 1 {
		t.Errorf("%d routes were granted", f.Counters("h0").Manager.Routes)
	}
}

func TestTheBookingOfADeadNICRunsOut(t *testing.T) {
	topology := fabrictest.Star(4)
	topology.Inject("h1", node.Fault{Kind: node.NodeDown, At: 20 * us, Until: units.Never})
	f := fabrictest.New(t, topology, scheme(true), 1)
	f.Flow(1, 3, size)
	second := f.Flow(2, 3, size)
	second.Start = 10 * us
	f.RunUntil(units.Millisecond)
	within(t, "the waiting flow", second.End, alone+100*us, alone+300*us)
	requireQuiet(t, f)
}

func TestLostMessagesNeitherStallNorLeakNorReorder(t *testing.T) {
	var gaveUp int64
	for seed := range uint64(40) {
		s, random := scheme(seed%2 == 0), rand.New(rand.NewPCG(seed, 0))
		s.NIC.AckTimeout, s.Switch.Keepalive = 50*units.Millisecond, 0
		f := fabrictest.New(t, fabrictest.LeafSpine(3, 2, 4), s, seed)
		for range 24 {
			src := random.IntN(2) * random.IntN(12)
			flow := f.Flow(src, (src+1+random.IntN(11))%12, units.Bytes(1+random.IntN(100_000)))
			flow.Start, flow.Operation = units.Time(random.IntN(100))*us, []device.Operation{device.Write, device.Read}[random.IntN(2)]
			flow.Connection = random.IntN(2)
		}
		f.Lose = func(h fabrictest.Hop) bool { return h.Kind == frame.Path && random.IntN(100) < int(seed) }
		f.Finish(units.Second)
		if gaveUp += unrouted(f); f.OutOfOrder() != 0 {
			t.Errorf("seed %d: packets were reordered", seed)
		}
		requireQuiet(t, f)
	}
	if gaveUp == 0 {
		t.Error("no NIC ever gave up")
	}
}

func TestWhatCannotWorkIsRefused(t *testing.T) {
	chain := func(switches int) *fabrictest.Topology {
		topology := fabrictest.NewTopology(2)
		topology.Link("h0", "s0", fabrictest.Rate)
		for i := 1; i < switches; i++ {
			topology.Link(fmt.Sprint("s", i-1), fmt.Sprint("s", i), fabrictest.Rate)
		}
		topology.Link("h1", fmt.Sprint("s", switches-1), fabrictest.Rate)
		return topology
	}
	f := fabrictest.New(t, chain(64), scheme(false), 1)
	f.Flow(1, 0, 1)
	if f.Finish(units.Second); unrouted(f) != 0 {
		t.Error("64 turns of one bit did not fit")
	}
	for want, change := range map[string]func(*device.Settings){
		"needs 65":         func(*device.Settings) {},
		"no host number 2": func(s *device.Settings) { s.Manager.Host = 2 },
		"DGSQs":            func(s *device.Settings) { s.FabricScheduling = "gsp" },
		"circuit":          func(s *device.Settings) { s.FabricScheduling = "circuits" },
		"CTS":              func(s *device.Settings) { s.CongestionControl = "rts-cts" },
	} {
		s := scheme(true)
		change(s)
		problems := append(switchd.Check(s), switchd.CheckNode(&fabrictest.New(t, chain(65), s, 1).Specs[2].Config)...)
		if !strings.Contains(fmt.Sprint(problems), want) {
			t.Errorf("%v lacks %q", problems, want)
		}
	}
}

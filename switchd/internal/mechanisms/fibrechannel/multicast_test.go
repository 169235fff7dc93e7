package fibrechannel_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func multicast(f *fabrictest.Fabric, src int, size units.Bytes, priority uint8, to ...int) (flows []*fabrictest.Flow) {
	for _, dst := range to {
		each := flow(f, src, dst, size, priority)
		each.Copies, each.Notify = len(to), true
		flows = append(flows, each)
	}
	return flows
}

func TestClass6CrossesEachLinkOnce(t *testing.T) {
	const frames = 2000
	for priority, times := range map[uint8]int64{multicastPriority: 1, 2: 7} {
		f := fabrictest.New(t, fabrictest.Clos(2, 2, 2, 2, 2), scheme(), 1)
		multicast(f, 0, frames*4096, priority, 1, 2, 3, 4, 5, 6, 7)
		took, most := f.Finish(units.Second), int64(0)
		for _, spec := range f.Specs {
			for _, port := range f.Counters(spec.Name).Ports {
				most = max(most, port.TxDataPackets)
			}
		}
		if want := units.Time(times) * fabrictest.LineTime(frames*4096); most != times*frames || !near(took, want, 0.05) {
			t.Errorf("priority %d: %d packets on one link in %v, want %d in %v", priority, most, took, times*frames, want)
		}
		f.Settle(50 * units.Millisecond)
	}
}

func TestClass6WaitsForTheCreditOfEveryReceiver(t *testing.T) {
	s := scheme()
	s.FibreChannel.EECredit = 8
	f := fabrictest.New(t, longStar(3), s, 1)
	multicast(f, 0, 1600*4096, multicastPriority, 1, 2)
	if took := f.Finish(units.Second); !near(took, 1600/8*longTrip, 0.01) {
		t.Errorf("took %v, want %v", took, 1600/8*longTrip)
	}

	topology := fabrictest.Star(3)
	topology.SetRate("h2", "leaf0", 25*units.Gbps)
	f = fabrictest.New(t, topology, scheme(), 1)
	fast := multicast(f, 0, 8*units.MB, multicastPriority, 1, 2)[0]
	if f.Finish(units.Second); !near(fast.End, 4*fabrictest.LineTime(8*units.MB), 0.03) || f.Drops() != 0 {
		t.Errorf("beside a receiver of a quarter of its rate, the other took %v", fast.End)
	}
}

func TestClass6GoesOnWithoutAReceiverThatIsGoneOrHasRestarted(t *testing.T) {
	for _, fault := range []node.Fault{{At: 0, Until: units.Never}, {At: 40 * us, Until: units.Never}, {At: 40 * us, Until: 60 * us}} {
		topology := fabrictest.LeafSpine(2, 2, 2)
		fault.Kind = node.NodeDown
		topology.Inject("h3", fault)
		f := fabrictest.New(t, topology, scheme(), 1)
		flows := multicast(f, 0, 2*units.MB, multicastPriority, 1, 2, 3)
		f.RunUntil(80 * units.Millisecond)
		for i, each := range flows {
			if each.End == 0 || (each.Failure != "") != (i == 2) || i < 2 && f.Counters(fmt.Sprint("h", each.Dst)).NIC.GoodputBytes != each.Size {
				t.Errorf("%v: the flow to h%d ended at %v %s", fault, each.Dst, each.End, each.Failure)
			}
		}
		f.Settle(50 * units.Millisecond)
	}
}

// Each seed draws other mechanisms, flows of every class, loss, and an outage of a link and of a switch.
func TestEveryClassDeliversEachByteOnceDespiteLossAndOutages(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			choose := func(choices ...string) string { return choices[random.IntN(len(choices))] }
			s := scheme()
			s.FlowControl, s.LossRecovery = choose(switchd.Choices("flow_control")...), choose(switchd.Choices("loss_recovery")...)
			s.PortScheduling, s.LinkRecovery = choose(switchd.Choices("port_scheduling")...), choose(switchd.Choices("link_recovery")...)
			s.CongestionControl, s.NIC.Framing = choose("end-to-end-credit", "end-to-end-credit", "none"), choose("rocev2", "rocev1")
			s.NIC.AckTimeout, s.NIC.RetryLimit, s.NIC.AckEvery = 500*us, 100, 1+15*random.IntN(2)
			s.FibreChannel.Intermix, s.FibreChannel.EECredit, s.NIC.AcksWithData = random.IntN(2) == 0, 3*random.IntN(2), random.IntN(2) == 0
			s.NIC.Classify = "pcp"
			topology, at := fabrictest.Clos(2, 2, 2, 2, 1), units.Time(random.IntN(200))*us
			topology.Cut("leaf0", "spine0", at, at+100*us)
			topology.Inject(choose("spine1", "leaf1", "core0"), node.Fault{Kind: node.NodeDown, At: at / 2, Until: at/2 + 80*us})
			f := fabrictest.New(t, topology, s, seed)
			for range 10 {
				hosts, size, start := random.Perm(8), units.Bytes(1+random.IntN(300_000)), units.Time(random.IntN(200))*us
				if priority := uint8(1 + random.IntN(5)); priority != multicastPriority {
					each := flow(f, hosts[0], hosts[1], size, priority)
					each.Start, each.Operation = start, device.Operation(random.IntN(3))
					continue
				}
				for _, each := range multicast(f, hosts[0], size, multicastPriority, hosts[1:2+random.IntN(7)]...) {
					each.Start = start
				}
			}
			loss := []float64{0, 0.001, 0.01}[random.IntN(3)]
			f.Lose = func(fabrictest.Hop) bool { return random.Float64() < loss }
			f.Finish(units.Second)
			f.Settle(50 * units.Millisecond)
		})
	}
}

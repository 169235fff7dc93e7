package ideal

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Bytes on the wire beside the payload, preamble and gap included.
const (
	overhead = 14 + 20 + 8 + 12 + 4 + 4 + 20
	reth     = 16
	ack      = overhead + 4
)

// network has hosts 0 and 1, and switches from 2 on.
type network []node.Spec

func newNetwork(switches int, payload units.Bytes, latency units.Time) network {
	settings := &device.Settings{}
	settings.NIC.Payload, settings.Switch.Latency = payload, latency
	n := make(network, 2+switches)
	for id := range n {
		n[id].Settings = settings
		if id >= 2 {
			n[id].Role = device.Switch
		}
	}
	return n
}

func (n network) join(a, b int, rate units.Rate, delay units.Time) {
	n[a].Ports = append(n[a].Ports, device.Port{Rate: rate, Delay: delay, Peer: uint32(b), PeerRole: n[b].Role})
	n[b].Ports = append(n[b].Ports, device.Port{Rate: rate, Delay: delay, Peer: uint32(a), PeerRole: n[a].Role})
}

func (n network) ideal(size units.Bytes) units.Time {
	times, _ := alone(n, []traffic.Flow{{Src: 0, Dst: 1, Size: size}})
	return times[0]
}

type link struct {
	rate  units.Rate
	delay units.Time
}

// packetByPacket sends a flow over hops of parallel links, each packet on the
// link that pick chooses, and delivers in order over the last.
func packetByPacket(hops [][]link, size, payload units.Bytes, latency units.Time, pick func(links int) int) units.Time {
	free := make([][]units.Time, len(hops))
	for i := range hops {
		free[i] = make([]units.Time, len(hops[i]))
	}
	var at units.Time
	for sent := units.Bytes(0); sent < size; sent += payload {
		wire := overhead + (min(payload, size-sent)+3)/4*4
		if sent == 0 {
			wire += reth
		}
		at = 0
		for i, links := range hops {
			l := pick(len(links))
			free[i][l] = max(at, free[i][l]) + links[l].rate.TimeFor(wire)
			at = free[i][l] + links[l].delay + latency
		}
	}
	for _, links := range hops {
		l := links[pick(len(links))]
		at += l.rate.TimeFor(ack) + l.delay + latency
	}
	return at - 2*latency
}

func drawChain(t *rapid.T, widest int, payload units.Bytes, latency units.Time) (network, [][]link) {
	switches := rapid.IntRange(1, 5).Draw(t, "switches")
	n := newNetwork(switches, payload, latency)
	hops := make([][]link, switches+1)
	for i := range hops {
		from, to, width := i+1, i+2, rapid.IntRange(1, widest).Draw(t, "width")
		if i == 0 {
			from = 0
		}
		if i == switches {
			to, width = 1, 1
		}
		for range width {
			l := link{
				rapid.SampledFrom([]units.Rate{7, 25, 100, 400}).Draw(t, "rate") * units.Gbps,
				units.Time(rapid.IntRange(1, 2000).Draw(t, "delay")) * units.Nanosecond,
			}
			hops[i] = append(hops[i], l)
			n.join(from, to, l.rate, l.delay)
		}
	}
	return n, hops
}

func TestExactOnOnePathAndALowerBoundOnSeveral(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		payload := units.Bytes(4 * rapid.IntRange(64, 1024).Draw(t, "payload words"))
		size := units.Bytes(rapid.IntRange(1, 200_000).Draw(t, "size"))
		latency := units.Time(rapid.IntRange(0, 500_000).Draw(t, "latency"))
		n, hops := drawChain(t, rapid.SampledFrom([]int{1, 3}).Draw(t, "widest"), payload, latency)
		played := packetByPacket(hops, size, payload, latency, func(links int) int {
			return rapid.IntRange(0, links-1).Draw(t, "link")
		})
		forks := slices.ContainsFunc(hops, func(links []link) bool { return len(links) > 1 })
		if got := n.ideal(size); got > played || !forks && got != played {
			t.Fatalf("ideal time %v, packet by packet %v", got, played)
		}
	})
}

func TestManyMessagesTakeAsLongAsIfEachWerePlayed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		payload := units.Bytes(4 * rapid.IntRange(64, 1024).Draw(t, "payload words"))
		rest := rapid.OneOf(rapid.Int64Range(0, 9000), rapid.Int64Range(0, frame.MaxMessage-1)).Draw(t, "rest")
		size := units.Bytes(rapid.Int64Range(0, 40).Draw(t, "messages")*frame.MaxMessage + rest)
		operation := rapid.SampledFrom([]device.Operation{device.Write, device.Send, device.Read}).Draw(t, "operation")
		long := transfer{max(size, 1), payload, operation}
		widest := rapid.SampledFrom([]int{1, 3}).Draw(t, "widest")
		n, _ := drawChain(t, widest, payload, 0)
		g, way := newGraph(n), &route{}
		g.aimAt(g.accesses(1)[0].edge)
		g.find(g.accesses(0)[0], g.accesses(1)[0], way)
		// Where paths fork both are lower bounds, and may differ by a packet for each message.
		got, played := way.extrapolate(long), way.play(long)
		if got > played || got < played-played/100_000 || widest == 1 && got != played {
			t.Fatalf("extrapolated %v, played %v", got, played)
		}
		want := load{smallest: wireSize(frame.OpWriteFirst, payload)}
		want.add(long, 1)
		if got := measure(long); got != want {
			t.Fatalf("measured %+v, counted %+v", got, want)
		}
	})
}

// The list of arrivals grows with the bursts that are played, so its allocations show the work.
func TestAnEndlessFlowIsNoMoreWorkThanAFewMessages(t *testing.T) {
	n := leafSpine(2, 100*units.Gbps)
	work := func(size units.Bytes) float64 { return testing.AllocsPerRun(3, func() { n.ideal(size) }) }
	if few, endless := work(4*units.GiB), work(1024*units.GiB); endless > few {
		t.Errorf("%v allocations for 4 GiB, and %v for 1024 GiB", few, endless)
	}
}

func leafSpine(spines int, uplink units.Rate) network {
	n := newNetwork(2+spines, 4096, 0)
	n.join(0, 2, 100*units.Gbps, units.Microsecond)
	n.join(1, 3, 100*units.Gbps, units.Microsecond)
	for spine := range spines {
		n.join(2, 4+spine, uplink, units.Microsecond)
		n.join(3, 4+spine, uplink, units.Microsecond)
	}
	return n
}

func TestSpinesAsFastAsTheHostsOnlyLetAShortPacketOvertake(t *testing.T) {
	// The last byte takes 86 bytes on the wire.
	for size, gain := range map[units.Bytes]units.Time{1: 0, 4097: 86 * 80, 8192: 0, 40_001: 0, 1_000_001: 0} {
		if one, four := leafSpine(1, 100*units.Gbps).ideal(size), leafSpine(4, 100*units.Gbps).ideal(size); one-four != gain {
			t.Errorf("%v takes %v over one spine and %v over four", size, one, four)
		}
	}
}

func TestLongFlowsRunAtTheNarrowestCut(t *testing.T) {
	dualHomed := newNetwork(2, 4096, 0)
	for _, end := range [][2]int{{0, 2}, {0, 3}, {1, 2}, {1, 3}} {
		dualHomed.join(end[0], end[1], 100*units.Gbps, units.Microsecond)
	}
	for name, c := range map[string]struct {
		network network
		gbps    float64
	}{
		"two slow uplinks":   {leafSpine(2, 25*units.Gbps), 50},
		"eight slow uplinks": {leafSpine(8, 25*units.Gbps), 100},
		"dual-homed hosts":   {dualHomed, 200},
	} {
		const size = 3 * units.GiB
		want := float64(size) / 4096 * (4096 + overhead) * 8 / c.gbps
		if got := c.network.ideal(size).Nanoseconds(); got < want || got > want+12_000 {
			t.Errorf("%s: %.0f ns, want %.0f ns and a round trip", name, got, want)
		}
	}
}

func TestHostsDoNotForward(t *testing.T) {
	n := newNetwork(3, 4096, 0)
	n[4].Role = device.Host
	for _, end := range [][2]int{{0, 2}, {2, 4}, {4, 3}, {3, 1}} {
		n.join(end[0], end[1], units.Gbps, units.Microsecond)
	}
	if got := n.ideal(1); got != 0 {
		t.Errorf("found a path, of %v", got)
	}
}

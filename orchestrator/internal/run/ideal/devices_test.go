package ideal

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// fabric is any graph that devices can run on: hosts, switches, then a controller.
type fabric struct {
	nodes []node.Spec
	hosts int
}

func (f *fabric) add(count int, role device.Role) {
	for range count {
		id := len(f.nodes)
		f.nodes = append(f.nodes, node.Spec{Config: device.Config{Name: fmt.Sprint("n", id), ID: uint32(id), Role: role}})
	}
}

func (f *fabric) join(t *rapid.T, a, b int, codes []string) {
	there := device.Port{
		Rate:  rapid.SampledFrom([]units.Rate{100, 25, 400}).Draw(t, "rate") * units.Gbps,
		Delay: rapid.SampledFrom([]units.Time{1000, 50, 5000}).Draw(t, "delay") * units.Nanosecond,
		FEC:   device.FEC{Code: rapid.SampledFrom(codes).Draw(t, "code"), Bypass: rapid.Bool().Draw(t, "bypass")},
	}
	back := there
	there.Peer, there.PeerPort, there.PeerRole = uint32(b), len(f.nodes[b].Ports), f.nodes[b].Role
	back.Peer, back.PeerPort, back.PeerRole = uint32(a), len(f.nodes[a].Ports), f.nodes[a].Role
	f.nodes[a].Ports, f.nodes[b].Ports = append(f.nodes[a].Ports, there), append(f.nodes[b].Ports, back)
}

// drawFabric links each node to up to width switches before it, or the same
// one several times. A width of one makes a tree.
func drawFabric(t *rapid.T, width int, codes ...string) *fabric {
	f := &fabric{hosts: rapid.IntRange(2, 4).Draw(t, "hosts")}
	switches := rapid.IntRange(1, 8).Draw(t, "switches")
	f.add(f.hosts, device.Host)
	f.add(switches, device.Switch)
	for id := range f.nodes {
		choices := switches
		if id >= f.hosts {
			choices = id - f.hosts
		}
		for links := rapid.IntRange(1, width).Draw(t, "links"); links > 0 && choices > 0; links-- {
			f.join(t, id, f.hosts+choices-rapid.IntRange(1, choices).Draw(t, "peer"), codes)
		}
	}
	if rapid.Bool().Draw(t, "controller") {
		f.add(1, device.Controller)
		f.join(t, len(f.nodes)-1, f.hosts+rapid.IntRange(0, switches-1).Draw(t, "peer"), codes)
	}
	return f
}

// play returns how long each flow takes on the devices. Their hosts differ.
func (f *fabric) play(t *rapid.T, settings device.Settings, flows []traffic.Flow) []units.Time {
	var configs []*device.Config
	for id := range f.nodes {
		f.nodes[id].Settings = &settings
		configs = append(configs, &f.nodes[id].Config)
	}
	if err := switchd.Converge(configs); err != nil {
		t.Fatal(err)
	}
	apps := make([]device.Application, f.hosts)
	players := make([]*traffic.Player, len(flows))
	for i, flow := range flows {
		players[i] = traffic.NewPlayer(traffic.Scripts(flows[i:i+1], f.hosts)[flow.Poster()])
		apps[flow.Poster()] = players[i]
	}
	mesh, err := node.NewMesh(f.nodes, apps, false)
	if err != nil {
		t.Fatal(err)
	}
	times := make([]units.Time, len(flows))
	var now units.Time
	for i := 0; i < len(flows); {
		if ended := players[i].Report().Ended; len(ended) > 0 && ended[0].Failure == "" {
			times[i] = ended[0].End - ended[0].Start
			i++
		} else if now += 100 * units.Microsecond; now < 100*units.Millisecond {
			mesh.RunBefore(now)
		} else {
			t.Fatalf("%+v has not completed by %v", flows[i], now)
		}
	}
	return times
}

func (f *fabric) drawFlows(t *rapid.T, most int) []traffic.Flow {
	flows := make([]traffic.Flow, rapid.IntRange(1, min(most, f.hosts)).Draw(t, "flows"))
	for src := range flows {
		dst := (src + rapid.IntRange(1, f.hosts-1).Draw(t, "dst")) % f.hosts
		size := rapid.SampledFrom([]int{0, 4096, 50_000, 1_000_000}).Draw(t, "size") + rapid.IntRange(1, 5000).Draw(t, "more")
		flows[src] = traffic.Flow{ID: src, Src: uint32(src), Dst: uint32(dst), Size: units.Bytes(size), Priority: 3}
		// One player posts each flow, so a READ's bytes go the other way.
		if flows[src].Operation = device.Operation(rapid.IntRange(0, int(device.Get)).Draw(t, "operation")); flows[src].Operation.Fetches() {
			flows[src].Src, flows[src].Dst = flows[src].Dst, flows[src].Src
		}
	}
	return flows
}

// asWrites has each flow's poster write to its peer.
func asWrites(flows []traffic.Flow) (writes []traffic.Flow) {
	for _, flow := range flows {
		if flow.Operation.Fetches() {
			flow.Src, flow.Dst = flow.Dst, flow.Src
		}
		flow.Operation = device.Write
		writes = append(writes, flow)
	}
	return writes
}

func drawLatency(t *rapid.T) units.Time {
	return rapid.SampledFrom([]units.Time{0, 400 * units.Nanosecond}).Draw(t, "latency")
}

func drawRate(t *rapid.T) units.Rate {
	return rapid.SampledFrom([]units.Rate{0, 0, 20, 90, 1000}).Draw(t, "limit") * units.Gbps
}

func TestNoFlowOfAnySchemeBeatsItsIdeal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawFabric(t, 3, "", "rs272", "rs544", "flex")
		flows, latency := f.drawFlows(t, 4), drawLatency(t)
		hostLatency, hostRate := drawLatency(t), drawRate(t)
		for i := range flows {
			if !flows[i].Operation.Fetches() {
				flows[i].Rate = drawRate(t)
			}
		}
		for _, preset := range switchd.Presets() {
			preset.Settings.Switch.Latency, preset.Settings.NIC.Latency, preset.Settings.NIC.Rate = latency, hostLatency, hostRate
			flows := flows
			if mechanism.Resolve(&preset.Settings).Has(mechanism.WritesOnly) {
				flows = asWrites(flows)
			}
			took := f.play(t, preset.Settings, flows)
			ideals, _ := alone(f.nodes, flows)
			for i, ideal := range ideals {
				if ideal <= 0 || took[i] < ideal {
					t.Fatalf("%s: %+v took %v, and its ideal is %v", preset.Name, flows[i], took[i], ideal)
				}
			}
		}
	})
}

func TestALoneFlowOnOnePathMatchesItsIdealWithFEC(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawFabric(t, 1, "none", "rs272", "rs528", "rs544")
		flows := f.drawFlows(t, 1)
		// A tiny last packet's ACK can wait behind the one before, which the ideal leaves out.
		flows[0].Size = (flows[0].Size/4096 + 1) * 4096
		flows[0].Start = units.Millisecond // GSOS, if there is one, has finished by then
		for _, preset := range switchd.Presets() {
			if preset.Name != "roce" {
				continue
			}
			// A queue before a slower link must not slow the sender.
			preset.Settings.Switch.Latency, preset.Settings.Marking, preset.Settings.Switch.Keepalive = drawLatency(t), "none", 0
			preset.Settings.NIC.Latency = drawLatency(t)
			took := f.play(t, preset.Settings, flows)[0]
			ideals, _ := alone(f.nodes, flows)
			if ideal := ideals[0]; took != ideal {
				t.Fatalf("took %v, and the ideal is %v", took, ideal)
			}
			return
		}
		t.Fatal("there is no scheme roce")
	})
}

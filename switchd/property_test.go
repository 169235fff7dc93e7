package switchd_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

func drawClos(t *rapid.T) (topology *fabrictest.Topology, hosts int) {
	pods, leaves := rapid.IntRange(1, 2).Draw(t, "pods"), rapid.IntRange(2, 3).Draw(t, "leaves")
	spines, perLeaf := rapid.IntRange(1, 3).Draw(t, "spines"), rapid.IntRange(1, 3).Draw(t, "hosts per leaf")
	topology = fabrictest.Clos(pods, leaves, spines, perLeaf, (pods-1)*rapid.IntRange(1, 2).Draw(t, "cores per spine"))
	rates := rapid.SampledFrom([]units.Rate{25 * units.Gbps, 100 * units.Gbps, 400 * units.Gbps})
	for range rapid.IntRange(0, 3).Draw(t, "odd links") {
		spec := topology.Specs[rapid.IntRange(0, len(topology.Specs)-1).Draw(t, "node")]
		peer := spec.Ports[rapid.IntRange(0, len(spec.Ports)-1).Draw(t, "port")].Peer
		topology.SetRate(spec.Name, topology.Specs[peer].Name, rates.Draw(t, "rate"))
	}
	return topology, pods * leaves * perLeaf
}

func drawLimit(t *rapid.T) units.Rate {
	return rapid.SampledFrom([]units.Rate{0, 0, 0, 10, 60}).Draw(t, "limit") * units.Gbps
}

func drawFlows(t *rapid.T, f *fabrictest.Fabric, hosts int, priorities ...uint8) {
	operations := []device.Operation{device.Write, device.Send, device.Read}
	if mechanism.Resolve(f.Specs[0].Settings).Has(mechanism.WritesOnly) {
		operations = operations[:1]
	}
	for range rapid.IntRange(1, 12).Draw(t, "flows") {
		src := rapid.IntRange(0, hosts-1).Draw(t, "src")
		dst := (src + rapid.IntRange(1, hosts-1).Draw(t, "dst")) % hosts
		flow := f.Flow(src, dst, units.Bytes(1+rapid.IntRange(0, 999).Draw(t, "size")*rapid.SampledFrom([]int{1, 31, 701}).Draw(t, "scale")))
		flow.Start = units.Time(rapid.IntRange(0, 400).Draw(t, "start")) * units.Microsecond
		flow.Operation = rapid.SampledFrom(operations).Draw(t, "operation")
		flow.Priority = rapid.SampledFrom(priorities).Draw(t, "priority")
		flow.Connection, flow.Notify = rapid.IntRange(0, 1).Draw(t, "connection"), flow.Operation != device.Read && rapid.Bool().Draw(t, "notify")
		if flow.Operation != device.Read {
			flow.Rate = drawLimit(t)
		}
	}
}

func requireNothingLeft(t *rapid.T, f *fabrictest.Fabric) {
	f.Lose = nil
	f.RunUntil(f.Now + 20*units.Millisecond)
	for name, figure := range map[string]func(*device.Counters) int64{
		"bytes of buffer": func(c *device.Counters) int64 { return int64(c.BufferBytes) },
		"DGSQs":           func(c *device.Counters) int64 { return c.GSE.DGSQs },
		"granted bytes":   func(c *device.Counters) int64 { return int64(c.GSE.PendingBytes) },
	} {
		if left := f.Sum(figure); left != 0 {
			t.Fatalf("%d %s are left", left, name)
		}
	}
}

func TestEverySchemeDeliversEachByteOnceDespiteLossAndOutages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		presets := switchd.Presets()
		s := &presets[rapid.IntRange(0, len(presets)-1).Draw(t, "preset")].Settings
		s.Switch.Buffer = rapid.SampledFrom([]units.Bytes{units.MiB, 32 * units.MiB}).Draw(t, "buffer")
		s.Switch.Latency = rapid.SampledFrom([]units.Time{0, 300 * units.Nanosecond}).Draw(t, "latency")
		s.NIC.AckTimeout, s.NIC.RetryLimit = rapid.SampledFrom([]units.Time{0, 500 * units.Microsecond}).Draw(t, "timeout"), 1000
		s.LossRecovery = rapid.SampledFrom([]string{s.LossRecovery, "selective-repeat"}).Draw(t, "recovery")
		s.NIC.QueuePairs, s.NIC.AckEvery = rapid.SampledFrom([]int{1, 3}).Draw(t, "queue pairs"), rapid.SampledFrom([]int{1, 16}).Draw(t, "ACKs")
		s.NIC.Window = rapid.SampledFrom([]units.Bytes{0, 4096, 50 * units.KB}).Draw(t, "window")
		s.NIC.ReceiveBuffers, s.NIC.RepostTime = rapid.IntRange(0, 1).Draw(t, "receive buffers"), 100*units.Microsecond
		s.PFC.Priorities = rapid.SampledFrom([][]int{{3}, {6, 7}}).Draw(t, "lossless")
		s.PFC.Watchdog = rapid.SampledFrom([]string{"off", "drop", "forward"}).Draw(t, "watchdog")
		s.PFC.DetectionTime, s.PFC.RestorationTime = 5*units.Microsecond, 20*units.Microsecond
		s.NIC.AcksWithData = rapid.Bool().Draw(t, "ACKs with data")
		s.NIC.Classify = rapid.SampledFrom([]string{s.NIC.Classify, "pcp"}).Draw(t, "classify")
		s.NIC.Rate, s.NIC.Latency = drawLimit(t), rapid.SampledFrom([]units.Time{0, 2 * units.Microsecond}).Draw(t, "host latency")
		topology, hosts := drawClos(t)
		for range rapid.IntRange(0, 2).Draw(t, "outages") {
			at := units.Time(rapid.IntRange(0, 300).Draw(t, "at")) * units.Microsecond
			lasts := units.Time(rapid.IntRange(1, 300).Draw(t, "for")) * units.Microsecond
			topology.Cut(fmt.Sprint("leaf", rapid.IntRange(0, 1).Draw(t, "leaf")), "spine0", at, at+lasts)
		}
		seed := rapid.Uint64().Draw(t, "seed")
		f := fabrictest.New(t, topology, s, seed)
		drawFlows(t, f, hosts, 0, 3, 6, 7)
		random, loss := rand.New(rand.NewPCG(seed, 0)), rapid.SampledFrom([]float64{0, 0.001, 0.01}).Draw(t, "loss")
		f.Lose = func(fabrictest.Hop) bool { return random.Float64() < loss }
		f.Finish(units.Second)
		requireNothingLeft(t, f)
	})
}

func TestGSENeitherStallsNorLeaksNorReordersWhenControlFramesAreLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := fabrictest.Scheme(rapid.SampledFrom([]string{"gse", "gse-feedback", "gse-e2e"}).Draw(t, "scheme"))
		s.GSE.Push = rapid.SampledFrom([]units.Bytes{0, 8500, 64 * units.KB}).Draw(t, "push")
		s.GSE.PKTCSize = rapid.SampledFrom([]units.Bytes{4300, 8500, 33 * units.KB}).Draw(t, "PKTC")
		s.GSE.MaxDGSQs = rapid.SampledFrom([]int{16384, 2}).Draw(t, "DGSQ limit")
		s.GSE.DGSQs = rapid.SampledFrom([]string{"on-demand", "on-congestion"}).Draw(t, "DGSQs")
		s.GSE.Header = rapid.SampledFrom([]string{"after-mac", "after-ip", "outer", "in-mac"}).Draw(t, "header")
		s.NIC.Classify = rapid.SampledFrom([]string{"dscp", "pcp"}).Draw(t, "classify")
		s.GSE.Backpressure = rapid.SampledFrom([]string{"port", "gsp"}).Draw(t, "grain")
		s.PFC.Priorities = []int{3, 7}
		// No resending, so that a stall cannot hide behind it; and no link given up for lost probes.
		s.NIC.AckTimeout, s.Switch.Keepalive = 10*units.Second, 0
		topology, hosts := drawClos(t)
		seed := rapid.Uint64().Draw(t, "seed")
		f := fabrictest.New(t, topology, s, seed)
		drawFlows(t, f, hosts, 3, 7)
		random, loss := rand.New(rand.NewPCG(seed, 0)), rapid.SampledFrom([]float64{0.01, 0.1, 0.3}).Draw(t, "loss")
		f.Lose = func(h fabrictest.Hop) bool { return h.Kind.IsControl() && random.Float64() < loss }
		// A request and its grant may cross 12 links. At the worst loss one try in 72 succeeds, and tries are up to 3.2 ms apart.
		f.Finish(9 * units.Second)
		if f.OutOfOrder() != 0 || f.Drops() != 0 {
			t.Fatalf("%d packets out of order, %d dropped", f.OutOfOrder(), f.Drops())
		}
		requireNothingLeft(t, f)
	})
}

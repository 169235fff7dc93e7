package roce_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func TestAStaticRateLeavesNoQueueUnderAnyCongestionControl(t *testing.T) {
	const size, slow = 2 * units.MB, 25 * units.Gbps
	for _, control := range []string{"none", "dcqcn", "cct", "tcp"} {
		for _, link := range [][2]string{{"h0", "leaf0"}, {"spine0", "leaf0"}} {
			for _, static := range []bool{true, false} {
				s := fabrictest.Scheme("roce-pfc")
				s.CongestionControl, s.Injection.StaticRate = control, static
				topology := fabrictest.LeafSpine(2, 1, 1)
				topology.SetRate(link[0], link[1], slow)
				f := fabrictest.New(t, topology, s, 1)
				f.Flow(1, 0, size)
				took := float64(f.Finish(10*units.Millisecond)) / float64(4*fabrictest.LineTime(size))
				peak := f.Sum(func(c *device.Counters) int64 { return int64(c.PeakBufferBytes) })
				if queued := peak > 3*2*frame.MaxPayload; queued == static || took > 1.05 {
					t.Errorf("%s, slow link %s, static %v: the switches held %d bytes, and it took %.3f of the link's time",
						control, link, static, peak, took)
				}
			}
		}
	}
}

package gse_test

import (
	"slices"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// crowded has every host send to the other pod over three tiers, whose ways differ in length.
func crowded(t *testing.T, buffer units.Bytes) (f *fabrictest.Fabric, warned bool) {
	s, topology := fabrictest.Scheme("gse-e2e"), fabrictest.Clos(2, 2, 3, 3, 2)
	s.Switch.Buffer = buffer
	topology.SetRate("spine0", "core0", 10*units.Gbps)
	topology.SetRate("spine4", "core2", 10*units.Gbps)
	f = fabrictest.New(t, topology, s, 1)
	var nodes []*device.Config
	for i := range topology.Specs {
		nodes = append(nodes, &topology.Specs[i].Config)
	}
	for src := range 12 {
		f.Flow(src, (src+6+src%2*3)%12, 2*units.MB)
	}
	problems := switchd.NewSurvey(nodes, 0, nil).Check(s)
	return f, slices.ContainsFunc(problems, func(p switchd.Problem) bool {
		return p.Warning && strings.Contains(p.Message, "out of order")
	})
}

func TestABufferTooSmallForOrderIsWarnedOfAndDoesNotDeadlock(t *testing.T) {
	hashed := func(c *device.Counters) int64 { return c.GSE.HashedPackets }
	ample, warned := crowded(t, 4*units.MiB)
	usual := ample.Finish(units.Second)
	if warned || ample.OutOfOrder() != 0 || ample.Sum(hashed) != 0 {
		t.Errorf("with 4 MiB: warned %v, %d out of order, %d hashed", warned, ample.OutOfOrder(), ample.Sum(hashed))
	}
	small, warned := crowded(t, 6*37_738+10*units.KB)
	// A flow that is hashed onto a slow link takes ten times as long.
	if took := small.Finish(units.Second); !warned || small.Sum(hashed) == 0 || small.Drops() != 0 || took > 20*usual {
		t.Errorf("with one frame to share: warned %v, %d hashed, %d dropped, and %v against %v",
			warned, small.Sum(hashed), small.Drops(), took, usual)
	}
}

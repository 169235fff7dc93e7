package impact_test

import (
	"testing"

	"gselab/orchestrator/internal/run/impact"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func TestARunGoesOnWhileAnythingDrains(t *testing.T) {
	const leaf, steps = 2, 2000
	plan, err := load(t, `topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
traffic: [{pattern: flow, from: h0, to: h1, size: 1KB}]
stop: 10s`).Plan("gse")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		change func(step int64, c *device.Counters)
		stuck  bool
	}{
		"nothing moves":      {func(int64, *device.Counters) {}, true},
		"probes come and go": {func(step int64, c *device.Counters) { c.Originated, c.Delivered = step+step%3, step }, true},
		"a paused queue renews its pause": {func(step int64, c *device.Counters) {
			c.Ports[0].QueueBytes, c.Ports[0].TxBytes = units.MB, units.Bytes(500*step)
		}, true},
		"grants drain one by one": {func(step int64, c *device.Counters) { c.Originated, c.Delivered = steps, step }, false},
		"they pile up and then drain": {func(step int64, c *device.Counters) {
			c.Originated, c.Delivered = 10*min(step, steps/2), 10*max(0, step-steps/2)
		}, false},
		"requests keep a port busy": {func(step int64, c *device.Counters) {
			c.Ports[0].QueueBytes, c.Ports[0].TxBytes = units.MB, units.Bytes(step)*12*units.MB
		}, false},
	} {
		w, nodes, stuck := impact.NewWatch(plan), make([]node.Status, len(plan.Nodes)), false
		for id := range nodes {
			nodes[id].Ports = make([]device.PortCounters, len(plan.Nodes[id].Ports))
		}
		for step := int64(1); step <= steps && !stuck; step++ {
			c.change(step, &nodes[leaf].Counters)
			w.Observe(units.Time(step)*ms, nodes)
			stuck = w.Stuck(&results.Record{})
		}
		if stuck != c.stuck {
			t.Errorf("%s: stuck is %v", name, stuck)
		}
	}
}

func TestASlowPaceIsNoStall(t *testing.T) {
	s := play(t, `topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
schemes: [{name: paced, base: roce, injection: {static_rate: true, rate: 1Mbps}}]
traffic: [{pattern: flow, from: h0, to: h1, size: 20KB}]`)
	if s.FlowsCompleted != 1 || s.LabTimeNs < 100e6 {
		t.Errorf("%d flows completed by %v ns: %s", s.FlowsCompleted, s.LabTimeNs, s.Diagnosis)
	}
}

//go:build unix

package memory_test

import (
	"runtime"
	"testing"

	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

// With these settings no window holds a packet back, so nearly all of them wait in the switch at once.
func TestAFullQueueTakesNoMoreThanItsEstimate(t *testing.T) {
	for scheme, control := range map[string]string{"roce-pfc": "none", "uet": "none", "hpcc": "hpcc"} {
		l, err := lab.Load("incast", lab.Overrides{Set: []string{
			"topology={leaves: 1, spines: 0, hosts_per_leaf: 17}", "traffic=[{pattern: incast, from: h1-h16, to: h0, size: 400KB}]",
			"nic.payload=256", "switch.buffer=256MB", "uet.base_rtt=10ms", "hpcc.base_rtt=10ms", "expect=[]",
			"schemes=[{name: " + scheme + ", congestion_control: " + control + "}]",
		}})
		testkit.Must(t, err)
		plan, err := l.Plan(scheme)
		testkit.Must(t, err)
		load := memory.Load{Flows: plan.Flows, Stop: plan.Stop}
		for id := range plan.Nodes {
			load.Nodes = append(load.Nodes, &plan.Nodes[id].Config)
		}
		fabric, err := virtual.Engine{}.Start(t.Context(), plan)
		testkit.Must(t, err)
		before := liveBytes()
		_, err = fabric.Advance(t.Context(), 50*units.Microsecond)
		testkit.Must(t, err)
		if grown, most := units.Bytes(liveBytes()-before), load.Queued(plan.Nodes[0].Settings); grown > most || grown < most/8 {
			t.Errorf("%s: the queue took %v, and the estimate is %v", scheme, grown, most)
		}
		runtime.KeepAlive(plan)
		testkit.Must(t, fabric.Close())
	}
}

func TestAProgramQueuesOnlyWhatItsReceiversClear(t *testing.T) {
	queued := func(keys string) units.Bytes {
		l, err := lab.Load("incast", lab.Overrides{Set: []string{
			"topology={leaves: 1, spines: 0, hosts_per_leaf: 4}", "switch.buffer=8GB", "schemes=[roce]", "expect=[]", "stop=100s",
			"traffic=[{pattern: allreduce, " + keys + "}]",
		}})
		testkit.Must(t, err)
		return l.Need().Queued
	}
	// Four connections of 4 MiB hold 4,096 packets, which take 80 bytes each.
	for _, keys := range []string{"size: 64MiB", "size: 64MiB, iterations: 10", "size: 1GiB, iterations: 10, flow_rows: 1"} {
		if got := queued("nccl: {channels: 1}, " + keys); got < 4095*80 || got > 4096*80 {
			t.Errorf("%s: %d bytes", keys, got)
		}
	}
	// Without clear-to-send an iteration can wait as a whole: 6 × 64 MiB.
	if got := queued("nccl: {clear_to_send: false}, size: 64MiB, iterations: 8"); got != 6*16384*80 {
		t.Errorf("without clear-to-send: %d bytes", got)
	}
}

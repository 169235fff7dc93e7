package traffic

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

func drawCollective(t *rapid.T) (w Workload, ranks int) {
	ranks = rapid.IntRange(1, 9).Draw(t, "ranks")
	w = rapid.SampledFrom([]Workload{
		{Pattern: "allreduce"}, {Pattern: "allreduce", Algorithm: "tree"},
		{Pattern: "allgather"}, {Pattern: "reducescatter"}, {Pattern: "alltoall"}, {Pattern: "moe"},
	}).Draw(t, "pattern")
	w.Ranks, w.Placement = Ranks(fmt.Sprint(ranks)), rapid.SampledFrom(placements).Draw(t, "placement")
	w.Jobs, w.Iterations = rapid.IntRange(1, 2).Draw(t, "jobs"), rapid.IntRange(1, 3).Draw(t, "iterations")
	w.Size = units.Bytes(rapid.IntRange(1, 600_000).Draw(t, "size"))
	w.Compute = rapid.SampledFrom([]units.Time{0, 3000}).Draw(t, "compute")
	w.Operation = rapid.SampledFrom(operations[:device.FetchOp]).Draw(t, "operation")
	return w, ranks
}

func TestCollectivesMoveTheBytesThatBusbwCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, n := drawCollective(t)
		w.Size += 100 // so that no piece is rounded up to a byte
		flows := generate(t, lab(20), 1, w)
		var bytes units.Bytes
		jobOf := map[uint32]uint16{}
		for _, f := range flows {
			bytes += f.Size
			if job, seen := jobOf[f.Src]; seen && job != f.Job || f.Src == f.Dst {
				t.Fatalf("h%d is in two jobs, or sends to itself", f.Src)
			}
			jobOf[f.Src] = f.Job
		}
		passes := map[bool]int{false: 1, true: 2}[w.Pattern == "allreduce" || w.Pattern == "moe"]
		if want := w.Size * units.Bytes(passes*(n-1)*w.Jobs*w.Iterations); bytes != want || n > 1 && len(jobOf) != n*w.Jobs {
			t.Fatalf("%d hosts send %d bytes, want %d", len(jobOf), bytes, want)
		}
		if _, source, _ := prepare(w, lab(20)); source.count != float64(len(flows)) || source.collective.BusFactor != float64(passes*(n-1))/float64(n) {
			t.Fatalf("%d flows, announced as %v of %+v", len(flows), source.count, source.collective)
		}
	})
}

// needs says, from the algorithm alone, whether the data of f depends on that of
// in, which goes to f's sender. Each is the nth on its connection in the iteration.
func needs(w Workload, f, in Flow, nth, inNth int) bool {
	switch {
	case in.Iteration != f.Iteration:
		return in.Iteration < f.Iteration
	case w.Algorithm == "tree":
		// What goes up needs the children's chunk; what goes down needs every neighbour's.
		return in.Connection == f.Connection && inNth == nth && (in.Src != f.Dst || in.ID < f.ID)
	case w.Pattern == "alltoall":
		return false
	}
	return inNth == nth-1
}

func TestNoStepStartsBeforeItsDataHasArrived(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, _ := drawCollective(t)
		flows := generate(t, lab(20), 1, w)
		n := play(flows, 20, erratic(rapid.Uint64().Draw(t, "seed")))
		if len(n.posted) != len(flows) || (n.signals > 0) && !w.operation().Fetches() {
			t.Fatalf("%d of %d flows were posted, with %d signals", len(n.posted), len(flows), n.signals)
		}
		nth, seen := make([]int, len(flows)), map[[4]uint32]int{}
		for id, f := range flows {
			connection := [4]uint32{f.Src, f.Dst, uint32(f.Connection), f.Iteration}
			nth[id] = seen[connection]
			seen[connection]++
		}
		for _, f := range flows {
			for _, in := range flows {
				if in.Dst != f.Src || !needs(w, f, in, nth[f.ID], nth[in.ID]) {
					continue
				}
				ready := n.arrived[in.ID]
				if in.Iteration < f.Iteration {
					ready += w.Compute
				}
				if n.posted[f.ID] < ready {
					t.Fatalf("%+v was posted at %d, before %+v was ready at %d", f, n.posted[f.ID], in, ready)
				}
			}
		}
	})
}

func TestEachRankIsInsideOneTreeAtMost(t *testing.T) {
	for n := 2; n <= 40; n++ {
		neighbours := map[[2]uint32]int{}
		for _, f := range generate(t, lab(n), 1, Workload{Pattern: "allreduce", Algorithm: "tree", Size: 2}) {
			neighbours[[2]uint32{f.Src, uint32(f.Connection)}]++
		}
		for host := range uint32(n) {
			// Four halves are twice the buffer, which is what a ring sends.
			if a, b := neighbours[[2]uint32{host, 1}], neighbours[[2]uint32{host, 2}]; min(a, b) != 1 || a+b > 4 {
				t.Errorf("of %d ranks, h%d has %d and %d neighbours", n, host, a, b)
			}
		}
	}
}

func TestPlacements(t *testing.T) {
	env := lab(8)
	env.Rails = []int{0, 1, 0, 1, 0, 1, 0, 1}
	hostsOf := func(placement string, seed uint64) (hosts []uint32) {
		for _, f := range generate(t, env, seed, Workload{Pattern: "allgather", Ranks: "2", Jobs: 3, Hosts: "h1-h7", Placement: placement, Size: 2}) {
			hosts = append(hosts, f.Src)
		}
		return hosts
	}
	if packed, rail := hostsOf("packed", 1), hostsOf("rail", 1); !slices.Equal(packed, []uint32{1, 2, 3, 4, 5, 6}) || !slices.Equal(rail, []uint32{2, 4, 6, 1, 3, 5}) {
		t.Errorf("packed %v, rail %v", packed, rail)
	}
	if first := hostsOf("random", 1); !slices.Equal(first, hostsOf("random", 1)) || slices.Equal(first, hostsOf("random", 2)) {
		t.Error("a random placement does not follow the seed")
	}
}

func TestExpertsAreAsPopularAsZipfSays(t *testing.T) {
	for skew, want := range map[float64][]units.Bytes{0: {300, 300, 300, 300}, 1: {144, 192, 288, 576}} {
		var dispatched []units.Bytes
		for _, f := range generate(t, lab(4), 1, Workload{Pattern: "moe", Size: 1200, Skew: &skew})[:4] {
			dispatched = append(dispatched, f.Size)
		}
		if slices.Sort(dispatched); !slices.Equal(dispatched, want) {
			t.Errorf("skew %v: got %v, want %v", skew, dispatched, want)
		}
	}
}

func TestRepeatedIncast(t *testing.T) {
	for every, want := range map[units.Time][]units.Time{0: {5, 5, 25, 25, 45, 45}, 3: {5, 5, 8, 8, 11, 11}} {
		flows := generate(t, lab(3), 1, Workload{Pattern: "incast", From: "all", To: "h0", Size: 9, At: 5, Repeat: 3, Every: every})
		n := play(flows, 3, func() units.Time { return 10 })
		for id, at := range want {
			if n.posted[id] != at {
				t.Errorf("every %d: posted %v, want %v", every, n.posted, want)
			}
		}
	}
}

func TestCheckOfJobs(t *testing.T) {
	for _, c := range []struct {
		workload  Workload
		key, want string
	}{
		{Workload{Pattern: "allreduce", Ranks: "9"}, "ranks", "there are 8"},
		{Workload{Pattern: "allreduce", Ranks: "h4-h8"}, "ranks", "no h8"},
		{Workload{Pattern: "allreduce", Ranks: "3", Jobs: 3}, "jobs", "8 hosts hold 2 of 3 ranks"},
		{Workload{Pattern: "allreduce", Ranks: "h0-h3", Jobs: 2}, "jobs", "needs the number of ranks"},
		{Workload{Pattern: "allreduce", Placement: "rail"}, "placement", "needs the number of ranks"},
		{Workload{Pattern: "allreduce", Algorithm: "star"}, "algorithm", "ring, tree"},
		{Workload{Pattern: "allgather", Algorithm: "tree"}, "algorithm", "does not use"},
		{Workload{Pattern: "allreduce", Library: "plain", NCCL: NCCL{Channels: 2}}, "nccl", "write library: nccl"},
		{Workload{Pattern: "allreduce", Library: "nccl", Operation: "read"}, "operation", "RDMA writes"},
		{Workload{Pattern: "allreduce", FlowRows: 5}, "flow_rows", "has a row"},
		{Workload{Pattern: "allreduce", PXN: new(true)}, "pxn", "servers with rails"},
		{Workload{Pattern: "allreduce", Iterations: 1000, Compute: units.Second}, "compute", "longest run"},
		{Workload{Pattern: "moe", Skew: new(-1.0)}, "skew", "negative"},
		{Workload{Pattern: "permutation", Operation: "atomic"}, "operation", "write, send, read"},
		{Workload{Pattern: "incast", From: "all", To: "h0", Every: 5}, "every", "repeat: 10"},
		{Workload{Pattern: "incast", From: "all", To: "h0", Repeat: 1000, Every: units.Second}, "every", "longest run"},
		{Workload{Pattern: "pingpong", From: "h0", To: "h0"}, "to", "itself"},
	} {
		c.workload.Size = 1
		problems := Check(&c.workload, lab(8))
		if len(problems) != 1 || problems[0].Key != c.key || !strings.Contains(problems[0].Message, c.want) {
			t.Errorf("%+v: got %q, want %s: %s", c.workload, problems, c.key, c.want)
		}
	}
}

func BenchmarkRingsOfTenThousandRanks(b *testing.B) {
	const hosts = 320 * 32
	b.ReportAllocs()
	for b.Loop() {
		Scripts(generate(b, lab(hosts), 1, Workload{Pattern: "allreduce", Ranks: "32", Jobs: 320, Size: units.MiB}), hosts)
	}
}

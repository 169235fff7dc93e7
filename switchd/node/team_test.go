package node_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// single sends one message.
type single struct {
	endless
	size units.Bytes
}

func (s *single) Wake(now units.Time) {
	s.nic.Post(now, device.Message{Dst: s.dst, Size: s.size, Priority: frame.DataPriority})
}

// permutation has each host send a message to the next in a random order.
func permutation(tb testing.TB, topology *fabrictest.Topology, scheme string, size units.Bytes, threads node.Threads) *node.Mesh {
	specs := fabrictest.New(tb, topology, fabrictest.Scheme(scheme), 1).Specs
	apps := make([]device.Application, len(specs[0].Directory.Hosts))
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(apps))
	for i, host := range order {
		apps[host] = &single{endless{dst: uint32(order[(i+1)%len(order)])}, size}
	}
	mesh, err := node.NewThreadedMesh(specs, apps, false, threads)
	if err != nil {
		tb.Fatal(err)
	}
	return mesh
}

func statuses(mesh *node.Mesh, now units.Time) []node.Status {
	all := make([]node.Status, len(mesh.Nodes()))
	mesh.Statuses(now, all)
	return all
}

func TestThreadsAreUsedWhereTheyPayAndAreFree(t *testing.T) {
	for _, c := range []struct{ leaves, free, want int }{{2, 4, 1}, {32, 4, 4}, {32, 2, 2}, {32, 0, 1}} {
		threads := node.Threads{Most: 4, Free: func() int { return c.free }}
		mesh := permutation(t, fabrictest.LeafSpine(c.leaves, 4, 4), "roce", units.MB, threads)
		mesh.RunBefore(20 * units.Microsecond)
		if got := mesh.ThreadsUsed(); got != c.want {
			t.Errorf("%d leaves with %d free cores took %d threads, want %d", c.leaves, c.free, got, c.want)
		}
	}
}

func TestOneShortLinkLeavesTheOtherWindowsWhole(t *testing.T) {
	const end = 100 * fabrictest.Delay
	topology := fabrictest.LeafSpine(4, 2, 4)
	for _, ends := range [][2]string{{"leaf0", "spine0"}, {"spine0", "leaf0"}} {
		topology.Specs[topology.ID(ends[0])].Ports[topology.Port(ends[0], ends[1])].Delay = fabrictest.Delay / 100
	}
	mesh := permutation(t, topology, "gse", units.GB, node.Threads{})
	// A window is two delays long.
	if got := mesh.WindowsOf(topology.ID("leaf3"), end); got < 45 || got > 55 {
		t.Errorf("a leaf without the link had %d windows in 100 delays, want about 50", got)
	}
}

// Twenty switches that are all linked need more sides than there are, so the last has links within it.
func TestThreadsChangeNothingInAFullMeshOfSwitches(t *testing.T) {
	const switches, end = 20, 20 * units.Microsecond
	topology := fabrictest.NewTopology(2 * switches)
	for i := range switches {
		for host := range 2 {
			topology.Link(fmt.Sprint("h", 2*i+host), fmt.Sprint("leaf", i), fabrictest.Rate)
		}
		for other := range i {
			topology.Link(fmt.Sprint("leaf", other), fmt.Sprint("leaf", i), fabrictest.Rate)
		}
	}
	want := permutation(t, topology, "uet", units.MB, node.Threads{})
	got := permutation(t, topology, "uet", units.MB, node.Threads{Most: 3, Always: true})
	oneEventAtATime(want, end)
	got.RunBefore(end)
	if all := statuses(got, end); !reflect.DeepEqual(all, statuses(want, end)) || all[0].NIC.GoodputBytes == 0 || got.ThreadsUsed() != 3 {
		t.Errorf("on %d threads the nodes differ, or h0 got nothing: %+v", got.ThreadsUsed(), all[0])
	}
}

func TestThreadsFollowAChange(t *testing.T) {
	const changeAt, end = 10 * units.Microsecond, 40 * units.Microsecond
	var results [][]node.Status
	for _, threads := range []int{1, 3} {
		topology := fabrictest.LeafSpine(4, 2, 4)
		for id := range topology.Specs {
			topology.Specs[id].Changeable = true
		}
		mesh := permutation(t, topology, "hpcc", units.MB, node.Threads{Most: threads, Always: true})
		mesh.RunBefore(changeAt)
		changes, port := make([]node.Change, len(topology.Specs)), topology.Port("leaf1", "h4")
		changes[topology.ID("leaf1")] = node.Change{Capture: []int{port}, Faults: []node.Fault{
			{Kind: node.Loss, Port: port, At: 2 * changeAt, Until: end, Rate: 0.2},
			{Kind: node.Delay, Port: port, At: 2 * changeAt, Until: end, Jitter: units.Microsecond},
		}}
		if err := mesh.Change(changeAt, changes); err != nil {
			t.Fatal(err)
		}
		mesh.RunBefore(end)
		all := statuses(mesh, end)
		if leaf := &all[topology.ID("leaf1")]; leaf.Drops[device.DropLoss] == 0 || len(leaf.Captured) == 0 {
			t.Fatalf("on %d threads the change did nothing", threads)
		}
		results = append(results, all)
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Error("the nodes differ")
	}
}

// BenchmarkBalance reports, as bound, the most that so many threads could gain on a 2 MB permutation of 1,024 hosts: all events
// over those of each window's busiest thread. It counts events and reads no clock, so any machine gives the same.
func BenchmarkBalance(b *testing.B) {
	for _, scheme := range []string{"gse", "roce", "uet"} {
		for _, threads := range []int{8, 64} {
			b.Run(fmt.Sprintf("%s/threads=%d", scheme, threads), func(b *testing.B) {
				for b.Loop() {
					topology := fabrictest.Clos(16, 8, 8, 8, 8)
					events, busiest := permutation(b, topology, scheme, 2*units.MB, node.Threads{Most: threads}).Rehearse(units.Second)
					b.ReportMetric(float64(events)/float64(busiest), "bound")
				}
			})
		}
	}
}

package node_test

import (
	"cmp"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// endless sends one long message.
type endless struct {
	nic device.NIC
	dst uint32
}

func (e *endless) Start(nic device.NIC)                    { e.nic = nic; nic.WakeAt(0) }
func (e *endless) Completed(units.Time, device.Completion) {}
func (e *endless) Delivered(units.Time, uint32, uint32)    {}
func (e *endless) Wake(now units.Time) {
	e.nic.Post(now, device.Message{Dst: e.dst, Size: units.GB, Priority: frame.DataPriority})
}

// busyMesh has an incast on h0, traffic from h0, and a link that fails for a time.
func busyMesh(t *testing.T, scheme string, throughCodec bool) *node.Mesh {
	topology := fabrictest.Clos(2, 2, 2, 2, 2)
	topology.Cut("leaf0", "spine0", 50*units.Microsecond, 150*units.Microsecond)
	s := fabrictest.Scheme(scheme)
	s.Switch.Buffer, s.NIC.AckTimeout = 4*units.MiB, 300*units.Microsecond
	apps := []device.Application{&endless{dst: 7}}
	for range 7 {
		apps = append(apps, &endless{})
	}
	mesh, err := node.NewMesh(fabrictest.New(t, topology, s, 1).Specs, apps, throughCodec)
	if err != nil {
		t.Fatal(err)
	}
	return mesh
}

func TestNeitherStepsNorTheCodecChangeAResult(t *testing.T) {
	const end = 700 * units.Microsecond
	for _, scheme := range []string{"gse", "roce"} {
		whole, stepped := busyMesh(t, scheme, false), busyMesh(t, scheme, true)
		whole.RunBefore(end)
		for now := units.Time(0); now < end; {
			now = min(end, now+777*units.Nanosecond)
			stepped.RunBefore(now)
		}
		for id := range whole.Nodes() {
			var a, b node.Status
			whole.Nodes()[id].Status(end, &a)
			stepped.Nodes()[id].Status(end, &b)
			if !reflect.DeepEqual(a, b) || a.Ports[0].RxFrames == 0 {
				t.Fatalf("%s, node %d:\n%+v\n%+v", scheme, id, a, b)
			}
		}
	}
}

func oneEventAtATime(mesh *node.Mesh, end units.Time) {
	for {
		first := slices.MinFunc(mesh.Nodes(), func(a, b *node.Node) int { return cmp.Compare(a.Next(), b.Next()) })
		if first.Next() >= end {
			return
		}
		first.RunBefore(first.Next() + 1)
	}
}

// The order in which a mesh runs its nodes must not show, whatever the shape, the delays and the threads.
func TestAMeshAgreesWithOneEventAtATime(t *testing.T) {
	const end = 30 * units.Microsecond
	rapid.Check(t, func(t *rapid.T) {
		topology := fabrictest.LeafSpine(3, 2, 12)
		if rapid.Bool().Draw(t, "a cycle of three") {
			topology.Link("leaf0", "leaf1", fabrictest.Rate)
		}
		for id := range topology.Specs {
			for i := range topology.Specs[id].Ports {
				if port := &topology.Specs[id].Ports[i]; int(port.Peer) > id {
					port.Delay = rapid.SampledFrom([]units.Time{300 * units.Nanosecond, units.Microsecond, 7 * units.Microsecond}).Draw(t, "delay")
					topology.Specs[port.Peer].Ports[port.PeerPort].Delay = port.Delay
				}
			}
		}
		specs := fabrictest.New(t, topology, fabrictest.Scheme("gse"), 1).Specs
		threads := node.Threads{Most: rapid.SampledFrom([]int{1, 2, 3, 16}).Draw(t, "threads"), Always: true}
		throughCodec := rapid.Bool().Draw(t, "through the codec")
		var meshes [2]*node.Mesh
		for i := range meshes {
			apps := make([]device.Application, 36)
			for host := 0; host < len(apps); host += 5 {
				apps[host] = &endless{dst: uint32(host+13) % 36}
			}
			var err error
			if meshes[i], err = node.NewThreadedMesh(specs, apps, throughCodec && i == 0, threads); err != nil {
				t.Fatal(err)
			}
		}
		meshes[0].RunBefore(end)
		oneEventAtATime(meshes[1], end)
		for id := range specs {
			var a, b node.Status
			meshes[0].Nodes()[id].Status(end, &a)
			meshes[1].Nodes()[id].Status(end, &b)
			if !reflect.DeepEqual(a, b) {
				t.Fatalf("node %d:\n%+v\n%+v", id, a, b)
			}
		}
	})
}

func TestNoAllocationPerPacket(t *testing.T) {
	for _, scheme := range []string{"gse", "roce"} {
		mesh, now := busyMesh(t, scheme, false), 2*units.Millisecond
		mesh.RunBefore(now)
		// Each run moves some 3,000 packets and their ACKs over several hops.
		allocations := testing.AllocsPerRun(10, func() {
			now += 500 * units.Microsecond
			mesh.RunBefore(now)
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", scheme, allocations)
		}
	}
}

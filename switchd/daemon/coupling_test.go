package daemon

import (
	"bytes"
	"encoding/gob"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/lockstep/locksteptest"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// These tests run the real players and servers, as only here can both engines' parts meet without containers.

// coupledPlayer is what trafficd makes of a player.
type coupledPlayer struct{ *traffic.Player }

func (p coupledPlayer) TakePosted() any {
	if transfers := p.TakeTransfers(); len(transfers) > 0 {
		return transfers
	}
	return nil
}

func (p coupledPlayer) TakeNotice(notice any) error {
	p.Hear(new(notice.(traffic.ServerNotice)))
	return nil
}

func (p coupledPlayer) Report() ([]byte, error) {
	var report bytes.Buffer
	err := gob.NewEncoder(&report).Encode(p.Player.Report())
	return report.Bytes(), err
}

// fleetServer counts how often it is run.
type fleetServer struct {
	*traffic.Server
	runs int
}

func (s *fleetServer) Post(posted any) error {
	s.Server.Post(posted.([]traffic.ServerTransfer))
	return nil
}

func (s *fleetServer) RunBefore(limit units.Time) (notices []Notice) {
	s.runs++
	for _, n := range s.Server.RunBefore(limit) {
		notices = append(notices, Notice{int(n.Host), n.At, n})
	}
	return notices
}

// meshServer has the players of all hosts, of which its own are those from first up to end.
type meshServer struct {
	*traffic.Server
	players    []*traffic.Player
	first, end int
}

func (s meshServer) collect() {
	for _, p := range s.players[s.first:s.end] {
		s.Post(p.TakeTransfers())
	}
}

func (s meshServer) RunBefore(limit units.Time) {
	s.collect()
	for _, n := range s.Server.RunBefore(limit) {
		s.players[n.Host].Hear(&n)
	}
}

// serverLab is the same traffic on a bench and in a mesh.
type serverLab struct {
	fleet   *Fleet
	servers []*fleetServer
	mesh    *node.Mesh
	players []*traffic.Player
	// reported has each host's latest report from the bench.
	reported [locksteptest.Hosts]traffic.Report
}

func startServerLab(t *testing.T, b *bench, spec traffic.Servers, entries []traffic.Workload) *serverLab {
	gob.Register([]traffic.ServerTransfer{})
	gob.Register(traffic.ServerNotice{})
	env := traffic.Environment{HostRates: slices.Repeat([]units.Rate{100 * units.Gbps}, locksteptest.Hosts), Servers: spec}
	made, err := traffic.Make(entries, env, 1)
	if err != nil {
		t.Fatal(err)
	}
	l, scripts := new(serverLab), made.Scripts(locksteptest.Hosts)
	var apps []device.Application
	for _, script := range scripts {
		l.players = append(l.players, traffic.NewPlayer(script))
		apps = append(apps, l.players[len(apps)])
	}
	if l.mesh, err = node.NewMesh(b.job.Nodes, apps, false); err != nil {
		t.Fatal(err)
	}
	var inMesh []node.Coupled
	b.job.Coupled = nil
	for first := 0; first < locksteptest.Hosts; first += spec.Hosts {
		own := &fleetServer{Server: traffic.NewServer(spec)}
		reference := meshServer{traffic.NewServer(spec), l.players, first, first + spec.Hosts}
		reference.collect()
		inMesh = append(inMesh, node.Coupled{First: first, Count: spec.Hosts, Delay: spec.Delay, Coupling: reference})
		l.servers, b.job.Coupled = append(l.servers, own), append(b.job.Coupled, Coupled{first, spec.Hosts, spec.Delay, own})
	}
	l.mesh.Couple(inMesh)
	b.newApplication.Store(new(func(host int) Application { return coupledPlayer{traffic.NewPlayer(scripts[host])} }))
	l.fleet = b.start(t, patience)
	return l
}

// advance compares the two after a step, and returns the flows that ended in it.
func (l *serverLab) advance(t *testing.T, to units.Time) (ended []traffic.Outcome) {
	t.Helper()
	l.mesh.RunBefore(to)
	steps, err := l.fleet.Advance(t.Context(), to)
	if err != nil {
		t.Fatal(err)
	}
	for id, step := range steps {
		var want node.Status
		if l.mesh.Nodes()[id].Status(to, &want); !reflect.DeepEqual(step.Status, want) {
			t.Fatalf("node %d at %v:\n got %+v\nwant %+v", id, to, step.Status.Counters, want.Counters)
		}
	}
	for host, player := range l.players {
		got := traffic.Report{Idle: l.reported[host].Idle, Working: l.reported[host].Working}
		for _, encoded := range steps[host].Reports {
			var r traffic.Report
			if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&r); err != nil {
				t.Fatal(err)
			}
			got.Ended, got.Posted, got.Marks = append(got.Ended, r.Ended...), append(got.Posted, r.Posted...), append(got.Marks, r.Marks...)
			got.Lost, got.Idle, got.Working = append(got.Lost, r.Lost...), r.Idle, r.Working
		}
		if want := player.Report(); !reflect.DeepEqual(got, want) {
			t.Fatalf("host %d at %v:\n got %+v\nwant %+v", host, to, got, want)
		}
		l.reported[host], ended = got, append(ended, got.Ended...)
	}
	return ended
}

func serverTraffic(random *rand.Rand) []traffic.Workload {
	all := []traffic.Workload{
		{Name: "ring", Pattern: "allreduce", Size: 40_000, Library: "nccl", Iterations: 2, Compute: 3 * units.Microsecond},
		{Name: "inside", Pattern: "allreduce", Size: 400_000, Library: "nccl", Ranks: "h0-h1", Iterations: 3},
		{Name: "proxied", Pattern: "alltoall", Size: 60_000, Library: "nccl", PXN: new(true), FlowRows: 1 + 100*random.IntN(2)},
		{Name: "again", Pattern: "alltoall", Size: 20_000, Library: "nccl", PXN: new(true), Iterations: 2},
		{Name: "listed", Pattern: "alltoall", Size: 30_000, PXN: new(true)},
		{Name: "ping", Pattern: "pingpong", From: "h2", To: "h3", Size: 64, Repeat: 10, Operation: "read"},
	}
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	all = all[:4]
	for i := range all {
		if i > 0 && random.IntN(3) == 0 {
			all[i].After = all[i-1].Name
		} else {
			all[i].At = units.Time(random.IntN(12)) * 5 * units.Microsecond
		}
	}
	return all
}

func TestHostsInServersMatchVirtualTime(t *testing.T) {
	rounds := 300
	if testing.Short() {
		rounds = 12
	}
	b, completed, failed := newBench(t), 0, 0
	for round := range rounds {
		random := rand.New(rand.NewPCG(uint64(round), 2))
		for id := range b.job.Nodes {
			b.job.Nodes[id].Faults, b.job.Nodes[id].Capture = nil, nil
		}
		locksteptest.AddFaults(b.job.Nodes, random, random.IntN(4))
		if at := units.Time(random.IntN(10)*5+random.IntN(2)) * units.Microsecond; round%3 > 0 {
			length := []units.Time{1, 20 * units.Nanosecond, 4 * units.Microsecond}[random.IntN(3)]
			node.Inject(b.job.Nodes, random.IntN(locksteptest.Hosts), node.Fault{Kind: node.NodeDown, At: at, Until: at + length})
		}
		delay := []units.Time{25, 500, 1000, 3000}[round%4] * units.Nanosecond
		l := startServerLab(t, b, traffic.Servers{Hosts: 2, Rails: 2, Rate: 800 * units.Gbps, Delay: delay}, serverTraffic(random))
		step := []units.Time{5 * units.Microsecond, 3*units.Microsecond + 1, 60 * units.Microsecond}[random.IntN(3)]
		for to := step; to < 130*units.Microsecond; to += step {
			for _, o := range l.advance(t, to) {
				if o.Failure == "" {
					completed++
				} else {
					failed++
				}
			}
		}
		l.fleet.Close()
	}
	if completed < 20*rounds || failed == 0 || b.kills < rounds/4 {
		t.Errorf("only %d flows completed and %d failed, and %d nodes were killed", completed, failed, b.kills)
	}
}

func TestLongComputeInServersTakesFewSteps(t *testing.T) {
	b := newBench(t)
	spec := traffic.Servers{Hosts: 2, Rate: 800 * units.Gbps, Delay: 25 * units.Nanosecond}
	entry := traffic.Workload{Pattern: "allreduce", Ranks: "h0-h1", Size: 100 * units.MB, Library: "nccl"}
	entry.Iterations, entry.Compute = 3, units.Second
	l := startServerLab(t, b, spec, []traffic.Workload{entry})
	// A run for each delay would be 160 million.
	if ended := l.advance(t, 4*units.Second); len(ended) == 0 || !l.reported[0].Idle || l.servers[0].runs > 100 {
		t.Errorf("%d flows ended in %d runs of the server, and h0 reports %+v", len(ended), l.servers[0].runs, l.reported[0])
	}
}

package traffic

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// disorder is a fabric that gives each message a random time, so that they pass one another.
type disorder struct {
	random  *rand.Rand
	now     units.Time
	players []*Player
	timers  []units.Time
	servers []*Server
	events  []func(now units.Time)
	times   []units.Time
	// unacknowledged counts the messages under way on each connection, and deepest is the most.
	unacknowledged map[[3]int]int
	deepest        int
	crossings      [][2]uint32
}

type disorderNIC struct {
	*disorder
	host uint32
}

func (n disorderNIC) WakeAt(at units.Time) { n.timers[n.host] = at }

func (n disorderNIC) Post(now units.Time, m device.Message) {
	key := [3]int{int(n.host), int(m.Dst), m.Connection}
	if m.Size > 64 {
		n.unacknowledged[key]++
		n.deepest, n.crossings = max(n.deepest, n.unacknowledged[key]), append(n.crossings, [2]uint32{n.host, m.Dst})
	}
	arrives := now + units.Time(1+n.random.IntN(5000))*units.Nanosecond
	n.times = append(n.times, arrives)
	n.events = append(n.events, func(now units.Time) {
		if m.Size > 64 {
			n.unacknowledged[key]--
		}
		if m.Notify {
			n.players[m.Dst].Delivered(now, n.host, m.Tag)
		}
		n.players[n.host].Completed(now, device.Completion{ID: m.ID})
	})
}

// playInDisorder returns all that the hosts reported.
func playInDisorder(t rapid.TB, made *Traffic, hosts int) (*disorder, Report) {
	d := &disorder{random: rand.New(rand.NewPCG(1, 2)), timers: make([]units.Time, hosts), unacknowledged: map[[3]int]int{}}
	var scripts []Script
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(made.Scripts(hosts)); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&encoded).Decode(&scripts); err != nil {
		t.Fatal(err)
	}
	for host, script := range scripts {
		d.players = append(d.players, NewPlayer(script))
		d.players[host].Start(disorderNIC{d, uint32(host)})
		if made.Servers.Hosts > 0 && host%made.Servers.Hosts == 0 {
			d.servers = append(d.servers, NewServer(made.Servers))
		}
	}
	for d.step(made.Servers) {
	}
	var all Report
	for _, p := range d.players {
		r := p.Report()
		all.Ended, all.Marks = append(all.Ended, r.Ended...), append(all.Marks, r.Marks...)
	}
	return d, all
}

func (d *disorder) step(servers Servers) bool {
	for host, p := range d.players {
		if transfers := p.TakeTransfers(); len(transfers) > 0 {
			d.servers[servers.Of(uint32(host))].Post(transfers)
		}
	}
	d.now = slices.Min(append(slices.Clone(d.timers), d.times...))
	for _, s := range d.servers {
		if s.Next() < d.now {
			for _, n := range s.RunBefore(s.Next() + 1) {
				d.players[n.Host].Hear(&n)
			}
			return true
		}
	}
	if i := slices.Index(d.times, d.now); i >= 0 {
		event := d.events[i]
		d.times, d.events = slices.Delete(d.times, i, i+1), slices.Delete(d.events, i, i+1)
		event(d.now)
	} else if d.now < units.Never {
		d.players[slices.Index(d.timers, d.now)].Wake(d.now)
	}
	return d.now < units.Never
}

func clusterOf(hosts, perServer int) Environment {
	env := Environment{HostRates: slices.Repeat([]units.Rate{400 * units.Gbps}, hosts)}
	if perServer > 1 {
		env.Servers = Servers{Hosts: perServer, Rate: 3600 * units.Gbps, Delay: 25 * units.Nanosecond, Rails: perServer}
	}
	return env
}

func drawEntry(t *rapid.T, hosts int) Workload {
	w := Workload{
		Pattern: rapid.SampledFrom([]string{"allreduce", "allgather", "alltoall", "moe"}).Draw(t, "pattern"),
		Size:    units.Bytes(rapid.IntRange(1, 300_000).Draw(t, "size")), Iterations: rapid.IntRange(1, 2).Draw(t, "iterations"),
		Ranks: Ranks(fmt.Sprint(rapid.IntRange(2, hosts).Draw(t, "ranks"))), Placement: rapid.SampledFrom(placements).Draw(t, "placement"),
		Compute: units.Time(rapid.IntRange(0, 1).Draw(t, "compute")) * units.Microsecond,
	}
	if w.Pattern == "allreduce" {
		w.Algorithm = rapid.SampledFrom(algorithms).Draw(t, "algorithm")
	}
	if rapid.Bool().Draw(t, "nccl") {
		w.NCCL = NCCL{Buffer: 128 * units.KiB, QueuePairs: 2, ClearToSend: new(rapid.Bool().Draw(t, "clears"))}
		w.FlowRows = rapid.SampledFrom([]int{0, 1}).Draw(t, "rows")
	}
	return w
}

func TestEveryMessageThatWasCountedIsSentWhateverTheOrder(t *testing.T) {
	const hosts = 6
	rapid.Check(t, func(t *rapid.T) {
		env := clusterOf(hosts, rapid.SampledFrom([]int{1, 2, 3, 6}).Draw(t, "servers"))
		first, second, beside := drawEntry(t, hosts), drawEntry(t, hosts), drawEntry(t, hosts)
		first.Name, second.After, second.At = "first", "first", units.Millisecond
		made, err := Make([]Workload{second, first, beside}, env, 1)
		if err != nil {
			t.Fatal(err)
		}
		d, report := playInDisorder(t, made, hosts)
		counts := make([]int64, len(made.Flows))
		firstEnd, secondStart := units.Time(0), units.Never
		for _, o := range report.Ended {
			counts[o.Flow]++
			if group := made.Flows[o.Flow].Group; group == 0 {
				secondStart = min(secondStart, o.Start)
			} else if group == 1 {
				firstEnd = max(firstEnd, o.End)
			}
		}
		for id := range made.Flows {
			if f := &made.Flows[id]; counts[id] != f.Messages() {
				t.Fatalf("%+v ended %d times", f, counts[id])
			}
		}
		// The word takes two signals, and then may come compute, a clear-to-send and its way to a proxy.
		if late := secondStart - firstEnd - second.At; late < 0 || late > 30*units.Microsecond {
			t.Fatalf("the first entry ended at %v, and the one after it began at %v", firstEnd, secondStart)
		}
		for _, c := range d.crossings {
			if rails := uint32(env.Servers.Rails); env.Servers.Join(c[0], c[1]) || rails > 0 && c[0]%rails != c[1]%rails {
				t.Fatalf("data went from h%d to h%d on the fabric", c[0], c[1])
			}
		}
		checkSteps(t, made, report.Marks)
	})
}

// checkSteps holds each job's time to the parts of its critical path.
func checkSteps(t *rapid.T, made *Traffic, marks []Mark) {
	follower := NewFollower(made.Programs, true)
	ended := map[int]int64{}
	follower.Take(marks, func(x *Exchange) {
		ended[x.Group]++
		if x.Order != ended[x.Group] {
			t.Fatalf("%+v is number %d of its group", x, ended[x.Group])
		}
	})
	if !follower.Done() || len(follower.Open()) > 0 {
		t.Fatalf("these are open: %v", follower.Open())
	}
	for _, p := range made.Programs {
		if follower.Ended(p) != ended[p.Group] {
			t.Fatalf("%d exchanges ended, not %d", ended[p.Group], follower.Ended(p))
		}
		job := follower.Progress(p)[0]
		spent := job.Compute
		for _, time := range job.Communication {
			spent += time
		}
		if took := job.StepEnds[p.Steps-1] - job.Began; spent != took || job.Compute != p.IdealStep*units.Time(p.Steps) {
			t.Fatalf("it took %v, and its critical path has %+v", took, job)
		}
		path := follower.Path(p, 0)
		for i := 1; i < len(path); i++ {
			if path[i].From != path[i-1].Until {
				t.Fatalf("the path has a gap: %+v", path)
			}
		}
	}
}

func TestClearToSendKeepsFewChunksUnderWay(t *testing.T) {
	// A sender has 8 MiB for each of four channels, in chunks of 128 KiB. Four senders share a channel's sixteen slots.
	for clears, want := range map[bool]int{true: 4, false: 64} {
		gather := Workload{Pattern: "incast", From: "h1-h4", To: "h0", Size: 32 * units.MiB, NCCL: NCCL{ClearToSend: &clears}}
		made, err := Make([]Workload{gather}, clusterOf(5, 1), 1)
		if err != nil {
			t.Fatal(err)
		}
		if d, _ := playInDisorder(t, made, 5); d.deepest != want {
			t.Errorf("with clear_to_send %v, %d were under way, not %d", clears, d.deepest, want)
		}
	}
}

func TestACollectivePastTheCapIsCountedAndNotListed(t *testing.T) {
	const ranks, iterations = 512, 100
	made, err := Make([]Workload{{Pattern: "allreduce", Size: units.GiB, Iterations: iterations}}, clusterOf(ranks, 1), 1)
	if err != nil {
		t.Fatal(err)
	}
	if len(made.Flows) != ranks || made.Flows[0].Messages() != 2*(ranks-1)*iterations || made.Flows[0].Size != units.GiB/ranks {
		t.Errorf("%d flows, such as %+v", len(made.Flows), made.Flows[0])
	}
}

func TestTheWaysToProxiesCountTowardsTheCap(t *testing.T) {
	made, err := Make([]Workload{{Pattern: "alltoall", Size: units.MiB, Iterations: 1000}}, clusterOf(64, 8), 1)
	if err != nil || len(made.Programs) != 1 {
		t.Errorf("4,032,000 messages, most of them in two flows, are no program: %v", err)
	}
}

func TestReadsPastTheCapAreRefusedWithTheirNumber(t *testing.T) {
	_, err := Make([]Workload{{Pattern: "alltoall", Size: units.MiB, Iterations: 2000, Operation: "read"}}, clusterOf(64, 1), 1)
	if err == nil || !strings.Contains(err.Error(), "operation: this makes about 8064000 flows") {
		t.Errorf("got %v", err)
	}
}

func TestAtCountsOnceFromTheEndOfTheEntryBefore(t *testing.T) {
	for _, library := range []string{plainLibrary, ncclLibrary} {
		made, err := Make([]Workload{
			{Name: "first", Pattern: "flow", From: "h0", To: "h1", Size: 100},
			{Pattern: "incast", From: "h1-h3", To: "h0", Size: 100, Library: library, After: "first", At: units.Second},
		}, clusterOf(4, 1), 1)
		if err != nil {
			t.Fatal(err)
		}
		_, report := playInDisorder(t, made, 4)
		for _, o := range report.Ended {
			if o.Flow > 0 && (o.Start < units.Second || o.Start > units.Second+units.Millisecond) || len(report.Ended) != 4 {
				t.Errorf("with library %s, flow %d of %d starts at %v", library, o.Flow, len(report.Ended), o.Start)
			}
		}
	}
}

func TestAfterNeedsAnotherEntryThatCanEnd(t *testing.T) {
	flow := func(name, after string) Workload {
		return Workload{Name: name, After: after, Pattern: "flow", From: "h0", To: "h1", Size: 1}
	}
	for want, entries := range map[string][]Workload{
		`no traffic entry is named "c"`: {flow("a", "c")},
		"b would wait for itself":       {flow("a", "B"), flow("b", "a"), flow("c", "a")},
		"which makes no flow":           {{Name: "a", Pattern: "allreduce", Ranks: "1", Size: 1}, flow("b", "a")},
	} {
		if _, err := Make(entries, clusterOf(2, 1), 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

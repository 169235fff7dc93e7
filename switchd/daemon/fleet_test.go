package daemon

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gselab/switchd"
	"gselab/switchd/internal/control"
	"gselab/switchd/internal/lockstep/locksteptest"
	"gselab/switchd/internal/metrics"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

type packet struct {
	port  int
	bytes []byte
}

// bench runs a daemon's server for each node in this process, on channels for links.
type bench struct {
	job     Job
	senders []locksteptest.Sender
	inboxes []chan packet
	// meddle sees what node 4 sends on port 0, in that node's goroutine, and says whether it arrives.
	meddle atomic.Pointer[func() (arrives bool, err error)]
	// newApplication, if set, replaces the senders.
	newApplication atomic.Pointer[func(host int) Application]
	// gone holds the nodes and links that are down, as {id, port} with port -1 for a node.
	gone  sync.Map
	kills int
}

// Arrange implements Machinery. A Load replaces all that a daemon has, as a restart would.
func (b *bench) Arrange(_ context.Context, nodeDown func(int) bool, linkDown func(int, int) bool) error {
	for id, spec := range b.job.Nodes {
		if was, _ := b.gone.Swap([2]int{id, -1}, nodeDown(id)); was != true && nodeDown(id) {
			b.kills++
		}
		for port := range spec.Ports {
			b.gone.Store([2]int{id, port}, linkDown(id, port))
		}
	}
	return nil
}

type channelLinks struct {
	*bench
	spec *node.Spec
	err  error
}

func (l *channelLinks) Send(port int, sent []byte) {
	arrives := true
	if meddle := l.meddle.Load(); meddle != nil && l.spec.ID == 4 && port == 0 {
		arrives, l.err = (*meddle)()
	}
	if l.err == nil {
		l.err = l.Attach(port)
	}
	if end := l.spec.Ports[port]; arrives {
		l.inboxes[end.Peer] <- packet{end.PeerPort, bytes.Clone(sent)}
	}
}

func (l *channelLinks) Attach(port int) error {
	if gone, _ := l.gone.Load([2]int{int(l.spec.ID), port}); gone == true {
		return errors.New("a link that is down was used")
	}
	return nil
}

func (l *channelLinks) Rewire() error { return nil }

func (l *channelLinks) Flush() error { return l.err }
func (l *channelLinks) Close()       {}

func (l *channelLinks) Receive(handle func(int, []byte) error) error {
	select {
	case p := <-l.inboxes[l.spec.ID]:
		return handle(p.port, p.bytes)
	case <-time.After(5 * time.Millisecond):
		return nil
	}
}

func newBench(t *testing.T) *bench {
	specs, err := locksteptest.Fabric(switchd.Presets()[0].Settings, func() (units.Rate, units.Time) { return 100 * units.Gbps, units.Microsecond })
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{job: Job{Nodes: specs}, senders: make([]locksteptest.Sender, locksteptest.Hosts)}
	b.job.Machinery = b
	for id := range specs {
		b.inboxes = append(b.inboxes, make(chan packet, 1<<14))
		server := &control.Server{
			Open:    func(int, int) (control.Links, error) { return &channelLinks{bench: b, spec: &specs[id]}, nil },
			Metrics: &metrics.Collector{}, Heartbeat: 50 * time.Millisecond,
		}
		if id < locksteptest.Hosts {
			b.senders[id] = locksteptest.Sender{Host: id, Count: 2, Size: 100_000}
			server.NewApplication = func([]byte) (Application, error) {
				if other := b.newApplication.Load(); other != nil {
					return (*other)(id), nil
				}
				return new(b.senders[id]), nil
			}
		}
		b.job.Dirs = append(b.job.Dirs, listenFor(t, server))
	}
	return b
}

func listenFor(t *testing.T, server *control.Server) (dir string) {
	// A test's own folder can be too long for a socket's path.
	dir, err := os.MkdirTemp("", "daemon")
	if err != nil {
		t.Fatal(err)
	}
	listener, err := listen(filepath.Join(dir, controlSocket))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(dir) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			func() {
				defer conn.Close()
				_ = server.Serve(conn) // the fleet's error is what is tested
			}()
		}
	}()
	return dir
}

func (b *bench) start(t *testing.T, patience time.Duration) *Fleet {
	fleet, err := start(t.Context(), b.job, patience)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fleet.Close)
	return fleet
}

// compare runs the daemons beside virtual time, and returns the bytes that applications reported.
func (b *bench) compare(t *testing.T, stepLength units.Time) (reported int) {
	reference, err := locksteptest.NewReference(b.job.Nodes, b.senders)
	if err != nil {
		t.Fatal(err)
	}
	fleet := b.start(t, patience)
	defer fleet.Close()
	for to := stepLength; to < 130*units.Microsecond; to += stepLength {
		want, wantInFlight := reference.Advance(to)
		steps, err := fleet.Advance(t.Context(), to)
		if err != nil {
			t.Fatal(err)
		}
		for id, step := range steps {
			got := locksteptest.Observation{Status: step.Status, Report: string(bytes.Join(step.Reports, nil))}
			if !reflect.DeepEqual(got, want[id]) {
				t.Fatalf("node %d at %v:\n got %+v %q\nwant %+v %q", id, to, got.Status.Counters, got.Report, want[id].Status.Counters, want[id].Report)
			}
			reported += len(got.Report)
		}
		if inFlight, err := fleet.InFlight(t.Context()); err != nil || inFlight != wantInFlight {
			t.Fatalf("%d frames in flight at %v (%v), want %d", inFlight, to, err, wantInFlight)
		}
	}
	return reported
}

func TestDaemonsMatchVirtualTimeRunAfterRun(t *testing.T) {
	b := newBench(t)
	for range 2 {
		if b.compare(t, 7*units.Microsecond) == 0 {
			t.Error("no message completed")
		}
	}
}

func TestDaemonsThatAreKilledAndReturnMatchVirtualTime(t *testing.T) {
	b, random := newBench(t), rand.New(rand.NewPCG(1, 1))
	for range 100 {
		for id := range b.job.Nodes {
			b.job.Nodes[id].Faults = nil
		}
		for host := range b.senders {
			b.senders[host].At = units.Time(random.IntN(12)) * 5 * units.Microsecond
		}
		locksteptest.AddFaults(b.job.Nodes, random, 1+random.IntN(24))
		b.compare(t, []units.Time{5 * units.Microsecond, 5*units.Microsecond + 1, 60 * units.Microsecond}[random.IntN(3)])
	}
	if b.kills < 100 {
		t.Errorf("only %d nodes were killed", b.kills)
	}
}

func TestTroubleEndsAStepWithItsReason(t *testing.T) {
	const lost = "the kernel dropped a packet from n4 to n6"
	thaw := make(chan struct{})
	t.Cleanup(func() { close(thaw) })
	sent := 0
	for name, c := range map[string]struct {
		// A step of a picosecond has one packet on each link.
		to     units.Time
		meddle func() (bool, error)
		want   string
	}{
		"a loss in mid-step":   {30 * units.Microsecond, func() (bool, error) { sent++; return sent != 5, nil }, lost + ": number 5 of"},
		"the last packet lost": {1, func() (bool, error) { return false, nil }, lost + ": number 1 of 1"},
		"an error":             {1, func() (bool, error) { return false, errors.New("no carrier") }, "node n4 failed: no carrier"},
		"a freeze":             {1, func() (bool, error) { <-thaw; return false, nil }, "node n4 froze"},
		"a death":              {1, func() (bool, error) { runtime.Goexit(); return false, nil }, "node n4 died"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			fleet := b.start(t, 3*time.Second)
			b.meddle.Store(&c.meddle)
			_, err := fleet.Advance(t.Context(), c.to)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got %v, want %q", err, c.want)
			}
			if _, again := fleet.InFlight(t.Context()); !errors.Is(again, err) {
				t.Errorf("a broken fleet answered with %v", again)
			}
		})
	}
}

func TestAnInterruptionEndsTheWaitForAFrozenNode(t *testing.T) {
	b := newBench(t)
	fleet := b.start(t, time.Hour)
	ctx, interrupt := context.WithCancel(t.Context())
	b.meddle.Store(new(func() (bool, error) {
		interrupt()
		<-t.Context().Done()
		return false, nil
	}))
	if _, err := fleet.Advance(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheWrongDaemonIsRefused(t *testing.T) {
	b := newBench(t)
	b.job.Dirs[0], b.job.Dirs[7] = b.job.Dirs[7], b.job.Dirs[0]
	if _, err := Start(t.Context(), b.job); err == nil || !strings.Contains(err.Error(), "node n0 failed: hosts need trafficd") {
		t.Errorf("got %v", err)
	}
}

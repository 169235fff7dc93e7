package realtime

import (
	"bytes"
	"testing"
	"time"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	rate     = 2 * units.Gbps
	lateness = 2 * units.Millisecond
	tick     = 100 * units.Microsecond
)

// rig is a fabric of runners on a clock that the test moves.
type rig struct {
	*fabrictest.Topology
	t       *testing.T
	began   time.Time
	now     units.Time
	runners []*Runner
	links   []*fakeLinks
	apps    []*app
	// stalled is indexed by node ID.
	stalled map[uint32]bool
}

// newRig returns two leaves and two spines, which have already idled for a time.
func newRig(t *testing.T, scheme string, idled units.Time) *rig {
	r := &rig{Topology: fabrictest.LeafSpine(2, 2, 1), t: t, began: time.Now(), stalled: map[uint32]bool{}}
	settings := fabrictest.Scheme(scheme)
	settings.Switch.Buffer, settings.Switch.Keepalive = 128*units.MB, 100*lateness
	settings.PFC.Headroom = rate.BytesIn(20 * lateness)
	settings.ECN.Kmin, settings.ECN.Kmax = 50*settings.ECN.Kmin, 50*settings.ECN.Kmax
	var configs []*device.Config
	for id := range r.Specs {
		spec := &r.Specs[id]
		spec.Settings, spec.Lateness, spec.Changeable = settings, lateness, true
		for i := range spec.Ports {
			spec.Ports[i].Rate, spec.Ports[i].Delay = rate, fabrictest.Delay+lateness
		}
		configs = append(configs, &spec.Config)
	}
	r.must(switchd.Converge(configs))
	for id := range r.Specs {
		links := &fakeLinks{rig: r, spec: &r.Specs[id], down: map[int]bool{}}
		var application device.Application
		if r.Specs[id].Role == device.Host {
			r.apps = append(r.apps, &app{})
			application = r.apps[id]
		}
		runner, err := New(&r.Specs[id], application, links)
		r.must(err)
		runner.began = r.began
		r.runners, r.links = append(r.runners, runner), append(r.links, links)
	}
	if idled > 0 {
		r.run(500 * units.Millisecond) // so that no timer of the start is left
		r.now = idled
	}
	r.run(tick)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) wall() time.Time { return r.began.Add(time.Duration(r.now / units.Nanosecond)) }

func (r *rig) run(length units.Time) {
	for end := r.now + length; r.now < end; r.now += tick {
		for id, runner := range r.runners {
			if !r.stalled[uint32(id)] {
				runner.round(r.wall())
			}
		}
	}
}

func (r *rig) runner(name string) *Runner { return r.runners[r.ID(name)] }

func (r *rig) status(name string) *node.Status { return r.runner(name).Status() }

// post has h0 write to h1.
func (r *rig) post(size units.Bytes) {
	r.runners[0].node.Reach(r.runners[0].reached)
	r.apps[0].done = nil
	r.apps[0].nic.Post(r.runners[0].reached, device.Message{Dst: 1, Size: size, Priority: 3})
}

// finish returns how long that takes from now.
func (r *rig) finish() units.Time {
	r.t.Helper()
	from := r.now
	for r.apps[0].done == nil && r.now < from+10*units.Second {
		r.run(tick)
	}
	if done := r.apps[0].done; done == nil || done.Failure != "" {
		r.t.Fatalf("the message ended with %+v", done)
	}
	return r.now - from
}

func (r *rig) drops() (all [device.DropReasons]int64) {
	for _, runner := range r.runners {
		for reason, count := range runner.Status().Drops {
			all[reason] += count
		}
	}
	return all
}

func (r *rig) setCarrier(a, b string, up bool) {
	r.links[r.ID(a)].down[r.Port(a, b)], r.links[r.ID(b)].down[r.Port(b, a)] = !up, !up
}

type app struct {
	nic  device.NIC
	done *device.Completion
}

func (a *app) Start(nic device.NIC)                        { a.nic = nic }
func (a *app) Wake(units.Time)                             {}
func (a *app) Completed(_ units.Time, c device.Completion) { a.done = &c }
func (a *app) Delivered(units.Time, uint32, uint32)        {}

type packet struct {
	port  int
	bytes []byte
	came  time.Time
}

type fakeLinks struct {
	rig           *rig
	spec          *node.Spec
	down          map[int]bool
	waiting, sent []packet
}

func (l *fakeLinks) Read(take func(int, []byte, time.Time)) int64 {
	for _, p := range l.waiting {
		take(p.port, p.bytes, p.came)
	}
	l.waiting = nil
	return 0
}

func (l *fakeLinks) Send(port int, b []byte) { l.sent = append(l.sent, packet{port: port, bytes: b}) }

func (l *fakeLinks) Flush(refused func(int, bool)) {
	for _, p := range l.sent {
		if l.down[p.port] {
			refused(p.port, false)
			continue
		}
		port := l.spec.Ports[p.port]
		l.rig.links[port.Peer].put(port.PeerPort, bytes.Clone(p.bytes))
	}
	l.sent = nil
}

func (l *fakeLinks) put(port int, b []byte) {
	l.waiting = append(l.waiting, packet{port, b, l.rig.wall()})
}

func (l *fakeLinks) Carriers(tell func(int, bool)) {
	for port := range l.spec.Ports {
		tell(port, !l.down[port])
	}
}

func (l *fakeLinks) Wait(time.Duration, bool) {}
func (l *fakeLinks) Wake()                    {}

package daemon

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/lockstep/locksteptest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// token goes from a host to its partner by their coupling. It is passed on so many more times.
type token struct {
	Posted, Arrives units.Time
	From, Passes    int
}

// passer is a coupled application. It passes tokens on, every third time over the fabric, and logs what it sees.
// Like a host in a server, it also posts as it goes down and as it returns.
type passer struct {
	host, passes   int
	start, upSince units.Time
	nic            device.NIC
	messages       int
	inbox, outbox  []token
	log            []byte
}

func (p *passer) Start(nic device.NIC) {
	p.nic = nic
	p.setTimer()
}

func (p *passer) setTimer() {
	if len(p.inbox) > 0 {
		p.nic.WakeAt(min(p.start, p.inbox[0].Arrives))
	} else {
		p.nic.WakeAt(p.start)
	}
}

func (p *passer) post(now units.Time, passes int) {
	p.outbox = append(p.outbox, token{Posted: now, From: p.host, Passes: passes})
}

func (p *passer) Wake(now units.Time) {
	if now >= p.start {
		p.start = units.Never
		p.post(now, p.passes)
	}
	for ; len(p.inbox) > 0 && p.inbox[0].Arrives <= now; p.inbox = p.inbox[1:] {
		passes := p.inbox[0].Passes
		p.log = fmt.Appendf(p.log, "%d token %d\n", int64(now), passes)
		if passes%3 > 0 {
			p.post(now, passes-1)
		} else if passes > 0 {
			p.messages++
			far := uint32(p.host+2) % locksteptest.Hosts
			p.nic.Post(now, device.Message{ID: p.messages, Dst: far, Size: 9000, Priority: 3, Notify: true, Tag: uint32(passes - 1)})
		}
	}
	p.setTimer()
}

func (p *passer) Delivered(now units.Time, _, tag uint32) { p.post(now, int(tag)) }

func (p *passer) Completed(now units.Time, c device.Completion) {
	p.log = fmt.Appendf(p.log, "%d message %q\n", int64(now), c.Failure)
}

func (p *passer) Crashed(now units.Time) {
	p.inbox, p.upSince = nil, units.Never
	p.post(now, 0)
	p.setTimer()
}

func (p *passer) Returned(now units.Time) {
	p.upSince = now
	p.post(now, 5)
}

func (p *passer) Replayed() { p.outbox, p.log = nil, nil }

func (p *passer) TakePosted() any {
	posted := p.outbox
	if p.outbox = nil; posted == nil {
		return nil
	}
	return posted
}

func (p *passer) TakeNotice(notice any) error {
	if t := notice.(token); t.Posted >= p.upSince {
		p.inbox = append(p.inbox, t)
		p.setTimer()
	}
	return nil
}

func (p *passer) Report() (log []byte, err error) {
	log, p.log = p.log, nil
	return log, nil
}

// pair couples two hosts. It holds each token for a time, and gives it to the other host a delay later.
type pair struct {
	holds, delay units.Time
	held         []token
	runs         int
}

func (p *pair) Post(posted any) error {
	tokens, _ := posted.([]token)
	p.held = append(p.held, tokens...)
	slices.SortStableFunc(p.held, func(a, b token) int { return cmp.Or(cmp.Compare(a.Posted, b.Posted), a.From-b.From) })
	return nil
}

func (p *pair) Next() units.Time {
	if len(p.held) == 0 {
		return units.Never
	}
	return p.held[0].Posted + p.holds
}

func (p *pair) RunBefore(limit units.Time) (notices []Notice) {
	for p.runs++; p.Next() < limit; p.held = p.held[1:] {
		t := p.held[0]
		t.Arrives = p.Next() + p.delay
		notices = append(notices, Notice{t.From ^ 1, t.Arrives, t})
	}
	return notices
}

// meshPair is a pair in virtual time.
type meshPair struct {
	*pair
	hosts [2]*passer
}

func (p meshPair) RunBefore(limit units.Time) {
	for _, host := range p.hosts {
		_ = p.Post(host.TakePosted()) // it never fails
	}
	for _, n := range p.pair.RunBefore(limit) {
		_ = p.hosts[n.Host%2].TakeNotice(n.Body) // nor does this
	}
}

// coupledLab is the same hosts on a bench and in a mesh.
type coupledLab struct {
	fleet *Fleet
	pairs []*pair
	mesh  *node.Mesh
	hosts []passer
}

func startCoupledLab(t *testing.T, b *bench, like pair, hosts []passer) *coupledLab {
	gob.Register([]token{})
	gob.Register(token{})
	l := &coupledLab{hosts: slices.Clone(hosts)}
	var apps []device.Application
	var inMesh []node.Coupled
	b.job.Coupled = nil
	for first := 0; first < len(hosts); first += 2 {
		own, reference := new(like), meshPair{new(like), [2]*passer{&l.hosts[first], &l.hosts[first+1]}}
		apps = append(apps, reference.hosts[0], reference.hosts[1])
		inMesh = append(inMesh, node.Coupled{First: first, Count: 2, Delay: like.delay, Coupling: reference})
		l.pairs, b.job.Coupled = append(l.pairs, own), append(b.job.Coupled, Coupled{first, 2, like.delay, own})
	}
	var err error
	if l.mesh, err = node.NewMesh(b.job.Nodes, apps, false); err != nil {
		t.Fatal(err)
	}
	l.mesh.Couple(inMesh)
	b.newApplication.Store(new(func(host int) Application { return new(hosts[host]) }))
	l.fleet = b.start(t, patience)
	return l
}

// advance compares the two after a step, and returns what the hosts logged in it.
func (l *coupledLab) advance(t *testing.T, to units.Time) (logs string) {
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
	for host := range l.hosts {
		got := bytes.Join(steps[host].Reports, nil)
		if want, _ := l.hosts[host].Report(); !bytes.Equal(got, want) {
			t.Fatalf("host %d at %v:\n got %q\nwant %q", host, to, got, want)
		}
		logs += string(got)
	}
	return logs
}

func TestCoupledHostsMatchVirtualTime(t *testing.T) {
	rounds := 200
	if testing.Short() {
		rounds = 12
	}
	b, logs := newBench(t), new(strings.Builder)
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
		hosts := make([]passer, locksteptest.Hosts)
		for host := range hosts {
			hosts[host] = passer{host: host, passes: 10 + random.IntN(30), start: units.Time(random.IntN(12)) * 5 * units.Microsecond}
		}
		like := pair{holds: units.Time(random.IntN(3)) * 400 * units.Nanosecond}
		like.delay = []units.Time{25, 500, 1000, 3000}[round%4] * units.Nanosecond
		l := startCoupledLab(t, b, like, hosts)
		step := []units.Time{5 * units.Microsecond, 3*units.Microsecond + 1, 60 * units.Microsecond}[random.IntN(3)]
		for to := step; to < 130*units.Microsecond; to += step {
			logs.WriteString(l.advance(t, to))
		}
		l.fleet.Close()
	}
	tokens, messages := strings.Count(logs.String(), "token"), strings.Count(logs.String(), "message")
	if tokens < 20*rounds || messages < 5*rounds || b.kills < rounds/4 {
		t.Errorf("only %d tokens came and %d messages ended, and %d nodes were killed", tokens, messages, b.kills)
	}
}

func TestALongWaitOfCoupledHostsTakesFewSteps(t *testing.T) {
	hosts := make([]passer, locksteptest.Hosts)
	for host := range hosts {
		hosts[host] = passer{host: host, passes: 2, start: units.Second}
	}
	l := startCoupledLab(t, newBench(t), pair{holds: units.Second, delay: 25 * units.Nanosecond}, hosts)
	// A run for each delay would be 200 million.
	if tokens := strings.Count(l.advance(t, 5*units.Second), "token"); tokens != 3*len(hosts) || l.pairs[0].runs > 100 {
		t.Errorf("%d tokens came in %d runs of the coupling", tokens, l.pairs[0].runs)
	}
}

package traffic

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

type recordingNIC struct {
	posted []device.Message
	timer  units.Time
	onPost func(units.Time, device.Message)
}

func (n *recordingNIC) WakeAt(at units.Time) { n.timer = at }

func (n *recordingNIC) Post(now units.Time, m device.Message) {
	n.posted = append(n.posted, m)
	if n.onPost != nil {
		n.onPost(now, m)
	}
}

func TestPlayerPostsOnTimeAndReportsEachEndOnce(t *testing.T) {
	player := NewPlayer(Scripts([]Flow{
		{ID: 7, Dst: 1, Size: 10, Priority: 3},
		{ID: 2, Dst: 2, Size: 20, Start: 50},
		{ID: 9, Dst: 3, Size: 30, Start: 50},
	}, 4)[0])
	nic := &recordingNIC{}
	player.Start(nic)
	player.Wake(49)
	if want := []device.Message{{Dst: 1, Size: 10, Priority: 3}}; !slices.Equal(nic.posted, want) || nic.timer != 50 {
		t.Fatalf("before 50: %+v", nic)
	}
	player.Wake(50)
	if len(nic.posted) != 3 || nic.timer != units.Never {
		t.Fatalf("at 50: %+v", nic)
	}
	player.Completed(60, device.Completion{ID: nic.posted[2].ID})
	player.Completed(70, device.Completion{ID: nic.posted[0].ID, Failure: "no route"})
	first := player.Report()
	player.Completed(80, device.Completion{ID: nic.posted[1].ID})
	if got, want := []Report{first, player.Report(), player.Report()}, []Report{
		{Ended: []Outcome{{9, 50, 60, ""}, {7, 0, 70, "no route"}}, Posted: []Outcome{{Flow: 2, Start: 50}}},
		{Ended: []Outcome{{2, 50, 80, ""}}, Idle: true},
		{Idle: true},
	}; !reflect.DeepEqual(got, want) {
		t.Errorf("got reports %+v", got)
	}
}

func TestANICMayFailAMessageAsItIsPosted(t *testing.T) {
	player := NewPlayer(Scripts([]Flow{
		{ID: 0, Size: 1, OnCompleted: 1}, {ID: 1, Size: 1}, {ID: 2, Size: 1, After: Wait{Trigger: 1, Count: 1}},
	}, 1)[0])
	player.Start(&recordingNIC{onPost: func(now units.Time, m device.Message) {
		player.Completed(now, device.Completion{ID: m.ID, Failure: "no route"})
	}})
	if got := player.Report(); !slices.Equal(got.Ended, []Outcome{{0, 0, 0, "no route"}, {1, 0, 0, "no route"}}) || !got.Idle {
		t.Errorf("got %v", got)
	}
}

func TestACrashLosesOnlyTheJobsThatHadBegun(t *testing.T) {
	player := NewPlayer(Scripts([]Flow{
		{ID: 0, Src: 1, Size: 1, OnDelivered: 1},
		{ID: 1, Dst: 1, Size: 11, After: Wait{Trigger: 1, Count: 1}},
		{ID: 2, Src: 1, Size: 1, Start: 100, OnDelivered: 2},
		{ID: 3, Dst: 1, Size: 33, Start: 100, After: Wait{Trigger: 2, Count: 1}},
	}, 2)[0])
	nic := &recordingNIC{}
	player.Start(nic)
	player.Crashed(50)
	player.Delivered(110, 1, 0)
	player.Delivered(120, 1, 1)
	if len(nic.posted) != 1 || nic.posted[0].Size != 33 {
		t.Errorf("posted %+v", nic.posted)
	}
}

// network joins players. Its messages take a time of its choosing, and stay in order on a connection.
type network struct {
	trip    func() units.Time
	players []*Player
	now     units.Time
	events  []event
	lastOn  map[[3]int]units.Time
	// posted and arrived are by flow.
	posted, arrived map[int]units.Time
	signals         int
}

type event struct {
	at units.Time
	do func()
}

func (n *network) at(at units.Time, do func()) {
	n.events = slices.Insert(n.events, sort.Search(len(n.events), func(i int) bool { return n.events[i].at > at }), event{at, do})
}

type networkNIC struct {
	*network
	host int
}

func (n networkNIC) WakeAt(at units.Time) {
	if at != units.Never {
		n.at(at, func() { n.players[n.host].Wake(n.now) })
	}
}

func (n networkNIC) Post(now units.Time, m device.Message) {
	connection := [3]int{n.host, int(m.Dst), m.Connection}
	arrives := now + n.trip()
	if m.Connection != 0 {
		arrives = max(arrives, n.lastOn[connection])
		n.lastOn[connection] = arrives
	}
	if flow := int(n.players[n.host].underWay.Find(m.ID).flow); flow == noFlow {
		n.signals++
	} else {
		n.posted[flow], n.arrived[flow] = now, arrives
	}
	if m.Notify {
		n.at(arrives, func() { n.players[m.Dst].Delivered(n.now, uint32(n.host), m.Tag) })
	}
	if !m.Operation.Fetches() {
		arrives += n.trip()
	}
	n.at(arrives, func() { n.players[n.host].Completed(n.now, device.Completion{ID: m.ID}) })
}

func play(flows []Flow, hosts int, trip func() units.Time) *network {
	n := newNetwork(trip)
	for _, script := range Scripts(flows, hosts) {
		n.players = append(n.players, NewPlayer(script))
	}
	n.run(func() {})
	return n
}

func newNetwork(trip func() units.Time) *network {
	return &network{trip: trip, lastOn: map[[3]int]units.Time{}, posted: map[int]units.Time{}, arrived: map[int]units.Time{}}
}

// run plays until nothing more happens, and calls observe after each event.
func (n *network) run(observe func()) {
	for host, player := range n.players {
		player.Start(networkNIC{n, host})
	}
	for len(n.events) > 0 {
		next := n.events[0]
		n.now, n.events = next.at, n.events[1:]
		next.do()
		observe()
	}
}

// erratic makes some trips far longer than others, so that no order holds by luck.
func erratic(seed uint64) func() units.Time {
	random := rand.New(rand.NewPCG(seed, 0))
	return func() units.Time { return 1 << random.IntN(12) }
}

func TestATriggerThatSpansHostsCostsMessages(t *testing.T) {
	// Every trip takes 10: flow 0 completes at 20, and flow 1 at 120.
	n := play([]Flow{
		{ID: 0, Src: 0, Dst: 1, Size: 5, OnCompleted: 1},
		{ID: 1, Src: 1, Dst: 2, Size: 5, Start: 100, OnCompleted: 1},
		{ID: 2, Src: 1, Dst: 0, Size: 5, After: Wait{Trigger: 1, Count: 1}},
		{ID: 3, Src: 1, Dst: 0, Size: 5, After: Wait{Trigger: 1, Count: 2, Delay: 7}},
		{ID: 4, Src: 3, Dst: 0, Size: 5, After: Wait{Trigger: 1, Count: 2}},
		{ID: 5, Src: 3, Dst: 1, Size: 5, After: Wait{Trigger: 1, Count: 2}},
		{ID: 6, Src: 1, Dst: 0, Size: 5, After: Wait{Trigger: 1, Count: 3}},
	}, 4, func() units.Time { return 10 })
	if want := map[int]units.Time{0: 0, 1: 100, 2: 30, 3: 127, 4: 130, 5: 130}; !reflect.DeepEqual(n.posted, want) || n.signals != 2 {
		t.Errorf("posted %v with %d signals, want %v with 2", n.posted, n.signals, want)
	}
}

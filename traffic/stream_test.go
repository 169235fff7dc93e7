package traffic

import (
	"fmt"
	"slices"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/stream"
)

// ringRank is a program that is made as it is played. In each round a rank
// computes, sends to the next rank and receives from the one before. A round
// starts when the last one's send and receive have ended. A token is a round.
type ringRank struct {
	next, previous uint32
	rounds, round  uint64
	started, sent  bool
	ready          []stream.Op
	// arrived has the rounds whose message has come and is not yet received.
	arrived map[uint64]bool
	// ended counts operations.
	ended int
}

const ringCompute = 100

func (r *ringRank) Next() *stream.Op {
	if r.sent && r.arrived[r.round] {
		delete(r.arrived, r.round)
		r.ended++
		r.round++
		r.started, r.sent = false, false
	}
	if !r.started && r.round < r.rounds {
		r.started = true
		return &stream.Op{Kind: stream.Compute, Token: r.round, Duration: ringCompute}
	}
	if len(r.ready) == 0 {
		return nil
	}
	op := &r.ready[0]
	r.ready = r.ready[1:]
	return op
}

func (r *ringRank) Ended(_ units.Time, end stream.End) {
	r.ended++
	if end.Kind == stream.Send {
		r.sent = end.Failure == ""
		return
	}
	message := device.Message{Dst: r.next, Size: 1, Notify: true, Tag: uint32(end.Token)}
	r.ready = append(r.ready, stream.Op{Kind: stream.Send, Token: end.Token, Message: message, Flow: stream.NoFlow})
}

func (r *ringRank) Arrived(_ units.Time, src, tag uint32) { r.arrived[uint64(tag)] = src == r.previous }

func (r *ringRank) Waiting() string {
	if !r.sent {
		return ""
	}
	return fmt.Sprintf("a receive waits for tag %d from rank %d", r.round, r.previous)
}

func (*ringRank) Due() units.Time    { return units.Never }
func (*ringRank) Wake(units.Time)    {}
func (*ringRank) Crashed(units.Time) {}

// newRing joins a rank for each number of rounds.
func newRing(trip func() units.Time, rounds ...uint64) (*network, []*ringRank) {
	n, size := newNetwork(trip), uint32(len(rounds))
	var ranks []*ringRank
	for i := range size {
		rank := &ringRank{next: (i + 1) % size, previous: (i + size - 1) % size, rounds: rounds[i], arrived: map[uint64]bool{}}
		ranks = append(ranks, rank)
		n.players = append(n.players, newPlayer(rank))
	}
	return n, ranks
}

func TestAMillionOperationsTakeMemoryForThoseInFlight(t *testing.T) {
	const size, rounds, perRound = 4, 84_000, 3
	n, ranks := newRing(erratic(1), slices.Repeat([]uint64{rounds}, size)...)
	peak := 0
	n.run(func() {
		for i, p := range n.players {
			peak = max(peak, p.underWay.Len()+cap(p.computing)+cap(p.ended)+cap(ranks[i].ready)+len(ranks[i].arrived))
		}
	})
	for i, rank := range ranks {
		if rank.ended != rounds*perRound || rank.Waiting() != "" || !n.players[i].Report().Idle {
			t.Errorf("rank %d ended %d operations, and says %q", i, rank.ended, rank.Waiting())
		}
	}
	// A rank has one operation under way, and the one before it cannot be more than once round the ring ahead.
	// The room for its computation stays while it sends.
	if peak < 2 || peak > 2+size {
		t.Errorf("a host held %d records at once", peak)
	}
}

func TestAStreamTakesTheTimeOfItsDependencies(t *testing.T) {
	const rounds, trip = 5, 10
	n, _ := newRing(func() units.Time { return trip }, rounds, rounds, rounds)
	n.run(func() {})
	if want := units.Time(rounds * (ringCompute + 2*trip)); n.now != want {
		t.Errorf("ended at %d, want %d", n.now, want)
	}
}

func waits(t *testing.T, n *network) (all []string) {
	t.Helper()
	for host, p := range n.players {
		if !p.Report().Idle {
			t.Errorf("host %d is not idle", host)
		}
		all = append(all, p.stream.Waiting())
	}
	return all
}

func TestAStalledStreamSaysWhatItWaitsFor(t *testing.T) {
	n, _ := newRing(erratic(1), 2, 9, 9)
	n.run(func() {})
	want := []string{"", "a receive waits for tag 2 from rank 0", "a receive waits for tag 3 from rank 1"}
	if got := waits(t, n); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAStalledScriptSaysWhatItWaitsFor(t *testing.T) {
	n := play([]Flow{
		{ID: 0, Src: 0, Dst: 1, Size: 5, OnCompleted: 1, OnDelivered: 2},
		{ID: 1, Src: 0, Dst: 1, Size: 5, After: Wait{Trigger: 1, Count: 1}},
		{ID: 2, Src: 0, Dst: 1, Size: 5, After: Wait{Trigger: 1, Count: 3}},
		{ID: 3, Src: 0, Dst: 1, Size: 5, After: Wait{Trigger: 1, Count: 2}},
		{ID: 4, Src: 1, Dst: 0, Size: 5, After: Wait{Trigger: 2, Count: 1}, Also: Wait{Trigger: 3, Count: 1}},
		{ID: 5, Src: 2, Dst: 0, Size: 5, After: Wait{Trigger: 1, Count: 1}},
	}, 3, erratic(1))
	want := []string{"flow 2 has seen 1 of the 3 events that it waits for", "flow 4 waits for its second trigger", ""}
	if got := waits(t, n); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	n.players[0].Crashed(n.now)
	if got := n.players[0].stream.Waiting(); got != "" {
		t.Errorf("after a crash, which loses the flows, got %q", got)
	}
}

func TestNewsDoesNotPostAFlowBeforeItsTimer(t *testing.T) {
	player := NewPlayer(Scripts([]Flow{{ID: 0, Size: 1}, {ID: 1, Size: 1, Start: 50}}, 1)[0])
	nic := &recordingNIC{}
	player.Start(nic)
	player.Completed(50, device.Completion{ID: 0})
	if len(nic.posted) != 1 || nic.timer != 50 {
		t.Errorf("got %+v", nic)
	}
}

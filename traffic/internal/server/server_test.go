package server

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// At this rate a byte takes a nanosecond.
var spec = Spec{Hosts: 4, Rate: 8 * units.Gbps, Delay: 10 * units.Nanosecond}

func send(id int, from, to uint32, size units.Bytes) Transfer {
	return Transfer{Poster: from, Message: device.Message{ID: id, Dst: to, Size: size}}
}

func with(t Transfer, change func(*Transfer)) Transfer {
	change(&t)
	return t
}

func TestTransfersEndWhenArithmeticSays(t *testing.T) {
	lasting := func(t *Transfer) { t.Message.Connection = 1 }
	party := func(t *Transfer) { t.Party = Party{Key: 7, Size: 2, Rounds: 3} }
	for name, c := range map[string]struct {
		transfers []Transfer
		endsNs    []float64
	}{
		"alone":          {[]Transfer{send(0, 0, 1, 1000)}, []float64{1010}},
		"both ways":      {[]Transfer{send(0, 0, 1, 1000), send(1, 1, 0, 1000)}, []float64{1010, 1010}},
		"one sender":     {[]Transfer{send(0, 0, 1, 1000), send(1, 0, 2, 3000)}, []float64{2010, 4010}},
		"one connection": {[]Transfer{with(send(0, 0, 1, 1000), lasting), with(send(1, 0, 1, 1000), lasting)}, []float64{1010, 2010}},
		// Three share h0's link, so the fourth gets the two thirds of h1's that are left.
		"max-min": {
			[]Transfer{send(0, 1, 0, 1000), send(1, 2, 0, 1000), send(2, 3, 0, 1000), send(3, 1, 2, 1000)},
			[]float64{3010, 3010, 3010, 1510},
		},
		"a rate": {
			[]Transfer{with(send(0, 0, 1, 1000), func(t *Transfer) { t.Message.Rate = 2 * units.Gbps }), send(1, 0, 2, 1500)},
			[]float64{4010, 2010},
		},
		"a read takes the other direction, and a request": {
			[]Transfer{with(send(0, 0, 1, 1000), func(t *Transfer) { t.Message.Operation = device.Read }), send(1, 0, 1, 1000)},
			[]float64{1020, 1010},
		},
		"a party waits for its last": {
			[]Transfer{with(send(0, 0, 1, 100), party), with(with(send(1, 1, 0, 100), party), func(t *Transfer) { t.At = units.Microsecond })},
			[]float64{1130, 1130},
		},
	} {
		s, ends := New(spec), make([]float64, len(c.transfers))
		s.Post(c.transfers)
		for _, n := range s.RunBefore(units.Second) {
			ends[n.Transfer.Message.ID] = n.At.Nanoseconds()
		}
		if !slices.Equal(ends, c.endsNs) {
			t.Errorf("%s: they end at %v, not %v", name, ends, c.endsNs)
		}
	}
}

func TestTransfersOfADownHostFailAndFreeTheLinks(t *testing.T) {
	const ns = units.Nanosecond
	at := func(when units.Time, t Transfer) Transfer {
		t.At, t.Message.Connection = when, 1
		return t
	}
	s := New(spec)
	s.Post([]Transfer{
		at(0, send(0, 0, 1, 1000)), at(0, send(1, 0, 1, 1000)), at(0, send(2, 1, 3, 1000)), at(0, send(3, 0, 2, 1000)),
		{At: 400 * ns, Poster: 1, UpSince: units.Never}, at(500*ns, send(4, 3, 1, 1000)),
		{At: 600 * ns, Poster: 1, UpSince: 600 * ns}, at(700*ns, send(5, 3, 1, 1000)),
	})
	type end struct {
		id     int
		host   uint32
		at     units.Time
		failed bool
	}
	var got []end
	for _, n := range s.RunBefore(units.Second) {
		got = append(got, end{n.Transfer.Message.ID, n.Host, n.At / ns, n.Failed})
	}
	// The fourth has half a link for 400 ns, and then all of it.
	want := []end{
		{0, 0, 410, true}, {2, 1, 410, true}, {1, 0, 410, true}, {4, 3, 510, true},
		{3, 0, 1210, false}, {3, 2, 1210, false}, {5, 3, 1710, false}, {5, 1, 1710, false},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoLinkIsOverfullAndWindowsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var transfers []Transfer
		at := units.Time(0)
		for id := range rapid.IntRange(1, 30).Draw(t, "transfers") {
			from := rapid.Uint32Range(0, 3).Draw(t, "from")
			each := send(id, from, (from+rapid.Uint32Range(1, 3).Draw(t, "to"))%4, units.Bytes(rapid.IntRange(0, 999).Draw(t, "size")))
			at += units.Time(rapid.IntRange(0, 2).Draw(t, "gap")) * 50 * units.Nanosecond
			each.At, each.Message.Connection = at, rapid.IntRange(0, 1).Draw(t, "connection")
			transfers = append(transfers, each)
		}
		whole := New(spec)
		whole.Post(transfers)
		want := whole.RunBefore(units.Second)

		var got []Notice
		stepped, window := New(spec), units.Time(rapid.IntRange(5, 500).Draw(t, "window"))*units.Nanosecond
		for limit, left := window, transfers; len(left) > 0 || stepped.Next() < units.Never; limit += window {
			for ; len(left) > 0 && left[0].At < limit; left = left[1:] {
				stepped.Post(left[:1])
			}
			got = append(got, stepped.RunBefore(limit)...)
		}
		if len(want) != 2*len(transfers) || !reflect.DeepEqual(got, want) {
			t.Fatalf("in windows %v, at once %v", got, want)
		}
		received := map[uint32]float64{}
		for _, n := range want {
			if m := n.Transfer.Message; n.Host == m.Dst {
				received[m.Dst] += float64(m.Size)
				if math.Round((n.At - spec.Delay).Nanoseconds()) < received[m.Dst] {
					t.Fatalf("h%d has %v bytes by %v", m.Dst, received[m.Dst], n.At)
				}
			}
		}
	})
}

func TestAProxyIsOnTheReceiversRail(t *testing.T) {
	s := Spec{Hosts: 8, Rails: 4}
	for _, c := range [][3]uint32{{1, 11, 3}, {5, 11, 7}, {3, 15, 3}, {1, 2, 1}} {
		if got := s.Proxy(c[0], c[1]); got != c[2] {
			t.Errorf("from h%d to h%d it is h%d, not h%d", c[0], c[1], got, c[2])
		}
	}
}

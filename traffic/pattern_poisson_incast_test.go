package traffic

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gselab/switchd/units"
)

func TestPoissonIncastsOfferTheirLoadAmongRandomHosts(t *testing.T) {
	env := lab(16)
	w := Workload{Pattern: "poisson-incast", Hosts: "h1-h15/2", Senders: 3, Size: 10 * units.KB, Load: 0.3, For: 8 * units.Millisecond}
	flows := generate(t, env, 1, w)
	var pairs [16][16]float64
	var last units.Time
	var bursts, longGaps float64
	expected := 0.3 * 8 * float64(env.HostRates[0]) * w.For.Seconds() / (8 * 3 * 10e3)
	for burst := range slices.Chunk(flows, w.Senders) {
		first, seen := burst[0], map[uint32]bool{burst[0].Dst: true}
		for _, f := range burst {
			if seen[f.Src] || f.Dst != first.Dst || f.Start != first.Start || f.Iteration != uint32(bursts) || f.Size != w.Size {
				t.Fatalf("burst %v is %+v", bursts, burst)
			}
			seen[f.Src] = true
			pairs[f.Src][f.Dst]++
		}
		if float64(first.Start-last) > float64(w.For)/expected {
			longGaps++
		}
		last = first.Start
		bursts++
	}
	near := func(got, want float64) bool { return math.Abs(got-want) <= 4*math.Sqrt(want) }
	if !near(bursts, expected) || !near(longGaps, bursts/math.E) {
		t.Errorf("%v bursts of %v expected, with %v gaps above the mean", bursts, expected, longGaps)
	}
	for src := range pairs {
		for dst, count := range pairs[src] {
			var want float64
			if src%2 == 1 && dst%2 == 1 && src != dst {
				want = float64(len(flows)) / (8 * 7)
			}
			if !near(count, want) {
				t.Errorf("h%d sends h%d %v flows, want about %v", src, dst, count, want)
			}
		}
	}
	w.For /= 8
	if shorter := generate(t, env, 1, w); !slices.Equal(shorter, flows[:len(shorter)]) {
		t.Error("a longer time changed the earlier bursts")
	}
}

func TestAPoissonIncastNeedsAHostForEachSender(t *testing.T) {
	for senders, want := range map[int]string{0: `needs "senders"`, -1: "from 1 to 3 senders", 4: "from 1 to 3 senders"} {
		w := Workload{Pattern: "poisson-incast", Senders: senders, Size: 1, Load: 0.1, For: units.Microsecond}
		if problems := Check(&w, lab(4)); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%d senders: got %v, want %q", senders, problems, want)
		}
	}
}

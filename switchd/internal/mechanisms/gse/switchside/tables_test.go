package switchside

import (
	"math/rand/v2"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

func bareChassis(ports, prefixes int) *chassis.Chassis {
	return &chassis.Chassis{
		Ports: make([]chassis.Port, ports), Config: &device.Config{Directory: &device.Directory{Prefixes: make([]device.Prefix, prefixes)}},
	}
}

func TestStreamsAgreeWithAMapAsTheyGrow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table, want := streams[int]{chassis: bareChassis(4, 1)}, map[uint64]int{}
	for step := range 20_000 {
		key := random.Uint64N(40)<<48 | random.Uint64N(40)
		if got := *table.of(key); got != want[key] {
			t.Fatalf("step %d: stream %#x has %d, want %d", step, key, got, want[key])
		}
		*table.of(key), want[key] = step, step
	}
	if len(table.records) != len(want) {
		t.Errorf("%d streams have %d records", len(want), len(table.records))
	}
}

func TestWaysAgreeWithAMapAndHaveRowsOnlyForGSPsInUse(t *testing.T) {
	const ports, prefixes = 5, 100
	random := rand.New(rand.NewPCG(1, 2))
	table, want, used := newWays[int](bareChassis(ports, prefixes), ports), map[way]int{}, map[uint16]bool{}
	for step := range 2_000 {
		// A notice may name a GSP that the fabric does not have.
		w := way{gsp: uint16(3 * random.IntN(prefixes)), port: uint16(random.IntN(ports))}
		if found := table.find(w.gsp) != nil; found != used[w.gsp] {
			t.Fatalf("step %d: finding GSP %d gives %t", step, w.gsp, found)
		}
		if got := table.to(w.gsp)[w.port]; got != want[w] {
			t.Fatalf("step %d: %+v has %d, want %d", step, w, got, want[w])
		}
		table.to(w.gsp)[w.port], want[w], used[w.gsp] = step, step, true
	}
	if len(table.cells) != len(used)*ports {
		t.Errorf("%d GSPs have %d cells", len(used), len(table.cells))
	}
}

func TestCongestedWaysAgreeWithAMapAndHaveRowsOnlyForGSPsWithSeveral(t *testing.T) {
	const ports, prefixes = 5, 100
	random := rand.New(rand.NewPCG(1, 2))
	table, want := newCongestedWays(bareChassis(ports, prefixes)), map[way]units.Time{}
	for step := range units.Time(5_000) {
		w := way{gsp: uint16(random.IntN(prefixes)), port: uint16(random.IntN(ports))}
		if got := table.until(0, w.gsp, w.port); got != want[w] {
			t.Fatalf("step %d: %+v has %d, want %d", step, w, got, want[w])
		}
		// An odd GSP has one way.
		if w.gsp%2 == 0 || w.port == w.gsp%ports {
			table.set(w.gsp, w.port, step+1)
			want[w] = step + 1
		}
	}
	if len(table.times.cells) != prefixes/2*ports {
		t.Errorf("%d GSPs with several ways have %d cells", prefixes/2, len(table.times.cells))
	}
}

package drr_test

import (
	"math"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func TestPrioritiesShareAPortEquallyHoweverManyFlowsEachHas(t *testing.T) {
	f := fabrictest.New(t, fabrictest.Star(5), fabrictest.Scheme("ecmp"), 1)
	alone := f.Flow(1, 0, 2*units.MB)
	alone.Priority = 1
	for src := 2; src < 5; src++ {
		f.Flow(src, 0, 2*units.MB)
	}
	f.Finish(units.Millisecond)
	if share := float64(fabrictest.LineTime(alone.Size)) / float64(alone.Time()); math.Abs(share-0.5) > 0.02 {
		t.Errorf("priority 1 got %.3f of the port, want half", share)
	}
}

// shares floods h0 from one host per priority, and returns each priority's part of h0's link.
func shares(t *testing.T, s *device.Settings, priorities ...uint8) (parts [frame.Priorities]float64) {
	const from, until = 500 * units.Microsecond, 2500 * units.Microsecond
	s.PFC.Priorities, s.Switch.Buffer = []int{0, 1, 2, 3, 4, 5, 6, 7}, 8*units.MiB
	f := fabrictest.New(t, fabrictest.LeafSpine(2, 8, 8), s, 1)
	for i, priority := range priorities {
		f.Flow(8+i, 0, 100*units.MB).Priority = priority
	}
	f.Lose = func(h fabrictest.Hop) bool {
		if h.To == "h0" && h.IsData() && h.DoneAt > from {
			parts[h.Priority] += float64(h.Wire()) / float64(fabrictest.Rate.BytesIn(until-from))
		}
		return false
	}
	if f.RunUntil(until); f.Drops() != 0 {
		t.Errorf("%d frames were dropped", f.Drops())
	}
	return parts
}

func TestPortsAndGrantsAreSharedByStrictPriorityAndThenByWeight(t *testing.T) {
	for _, scheme := range []string{"roce-pfc", "gse", "gse-feedback", "gse-e2e"} {
		for name, c := range map[string]struct {
			queues  device.QueueSettings
			sending []uint8
			want    [frame.Priorities]float64
		}{
			"eight weights": {
				device.QueueSettings{Weights: []int{5, 5, 10, 30, 20, 10, 5, 15}}, []uint8{0, 1, 2, 3, 4, 5, 6, 7},
				[...]float64{0.05, 0.05, 0.1, 0.3, 0.2, 0.1, 0.05, 0.15},
			},
			"idle weights": {
				device.QueueSettings{Strict: []int{6}, Weights: []int{1, 100, 3, 50, 1, 1, 1, 1}}, []uint8{0, 2},
				[frame.Priorities]float64{0: 0.25, 2: 0.75},
			},
			"strict": {
				device.QueueSettings{Strict: []int{1, 2}, Weights: []int{1, 1, 1, 1, 100, 1, 1, 1}}, []uint8{1, 2, 4},
				[frame.Priorities]float64{2: 1},
			},
		} {
			t.Run(scheme+"/"+name, func(t *testing.T) {
				s := fabrictest.Scheme(scheme)
				s.Queues = c.queues
				for priority, got := range shares(t, s, c.sending...) {
					if want := c.want[priority]; math.Abs(got-want) > max(0.02*want, 0.001) {
						t.Errorf("priority %d has %.4f of the link, want %.4f", priority, got, want)
					}
				}
			})
		}
	}
}

func TestPausingTheHighestPriorityHoldsNoMessageOfTheFabricBack(t *testing.T) {
	s := fabrictest.Scheme("roce-pfc")
	s.PFC.Priorities, s.Switch.Buffer = []int{frame.ControlPriority}, units.MiB
	topology := fabrictest.LeafSpine(3, 1, 1)
	topology.SetRate("h0", "leaf0", units.Mbps)
	topology.Cut("leaf2", "spine0", units.Millisecond, units.Second)
	f := fabrictest.New(t, topology, s, 1)
	f.Flow(1, 0, units.MB).Priority = frame.ControlPriority
	withdrawn := false
	f.Lose = func(h fabrictest.Hop) bool {
		withdrawn = withdrawn || h.Kind == frame.Routes && h.From == "spine0" && h.To == "leaf0"
		return false
	}
	f.RunUntil(units.Millisecond + 2*s.Switch.DetectionDelay)
	if waiting := f.PortCounters("spine0", "leaf0").QueueBytes; waiting == 0 || !withdrawn {
		t.Errorf("%v of data wait; the route update has passed them: %v", waiting, withdrawn)
	}
}

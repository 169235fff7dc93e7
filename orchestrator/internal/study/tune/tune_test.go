package tune

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd"
)

func parameter(t *testing.T, key string, entries ...string) Parameter {
	t.Helper()
	p, err := NewParameter(usualScale, key, entries...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// spaceOf returns parameters as they are for gse.
func spaceOf(parameters ...Parameter) Space {
	return Space(parameters).beside(&switchd.Presets()[0].Settings)
}

func anything([]string) bool { return true }

func finish(s *Search, cost func(*Trial) float64) *Search {
	for range Rounds {
		trials, _ := s.Next()
		for _, trial := range trials {
			if figure := cost(trial); math.IsNaN(figure) {
				trial.Lose("no figure")
			} else {
				trial.Record(0, figure)
			}
		}
	}
	return s
}

func TestAPlantedOptimumIsFoundMoreOftenThanByChance(t *testing.T) {
	space := spaceOf(parameter(t, "nic.window", "16KB..1MB"), parameter(t, "gse.window", "1..8"))
	found := 0
	for seed := range uint64(40) {
		s := finish(NewSearch(space, Goal{Trials: 20, Seeds: []uint64{seed}}, anything), func(trial *Trial) float64 {
			return math.Hypot(float64(trial.choices[0]-6), float64(trial.choices[1]-2))
		})
		if s.Mean(s.Best()) == 0 {
			found++
		}
	}
	// Blind search would try 20 of the 100 trials, and find it 8 times.
	if found < 34 {
		t.Errorf("found in %d of 40 searches", found)
	}
}

func TestEveryPresetSpendsTheSameBudgetOnDifferentTrials(t *testing.T) {
	for _, preset := range switchd.Presets() {
		space, err := DefaultSpace(&preset.Settings, usualScale)
		if err != nil {
			t.Fatal(err)
		}
		space = space.beside(&preset.Settings)
		for _, budget := range []int{1, 2, 7, 24} {
			s := finish(NewSearch(space, Goal{Trials: budget, Seeds: []uint64{1}}, anything), func(*Trial) float64 { return 1 })
			distinct := map[string]bool{}
			for _, trial := range s.Trials {
				distinct[strings.Join(trial.Settings, " ")] = true
			}
			if want := space.Size(budget); len(s.Trials) != want || len(distinct) != want || budget <= 7 && want != budget {
				t.Errorf("%s: %d trials, %d different, of a budget of %d", preset.Name, len(s.Trials), len(distinct), budget)
			}
			if s.Best() != s.Trials[0] || s.Best().Settings != nil {
				t.Errorf("%s: a tie went to %v, not the defaults", preset.Name, s.Best().Settings)
			}
		}
	}
}

// The space of a scheme with DCQCN has some, where ecn.kmin is above ecn.kmax.
func TestTheDefaultSpacesOfTheNewerControllersHaveNoRefusedPoint(t *testing.T) {
	for _, preset := range switchd.Presets() {
		if !slices.Contains(strings.Fields("uet uet-rccc uet-both mrc hpcc timely dctcp"), preset.Name) {
			continue
		}
		space, err := DefaultSpace(&preset.Settings, usualScale)
		if err != nil {
			t.Fatal(err)
		}
		// The corners where each setting in turn is at one end, and all others at the other.
		for corner := range 2 * len(space) {
			var set []string
			for i, p := range space {
				value := p.Values[0]
				if (i == corner/2) == (corner%2 == 0) {
					value = p.Values[len(p.Values)-1]
				}
				set = append(set, p.Key+"="+value)
			}
			l, err := lab.Load("incast", lab.Overrides{Schemes: []string{preset.Name}, Set: set})
			if err != nil || strings.Contains(strings.Join(l.Warnings, " "), "no effect") {
				t.Errorf("%s with %v is refused, or a setting has no effect: %v", preset.Name, set, err)
			}
		}
	}
}

func TestForbiddenSettingsCostNoBudgetAndLostTrialsNeverWin(t *testing.T) {
	space := spaceOf(parameter(t, "nic.queue_pairs", "2", "4", "8", "16"))
	allowed := func(settings []string) bool { return settings[0] != "nic.queue_pairs=4" }
	s := finish(NewSearch(space, Goal{Trials: 4, Seeds: []uint64{1}}, allowed), func(*Trial) float64 { return math.NaN() })
	forbidden := func(trial *Trial) bool { return !allowed(trial.Settings) }
	if len(s.Trials) != 4 || s.Best() != nil || slices.ContainsFunc(s.Trials[1:], forbidden) {
		t.Errorf("%d trials, best %v", len(s.Trials), s.Best())
	}
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ key, entry, want string }{
		{"nic.queue_pairs", "1..16", "1 2 3 4 6 8 11 16"},
		{"NIC.Window", "0 .. 80KB", "10KB 20KB 30KB 40KB 50KB 60KB 70KB 80KB"},
		{"ecn.pmax", "1%..16%", "2.8% 4% 5.7% 8%"},
		{"nic.ack_timeout", "Auto", "auto"},
		{"nic.ack_timeout", "0..8ms", "auto 1ms 2ms"},
		{"nic.ack_timeout", "auto..8ms", "no end of a range"},
		{"nic.window", "0.5bdp..2 BDP", "62KB 74KB"},
		{"hpcc.additive_increase", "0.01rate", "1Gbps"},
		{"hpcc.additive_increase", "100rate", "1.6Tbps"},
		{"balance.flowlet_gap", "3rtt", "30us"},
		{"gse.pktc_size", "4300..0.01bdp", "4.3KB"},
		{"nic.window", "2rtt", "a unit of times"},
		{"nic.window", "nanbdp", "out of range"},
		{"nic.window", "2bdp..1bdp", "does not rise"},
		{"load_balancing", "ECMP", "ecmp"},
		{"load_balancing", "ecmq", "unknown mechanism"},
		{"load_balancing", "ecmp..spray", "only numbers"},
		{"nic.windwo", "1", "nic.window"},
		{"nic.queue_pairs", "1..999", "at most 256"},
		{"nic.queue_pairs", "8..2", "does not rise"},
		{"nic.queue_pairs", "2..", "not a whole number"},
	} {
		p, err := NewParameter(usualScale, c.key, c.entry)
		got := strings.Join(p.Values, " ")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: %s gives %q, want %q in it", c.key, c.entry, got, c.want)
		}
	}
}

func FuzzNewParameter(f *testing.F) {
	f.Add("nic.window", "16KB..1MB")
	f.Add("dcqcn.cnp_gap", "0us..1ms")
	f.Add("gse.push", "4300..2bdp")
	f.Add("dcqcn.g", "0.000001..1")
	f.Fuzz(func(t *testing.T, key, entry string) {
		if p, err := NewParameter(usualScale, key, entry); err == nil {
			if again, err := NewParameter(usualScale, key, p.Values...); err != nil || !slices.Equal(again.Values, p.Values) {
				t.Errorf("%v reads back as %v, %v", p.Values, again.Values, err)
			}
		}
	})
}

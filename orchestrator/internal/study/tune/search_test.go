package tune

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
)

// searched tries each number of queue pairs, with figures by point for a trial's settings and a seed.
func searched(t *testing.T, goal Goal, figures func(settings string, seed uint64) []float64) (s *Search, runs int) {
	t.Helper()
	goal.Trials = 6
	s = NewSearch(spaceOf(parameter(t, "nic.queue_pairs", "2", "3", "4", "5", "6")), goal, anything)
	for range Rounds {
		trials, seeds := s.Next()
		for _, trial := range trials {
			for _, seed := range seeds {
				runs++
				for point, figure := range figures(strings.TrimPrefix(strings.Join(trial.Settings, ""), "nic.queue_pairs="), seed) {
					if math.IsNaN(figure) {
						trial.Lose("no figure")
					} else {
						trial.Record(point, figure)
					}
				}
			}
		}
	}
	return s, runs
}

func TestTheScoreOverPoints(t *testing.T) {
	for name, c := range map[string]struct {
		two, three []float64
		maximise   bool
		want       string
		score      float64
	}{
		"each point weighs alike":         {[]float64{1, 900}, []float64{4, 400}, false, "2", 30},
		"and so when maximising":          {[]float64{100, 10_000}, []float64{1, 90_000}, true, "2", 1000},
		"a zero brings the plain mean":    {[]float64{0, 900}, []float64{4, 400}, false, "3", 202},
		"and so does a negative figure":   {[]float64{-8, 2}, []float64{4, 400}, false, "2", -3},
		"to lose at one point is to lose": {[]float64{1, math.NaN()}, []float64{4, 400}, false, "3", 40},
	} {
		s, _ := searched(t, Goal{Seeds: []uint64{1}, Maximise: c.maximise}, func(settings string, _ uint64) []float64 {
			if figures, ok := map[string][]float64{"2": c.two, "3": c.three}[settings]; ok {
				return figures
			}
			return []float64{500, 500}
		})
		if best := s.Best(); !slices.Equal(best.Settings, []string{"nic.queue_pairs=" + c.want}) || s.Mean(best) != c.score {
			t.Errorf("%s: %v wins with %v, want %s with %v", name, best.Settings, s.Mean(best), c.want, c.score)
		}
	}
}

func TestTheLastRoundPassesOverATrialThatWasLucky(t *testing.T) {
	figures := func(settings string, seed uint64) []float64 {
		if seed == 1 {
			return []float64{map[string]float64{"": 20, "2": 5, "3": 6, "4": 7, "5": 8, "6": 9}[settings]}
		}
		return []float64{map[string]float64{"": 20, "2": 30, "3": math.NaN(), "4": 12, "5": 12, "6": 12}[settings]}
	}
	for want, finalSeeds := range map[string][]uint64{"nic.queue_pairs=2": nil, "nic.queue_pairs=4": {2, 3}} {
		s, runs := searched(t, Goal{Seeds: []uint64{1}, FinalSeeds: finalSeeds}, figures)
		if got := s.Chosen().Settings; got[0] != want || runs != s.MostRuns() || runs != 6+4*len(finalSeeds) {
			t.Errorf("with the further seeds %v, %d runs of at most %d choose %v, want %s", finalSeeds, runs, s.MostRuns(), got, want)
		}
	}
}

func TestTheDefaultSpaceFollowsTheLab(t *testing.T) {
	highest := func(key string, set ...string) float64 {
		l, err := lab.Load("incast", lab.Overrides{Schemes: []string{"hpcc"}, Set: set})
		if err != nil {
			t.Fatal(err)
		}
		space, err := DefaultSpace(&l.Schemes[0].Settings, ScaleOf(l))
		if err != nil {
			t.Fatal(err)
		}
		values := space[slices.Index(space.keys(), key)].Values
		value, err := parseValue(key, values[len(values)-1])
		if err != nil {
			t.Fatal(err)
		}
		return asFloat(value)
	}
	// The time to send a frame is a part of the round trip, and does not grow with it.
	for _, c := range []struct {
		key, change string
		least, most float64
	}{
		{"nic.window", "topology.link.rate=400Gbps", 3.3, 4},
		{"nic.window", "topology.link.delay=10us", 8, 10},
		{"hpcc.additive_increase", "topology.link.rate=400Gbps", 4, 4},
		{"hpcc.additive_increase", "topology.link.delay=10us", 1, 1},
	} {
		if growth := highest(c.key, c.change) / highest(c.key); growth < c.least || growth > c.most {
			t.Errorf("with %s the range of %s grows %v times, want %v to %v", c.change, c.key, growth, c.least, c.most)
		}
	}
}

func TestSettingsThatAreTakenKeepTheKeysThatWereFree(t *testing.T) {
	for table, want := range map[string]string{
		"scheme,search,settings,keys\nroce,2,,\nroce,1,nic.window=1MB,ecn.pmax nic.window": "ecn.pmax nic.window",
		// As the first release wrote it, which does not say.
		"point,scheme,settings\n0,roce,nic.window=1MB": "dcqcn.additive_increase dcqcn.increase_interval ecn.kmax ecn.kmin nic.window",
	} {
		dir := t.TempDir()
		for name, text := range map[string]string{ChosenFile: table, "c.yaml": "lab: incast\nschemes: [roce]\ntune: {from: .}"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		c, err := campaign.Load(filepath.Join(dir, "c.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		plan, err := Read(c)
		if err != nil {
			t.Fatal(err)
		}
		points, keys := plan.Start(dir, "virtual").Chosen()
		if strings.Join(keys["roce"], " ") != want || !plan.Tunes("nic.window") || len(points) != 1 || points[0][0].Value != "1MB" {
			t.Errorf("%q gives the settings %v and the keys %v, want %s", table, points, keys, want)
		}
	}
}

func TestSeedsAreReadAsASpreadsheetSavesThem(t *testing.T) {
	for _, cell := range []string{"1000001", "1000001.0", "1,000,001", "1.000.001", "1 000 001"} {
		if got := readSeeds(cell); !slices.Equal(got, []uint64{1_000_001}) {
			t.Errorf("%q gives %v", cell, got)
		}
	}
	if got := readSeeds("101 102"); !slices.Equal(got, []uint64{101, 102}) {
		t.Errorf("two seeds give %v", got)
	}
}

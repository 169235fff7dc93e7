package sizing_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/study"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sizing"
	"gselab/orchestrator/internal/tools/testkit"
)

// progress counts the runs, and interrupts the campaign after stopAt of them.
type progress struct {
	runs, stopAt int
	stop         context.CancelFunc
}

func (p *progress) Ran(int, int, campaign.Run, campaign.Result) {
	p.runs++
	if p.runs == p.stopAt {
		p.stop()
	}
}
func (*progress) Log(string) {}
func (*progress) Clear()     {}

func prepare(t *testing.T, text, dir string, fast bool, p *progress) (*study.Study, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "study.yaml")
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o666))
	c, err := campaign.Load(path)
	testkit.Must(t, err)
	c.Fast = fast
	return study.Prepare(c, study.Options{
		Dir: dir, Engine: engine.Choice{Name: engine.Virtual, Virtual: virtual.Engine{}},
		Workers: 1, Output: io.Discard, Messages: io.Discard, Progress: p,
	})
}

func run(t *testing.T, text, dir string, fast bool) (needs []sizing.Need, runs int) {
	t.Helper()
	var p progress
	s, err := prepare(t, text, dir, fast, &p)
	testkit.Must(t, err)
	testkit.Must(t, s.Run(t.Context()))
	needs, err = sizing.ReadNeeds(dir)
	testkit.Must(t, err)
	return needs, p.runs
}

func content(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	testkit.Must(t, err)
	return string(data)
}

func TestSprayingNeedsASpineForEachHostOfALeaf(t *testing.T) {
	needs, _ := run(t, `
lab:
  topology: {leaves: 8, spines: 8, hosts_per_leaf: 6}
  traffic: [{name: across, pattern: permutation, size: 1MB}]
schemes: [roce-spray]
seeds: 1
sweep: {topology.hosts_per_leaf: [3, 6]}
sizing: {key: topology.spines, values: 1..12}`, t.TempDir(), false)
	// Of eight leaves, some leaf sends all that its hosts have to the others.
	for i, hosts := range []float64{3, 6} {
		n := needs[i]
		if n.Least.Number != hosts || n.Bound != sizing.Found || n.FailsAt != fmt.Sprint(hosts-1) || n.SetsNeed != (hosts == 6) {
			t.Errorf("%v hosts: %+v", hosts, n)
		}
	}
}

// incast has four hosts send 500 KB each to a fifth on their switch, with nothing to slow them.
const incast = `
lab:
  topology: {leaves: 1, spines: 1, hosts_per_leaf: 5}
  traffic: [{name: burst, pattern: incast, from: h1-h4, to: h0, size: 500KB}]
  nic: {ack_timeout: 500us}
schemes:
  - {name: plain, base: roce-pfc, flow_control: none, switch: {alpha: 64, buffer: 16MB}}
  - roce-pfc
seeds: 1
`

func TestALosslessIncastNeedsRoomForAllButOneSender(t *testing.T) {
	needs, _ := run(t, incast+"sizing: {key: switch.buffer, values: 20KB..8MB, expect: [drops == 0]}", t.TempDir(), false)
	// The port sends one sender's worth meanwhile, which leaves 1.5 MB. The scheme's own buffer of 16 MB must not count.
	if n := needs[0]; n.Least.Number != 1.6e6 || n.FailsAt != "1.25MB" || !strings.Contains(n.Why, "drops == 0") {
		t.Errorf("without PFC: %+v", n)
	}
	// Six ports have about 37.7 KB of headroom each.
	if n := needs[1]; n.Least.Text != "250KB" || !strings.HasPrefix(n.Why, "refused: 200KB is too small") {
		t.Errorf("with PFC: %+v", n)
	}
}

func TestAValueOfTheFabricThatOneSchemeCannotHaveStopsNoOther(t *testing.T) {
	dir := t.TempDir()
	needs, _ := run(t, incast+`set: {switch.buffer: 1MB}
sizing: {key: topology.link.delay, values: [20us, 40us], expect: [plain.drops == 0]}`, dir, true)
	if n := needs[0]; n.Text() != "at most 20us" || n.Least.Number != 20_000 || !n.Approximate {
		t.Errorf("without PFC: %+v", n)
	}
	if n := needs[1]; n.Text() != "none" || n.Best != nil || n.FailsAt != "40us" || !strings.Contains(n.Why, "headroom") {
		t.Errorf("with PFC: %+v", n)
	}
	if values := content(t, dir, sizing.ValuesFile); !strings.Contains(values, ",why,approximate\n") {
		t.Errorf("the values are not marked:\n%s", values)
	}
}

func TestUnfinishedFlowsFailAValue(t *testing.T) {
	// 2 MB take 160 µs at 100 Gb/s.
	needs, _ := run(t, incast+"sizing: {key: stop, values: 100us..1ms}", t.TempDir(), false)
	if n := needs[1]; n.Least.Text != "200us" || !strings.Contains(n.Why, "unfinished") {
		t.Errorf("%+v", n)
	}
}

const tuned = incast + `
sweep: {traffic.burst.size: {"=small": 100KB, large: 200KB}}
tune: {minimise: burst.fct_p99_ns, trials: 3, seeds: 1, schemes: {plain: {nic.window: [32KB, 64KB]}, roce-pfc: {}}}
sizing: {key: switch.buffer, values: 100KB..2MB}`

func TestAnInterruptedSizingEndsInTheSameBytes(t *testing.T) {
	whole, resumed := t.TempDir(), t.TempDir()
	needs, runs := run(t, tuned, whole, false)
	if n := needs[0]; n.Figure != "burst.fct_p99_ns" || n.Label != "traffic.burst.size==small" {
		t.Errorf("%+v", n)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	first := progress{stopAt: runs - 3, stop: stop}
	s, err := prepare(t, tuned, resumed, false, &first)
	testkit.Must(t, err)
	if err := s.Run(ctx); err == nil {
		t.Fatal("the campaign was not interrupted")
	}
	if _, rest := run(t, tuned, resumed, false); first.runs+rest != runs {
		t.Errorf("%d runs and then %d, but %d at one go", first.runs, rest, runs)
	}
	for _, name := range []string{sizing.NeedsFile, sizing.ValuesFile, campaign.TablesFile} {
		if got, want := content(t, resumed, name), content(t, whole, name); got != want {
			t.Errorf("%s is\n%.2000s\nwant\n%.2000s", name, got, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	const buffer = "{key: switch.buffer, values: 1MB..2MB"
	for text, want := range map[string]string{
		"5":                                                            "must hold a key and its values",
		"{values: 1..2}":                                               "name the key",
		"{key: switch.bufer}":                                          `"buffer"`,
		"{key: switch.buffer.x}":                                       "no keys below",
		"{key: switch}":                                                "no amount",
		"{key: traffic}":                                               "no amount",
		"{key: schemes.plain.nic.window}":                              "every scheme is sized",
		"{key: switch.buffer}":                                         "at least two values",
		"{key: switch.buffer, values: 2MB..1MB}":                       "does not rise",
		"{key: switch.buffer, values: 1KB..1MB}":                       "at least 16KiB",
		"{key: pfc.headroom, values: [auto, 1MB]}":                     "no amount",
		"{key: nic.window, values: 0..1MB}":                            "cannot start from 0",
		"{key: traffic.bust.size, values: 1MB..2MB}":                   "refuses every value",
		buffer + ", seeds: 2}":                                         "has only 1 seed",
		buffer + ", seeds: -1}":                                        "at least 1",
		buffer + ", within: 200%}":                                     "at most 100%",
		buffer + ", expect: [drop == 0]}":                              `"drops"`,
		buffer + ", expect: [drops <= plain.drops]}":                   "sized by itself",
		buffer + "}\nsweep: {switch.buffer: [4MB]}":                    "either sweep it or size it",
		buffer + "}\nchaos: {}":                                        "chaos would draw",
		"{key: nic.window, values: 1MB..2MB}\ntune: {minimise: drops}": "the tuning changes nic.window",
	} {
		_, err := prepare(t, incast+"sizing: "+text, t.TempDir(), false, nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", text, err, want)
		}
	}
}

func TestADamagedFileIsRefused(t *testing.T) {
	dir := t.TempDir()
	run(t, incast+"sizing: {key: switch.buffer, values: [4MB, 8MB]}", dir, false)
	good := content(t, dir, sizing.NeedsFile)
	for from, to := range map[string]string{"at most": "none", "4000000": "much", "\n0,": "\nx,", "point,": ""} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, sizing.NeedsFile), []byte(strings.Replace(good, from, to, 1)), 0o666))
		if _, err := sizing.ReadNeeds(dir); err == nil {
			t.Errorf("%q in place of %q was read", to, from)
		}
	}
}

package sensitivity_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/study"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sensitivity"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

// onePacket crosses one switch and its ACK comes back, so its time has four link delays and two of the switch's latencies.
const onePacket = `lab:
  topology: {leaves: 1, spines: 0, hosts_per_leaf: 2}
  traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 4096}]
seeds: 2
`

// slowAndQuick differ by 2 us, whatever the links' delay.
const slowAndQuick = onePacket + "schemes: [{name: slow, base: roce, switch: {latency: 1us}}, roce]\n"

type counter struct{ runs atomic.Int64 }

func (c *counter) Ran(int, int, campaign.Run, campaign.Result) { c.runs.Add(1) }
func (*counter) Log(string)                                    {}
func (*counter) Clear()                                        {}

// outcome is what a campaign left.
type outcome struct {
	dir, printed string
	runs         int
	findings     []sensitivity.Finding
	// draws has the rows of draws.csv, by column.
	draws []map[string]string
}

func load(t *testing.T, text string) *campaign.Campaign {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.yaml")
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o644))
	c, err := campaign.Load(path)
	testkit.Must(t, err)
	return c
}

func start(t *testing.T, dir string, c *campaign.Campaign) (outcome, error) {
	t.Helper()
	var printed strings.Builder
	progress := &counter{}
	s, err := study.Prepare(c, study.Options{
		Dir: dir, Engine: engine.Choice{Name: engine.Virtual, Virtual: virtual.Engine{Threads: 1}},
		Output: &printed, Messages: io.Discard, Progress: progress,
	})
	if err == nil {
		err = s.Run(t.Context())
	}
	return outcome{dir: dir, printed: printed.String(), runs: int(progress.runs.Load())}, err
}

func runIn(t *testing.T, dir string, c *campaign.Campaign) outcome {
	t.Helper()
	o, err := start(t, dir, c)
	testkit.Must(t, err)
	o.findings, err = sensitivity.ReadFindings(dir)
	testkit.Must(t, err)
	rows, err := csv.NewReader(strings.NewReader(o.file(t, sensitivity.DrawsFile))).ReadAll()
	testkit.Must(t, err)
	for _, row := range rows[1:] {
		cells := map[string]string{}
		for i, column := range rows[0] {
			cells[column] = row[i]
		}
		o.draws = append(o.draws, cells)
	}
	return o
}

func run(t *testing.T, text string) outcome {
	t.Helper()
	return runIn(t, t.TempDir(), load(t, text))
}

func (o outcome) file(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(o.dir, name))
	testkit.Must(t, err)
	return string(data)
}

// of returns a scheme's rows at a point, from draw 0 on.
func (o outcome) of(point int, scheme string) []map[string]string {
	return slices.DeleteFunc(slices.Clone(o.draws), func(row map[string]string) bool {
		return row["scheme"] != scheme || row["point"] != strconv.Itoa(point)
	})
}

func (o outcome) shows(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.printed, text) {
			t.Errorf("%q is not in\n%s", text, o.printed)
		}
	}
}

func mean(t *testing.T, row map[string]string) float64 {
	t.Helper()
	figure, err := strconv.ParseFloat(row["mean"], 64)
	testkit.Must(t, err)
	return figure
}

func ns(t *testing.T, text string) float64 {
	t.Helper()
	time, err := units.ParseTime(text)
	testkit.Must(t, err)
	return float64(time) / float64(units.Nanosecond)
}

func wantTurn(t *testing.T, f sensitivity.Finding, key, side, to string, exact float64) {
	t.Helper()
	if f.Turn.Key != key || f.Turn.Side != side || f.Turn.To != to {
		t.Fatalf("%s: %+v, want %s %s to %s", f.Verdict, f.Turn, key, side, to)
	}
	at, holds := ns(t, f.Turn.At), ns(t, f.Turn.Holds)
	low, high := min(at, holds), max(at, holds)
	if exact < low || exact > high || high > 1.25*low || (at > holds) != (side == sensitivity.Above) {
		t.Errorf("%s turns between %s and %s, and by arithmetic at %.0f ns", f.Verdict, f.Turn.Holds, f.Turn.At, exact)
	}
	if f.Turn.Explains != len(f.Draws)-f.Held {
		t.Errorf("%s: the value explains %d draws of the %d that differ", f.Verdict, f.Turn.Explains, len(f.Draws)-f.Held)
	}
}

func TestSharesAndTurningValuesAreThoseOfArithmetic(t *testing.T) {
	o := run(t, slowAndQuick+`expect: [roce.job_time_ns > 2500]
sensitivity:
  seeds: 1
  vary: {topology.link.delay: 100ns..100us, switch.detection_delay: 1us..1ms, nic.ack_every: 1..8, switch.alpha: [1, 2]}`)
	onWire := mean(t, o.of(0, "roce")[0]) - 4*1000
	tieFrom, failsBelow := (2000/0.02-onWire)/4, (2500-onWire)/4
	ratio, expectation := o.findings[0], o.findings[1]
	higher, passed := 0, 0
	for i, row := range o.of(0, "roce")[1:] {
		delay := ns(t, row["topology.link.delay"])
		if want := 1 + 2000/(onWire+4*delay); math.Abs(ratio.Draws[i].Ratio-want) > 1e-6 {
			t.Errorf("with a delay of %v ns the ratio is %v, want %v", delay, ratio.Draws[i].Ratio, want)
		}
		if delay < tieFrom {
			higher++
		}
		if delay > failsBelow {
			passed++
		}
	}
	if ratio.Outcome != sensitivity.Higher || ratio.Held != higher || expectation.Outcome != "passed" || expectation.Held != passed {
		t.Errorf("want higher in %d draws and passed in %d:\n%s", higher, passed, o.printed)
	}
	wantTurn(t, ratio, "topology.link.delay", sensitivity.Above, sensitivity.Tie, tieFrom)
	wantTurn(t, expectation, "topology.link.delay", sensitivity.Below, "failed", failsBelow)
	o.shows(t, "0 of 2 verdicts held", "to tie when topology.link.delay is "+ratio.Turn.At+" or more")
	if draws := 2 * 20; o.runs > 4+2*draws {
		t.Errorf("%d runs, for %d in the draws", o.runs, draws)
	}
}

func TestAFactorIsReportedAsTheValueThatItGives(t *testing.T) {
	o := run(t, slowAndQuick+"sensitivity: {seeds: 1, draws: 8, vary: {topology.link.delay: 0.5x..100x}}")
	onWire := mean(t, o.of(0, "roce")[0]) - 4*1000
	f := o.findings[0]
	wantTurn(t, f, "topology.link.delay", sensitivity.Above, sensitivity.Tie, (2000/0.02-onWire)/4)
	if f.Turn.Factor != strings.TrimSuffix(f.Turn.At, "us")+"x" {
		t.Errorf("%s of 1us is given as %s", f.Turn.Factor, f.Turn.At)
	}
}

func TestACombinationIsNotBlamedOnOneValue(t *testing.T) {
	// Either adds at most 4 us to the 4.7 us.
	o := run(t, onePacket+`schemes: [roce]
expect: [roce.job_time_ns < 10000]
sensitivity: {seeds: 1, draws: 12, vary: {topology.link.delay: 1us..2us, switch.latency: 0ns..2us}}`)
	if f := o.findings[0]; f.Held == 12 || f.Turn.Key != "" || !strings.Contains(fmt.Sprint(f.Remarks), "a combination") {
		t.Errorf("%+v", f)
	}
}

func TestTheSearchKeepsWithinItsRuns(t *testing.T) {
	// The draws are two runs, and so the search may try both ends of one key.
	o := run(t, onePacket+`schemes: [roce]
expect: [roce.job_time_ns < 10000]
sensitivity: {seeds: 1, draws: 2, vary: {nic.latency: 100us..1ms, switch.latency: 100us..1ms, topology.link.delay: 10us..20us}}`)
	if compared := 2; o.runs != compared+4 || o.findings[0].Turn.Key == "" {
		t.Errorf("%d runs for %+v", o.runs, o.findings[0])
	}
}

func TestAValueReachesEachSchemeWhateverSetsIt(t *testing.T) {
	o := run(t, slowAndQuick+`tune: {minimise: job_time_ns, trials: 2, seeds: 1, schemes: {slow: {}, roce: {switch.latency: [10ns]}}}
sensitivity: {seeds: 1, draws: 4, vary: {switch.latency: 2us..8us}}`)
	base := mean(t, o.of(0, "roce")[0])
	for _, row := range slices.Concat(o.of(0, "slow")[1:], o.of(0, "roce")[1:]) {
		if want := base + 2*ns(t, row["switch.latency"]); math.Abs(mean(t, row)-want) > 0.01 {
			t.Errorf("%v, want %v", row, want)
		}
	}
	if f := o.findings[0]; f.Held != 0 || f.Turn.Side != sensitivity.At || f.Turn.At != "2us or 8us" {
		t.Errorf("every value of the range makes a tie: %+v", f)
	}
	o.shows(t, "warning: the draws replace what tuning chose")
}

func TestChoicesAreLeftOutOfTheAssumedValues(t *testing.T) {
	o := run(t, onePacket+`schemes: [{name: outer, base: gse, gse: {header: outer}}, roce]
cases: {plain: {}, set: {switch: {keepalive: 20us}}}
tune: {minimise: job_time_ns, trials: 2, seeds: 1, schemes: {outer: {}, roce: {nic.ack_every: [2]}}}
sensitivity: {seeds: 1, draws: 2}`)
	for _, c := range []struct {
		point       int
		scheme, key string
		varied      bool
	}{
		{0, "roce", "switch.keepalive", true}, {1, "roce", "switch.keepalive", false}, {1, "roce", "switch.latency", true},
		{0, "outer", "gse.parse_delay", true}, {0, "roce", "gse.parse_delay", false},
		{0, "outer", "gse.header", false}, {0, "outer", "nic.ack_every", false}, {0, "roce", "uet.ack_bytes", false},
	} {
		if settings := o.of(c.point, c.scheme)[1]["settings"]; strings.Contains(settings, c.key+"=") != c.varied {
			t.Errorf("%+v, but it has %s", c, settings)
		}
	}
	o.shows(t, "not varied: tuning chose it", "not varied: a scheme sets it", "not varied at 1 point: the sweep or a case sets it")
}

func TestAFactorOfAutoFollowsTheDrawnFabric(t *testing.T) {
	c := load(t, `lab:
  topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
  traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 4096}]
seeds: 1
schemes: [gse, roce]
sensitivity: {draws: 2, margin: 0%, vary: {gse.grant_timeout: [2x, 3x], topology.link.delay: [1us, 100us]}}`)
	for _, row := range runIn(t, t.TempDir(), c).of(0, "gse")[1:] {
		// It is the time of 1.25 MB, or four round trips of four links.
		auto := max(100_000, 16*ns(t, row["topology.link.delay"]))
		factor, _ := strconv.ParseFloat(strings.TrimSuffix(row["gse.grant_timeout"], "x"), 64)
		given := strings.TrimPrefix(strings.Fields(row["settings"])[0], "gse.grant_timeout=")
		if math.Abs(ns(t, given)/(factor*auto)-1) > 0.02 {
			t.Errorf("%v, want %v times %v ns", row, factor, auto)
		}
	}
}

func TestOnlyWhatChangesIsRun(t *testing.T) {
	o := run(t, onePacket+`schemes: [gse, roce, uet]
sensitivity: {margin: 100%, verdicts: [gse / roce], vary: {gse.header: [after-mac, outer]}}`)
	if compared := 3 * 2; o.runs != compared+2 || len(o.draws) != 2*21 {
		t.Errorf("%d runs and %d rows; only gse with the outer header is new", o.runs, len(o.draws))
	}
}

func TestFailedFlowsCountAgainstTheirScheme(t *testing.T) {
	// With a delay of 2us, slow needs 10.7 us and roce 8.7. With 3us, both need more than 10.
	o := run(t, slowAndQuick+"set: {stop: 10us}\nsensitivity: {draws: 6, margin: 100%, verdicts: [slow / roce, roce / slow], "+
		"vary: {topology.link.delay: [1us, 2us, 3us]}}")
	want := map[string][2]string{"1us": {"tie", "tie"}, "2us": {"higher", "lower"}, "3us": {"undecided", "undecided"}}
	for i, row := range o.of(0, "slow")[1:] {
		delay := row["topology.link.delay"]
		if got := [2]string{o.findings[0].Draws[i].Outcome, o.findings[1].Draws[i].Outcome}; got != want[delay] {
			t.Errorf("%v at %s", got, delay)
		}
		if (delay != "1us") != strings.Contains(row["missing"], "unfinished: 1") {
			t.Errorf("%v", row)
		}
	}
	o.shows(t, "2 of 6", "slow fails or has no figure in 4 draws", "roce fails or has no figure in 2 draws")
}

func TestMoreSeedsThatDisagreeAreMentioned(t *testing.T) {
	// Two flows share an uplink, or not, as the seed has them hashed.
	const text = `lab:
  topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
  traffic: [{name: a, pattern: flow, from: h0, to: h2, size: 100KB}, {name: b, pattern: flow, from: h1, to: h3, size: 100KB}]
schemes: [roce-spray, roce]
seeds: %s
sensitivity: {seeds: 1, draws: 2, margin: 10%%, vary: {switch.alpha: [1, 2]}}`
	tables, err := campaign.ReadTables(run(t, fmt.Sprintf(text, "6")).dir)
	testkit.Must(t, err)
	times := tables.Points[0].Schemes[1].Figures["job_time_ns"]
	seedOf := func(time float64) int {
		return 1 + slices.IndexFunc(times.Values, func(v *float64) bool { return *v == time })
	}
	o := run(t, fmt.Sprintf(text, fmt.Sprintf("[%d, %d]", seedOf(*times.Min), seedOf(*times.Max))))
	if f := o.findings[0]; f.Outcome == sensitivity.Lower || f.AllSeeds.Outcome != sensitivity.Lower {
		t.Errorf("%+v", f)
	}
	o.shows(t, "on all 2 seeds the outcome is lower")
}

func TestRefusedCombinationsAreDrawnAgain(t *testing.T) {
	o := run(t, slowAndQuick+"sensitivity: {seeds: 1, draws: 10, vary: {ecn.kmin: 100KB..1MB, ecn.kmax: 400KB..1MB}}")
	for _, row := range o.of(0, "roce")[1:] {
		kmin, _ := units.ParseBytes(row["ecn.kmin"])
		if kmax, _ := units.ParseBytes(row["ecn.kmax"]); kmin == 0 || kmin > kmax {
			t.Errorf("%v", row)
		}
	}
	o.shows(t, "The lab refused", "10 of 10")
}

func TestTheOrderOfKeysAndResumingChangeNoByte(t *testing.T) {
	const text = slowAndQuick + "sensitivity: {seeds: 1, draws: 8, vary: {%s, %s}}"
	const delay, acks = "topology.link.delay: 1us..100us", "nic.ack_every: 1..8"
	first := run(t, fmt.Sprintf(text, delay, acks))
	c := load(t, fmt.Sprintf(text, acks, delay))
	other := runIn(t, t.TempDir(), c)
	lost, err := filepath.Glob(filepath.Join(other.dir, "store", "*", "store", "0.*.json"))
	testkit.Must(t, err)
	for _, path := range lost {
		testkit.Must(t, os.Remove(path))
	}
	resumed := runIn(t, other.dir, c)
	if len(lost) < 4 || resumed.runs != len(lost) {
		t.Errorf("%d runs were lost, and %d made", len(lost), resumed.runs)
	}
	for _, name := range []string{sensitivity.FindingsFile, sensitivity.DrawsFile, campaign.TablesFile} {
		if got, want := resumed.file(t, name), first.file(t, name); got != want {
			t.Errorf("%s is\n%.2000s\nand was\n%.2000s", name, got, want)
		}
	}
}

func TestFilesKeepTextAsTextAndMarkApproximateRuns(t *testing.T) {
	c := load(t, slowAndQuick+"expect: ['+1 * roce.drops == 0']\nsensitivity: {seeds: 1, draws: 2}")
	c.Fast = true
	o := runIn(t, t.TempDir(), c)
	if f := o.findings[1]; f.Verdict != "+1 * roce.drops == 0" || !f.Approximate || o.draws[0]["approximate"] != "true" {
		t.Errorf("%+v", f)
	}
	table := o.file(t, sensitivity.FindingsFile)
	if !strings.Contains(table, ",'+1 * roce") {
		t.Errorf("a spreadsheet would find a formula in\n%s", table)
	}
	damaged := strings.Replace(table, "passed passed", "passed", 1)
	testkit.Must(t, os.WriteFile(filepath.Join(o.dir, sensitivity.FindingsFile), []byte(damaged), 0o644))
	if _, err := sensitivity.ReadFindings(o.dir); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("a damaged file gives %v", err)
	}
}

func TestBadInputIsRefusedBeforeAnyRun(t *testing.T) {
	for text, want := range map[string]string{
		"{draws: 1}":                           "draws",
		"{drows: 3}":                           "draws",
		"{seeds: 3}":                           "has only 2 seeds",
		"{seeds: -1}":                          "seeds",
		"{margin: 200%}":                       "margin",
		"[1]":                                  "sensitivity",
		"{verdicts: slow / roce}":              "must list pairs",
		"{verdicts: []}":                       "no verdict to test",
		"{verdicts: [slow]}":                   "with a slash",
		"{verdicts: [[slow, roce]]}":           "with a slash",
		"{verdicts: [slow / rocee]}":           "rocee",
		"{verdicts: [roce / roce]}":            "two different ones",
		"{verdicts: [slow/roce, slow / roce]}": "listed twice",
		"{vary: {}}":                           "leave it out",
		"{vary: [switch.latency]}":             "must hold keys",

		"{vary: {switch: {latency: 1us..2us}}}":            "with dots",
		"{vary: {switch.latncy: 1us..2us}}":                "latency",
		"{vary: {switch.latency.x: 1us..2us}}":             "no keys below it",
		"{vary: {switch: [1, 2]}}":                         "more than one value",
		"{vary: {pfc.priorities: [1, 2]}}":                 "more than one value",
		"{vary: {seed: 1..9}}":                             "cannot be varied",
		"{vary: {schemes.roce.nic.window: 1..9}}":          "cannot be varied",
		"{vary: {switch.latency: }}":                       "give one range",
		"{vary: {switch.latency: 1us}}":                    "give one range",
		"{vary: {switch.latency: [1us..2us, 3us]}}":        "give one range",
		"{vary: {switch.latency: [1us, 1us]}}":             "listed twice",
		"{vary: {switch.latency: 2us..1us}}":               "does not rise",
		"{vary: {switch.latency: 1us..2KB}}":               "in the key's unit",
		"{vary: {switch.latency: 1us..2x}}":                "in the key's unit",
		"{vary: {switch.alpha: 1..inf}}":                   "in the key's unit",
		"{vary: {switch.latency: [1us, 2x]}}":              "mixes factors",
		"{vary: {switch.keepalive: 0x..2x}}":               "a factor must be",
		"{vary: {switch.latency: 1us..1s}}":                "refuses switch.latency=1s",
		"{vary: {nic.window: 1x..2x}}":                     "that a factor could change",
		"{vary: {nic.classify: dscp..pcp}}":                "only numbers have ranges",
		"{vary: {nic.classify: [dscp, vlan]}}":             "refuses nic.classify=vlan",
		"{vary: {gse.header: [outer, in-mac]}}":            "none of the schemes",
		"{vary: {traffic.other.size: 1KB..2KB}}":           "refuses traffic.other.size",
		"{}\nchaos: {}":                                    "list the faults",
		"{vary: {nic.payload: [1KB, 2KB]}}\n" + payloadSet: "it is a choice",
	} {
		c := load(t, strings.Replace(slowAndQuick, "seeds: 2\n", "", strings.Count(text, "chaos"))+"sensitivity: "+text)
		o, err := start(t, t.TempDir(), c)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "c.yaml:") || o.runs > 0 {
			t.Errorf("%s gives %v after %d runs, want %q", text, err, o.runs, want)
		}
		t.Log(err)
	}
}

const payloadSet = "sweep: {nic.payload: [1024, 2048]}"

func TestAnEntryIsVariedOnlyWhereTheLabHasIt(t *testing.T) {
	const other = "{traffic: [{name: other, pattern: flow, from: h0, to: h1, size: 4096}]}"
	o := run(t, slowAndQuick+"cases: {other: "+other+", one: {}}\nsensitivity: {draws: 2, vary: {traffic.one.size: [8KB, 16KB]}}")
	absent, present := o.of(0, "roce"), o.of(1, "roce")
	if mean(t, absent[1]) != mean(t, absent[0]) || mean(t, present[1]) <= mean(t, present[0]) {
		t.Errorf("without the entry the draws are %v, and with it %v", absent, present)
	}
	o.shows(t, "not varied at 1 point: the lab there has no such entry")
	if without, with := o.findings[0].Remarks, o.findings[1].Remarks; len(without) != 1 || len(with) != 0 {
		t.Errorf("without the entry the remarks are %q, and with it %q", without, with)
	}
	o.shows(t, "nothing is varied at this point")

	const lossy = "cases: {lossy: {faults: [{at: 0us, kind: loss, link: h0-leaf0, rate: 1%}]}, sound: {}}\n"
	_, err := start(t, t.TempDir(), load(t, slowAndQuick+lossy+"sensitivity: {vary: {faults.0.rate: 1%..2%}}"))
	if err == nil || !strings.Contains(err.Error(), "either set it there or vary it") {
		t.Errorf("a rate that its only case sets gives %v", err)
	}
}

package difference_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/orchestrator/internal/view/difference"
)

const loneFlow = `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
schemes: [roce]
traffic:
  - {name: lone, pattern: flow, from: h0, to: h2, size: 409600}
expect:
  - roce.job_time_ns < 50us
`

const busyLab = `
topology: {leaves: 4, spines: 2, hosts_per_leaf: 2}
switch: {buffer: 1MiB}
schemes: [gse, roce]
traffic:
  - {name: burst, pattern: incast, from: h2-h6, to: h0, size: 400KB}
  - {name: victim, pattern: flow, from: h7, to: h1, size: 200KB, at: 20us}
  - {name: ring, pattern: allreduce, ranks: "h1,h3,h5", size: 300KB}
`

// run makes a result folder, whether or not its expectations hold.
func run(t *testing.T, name, lab string, flags ...string) difference.Side {
	t.Helper()
	file, dir := filepath.Join(t.TempDir(), "lab.yaml"), filepath.Join(t.TempDir(), "run")
	testkit.Must(t, os.WriteFile(file, []byte(lab), 0o600))
	var output strings.Builder
	app := cli.App{Stdout: &output, Stderr: &output}
	if status := app.Execute(t.Context(), append([]string{"run", file, "-o", dir, "--engine", "virtual"}, flags...)); status > 1 {
		t.Fatal(&output)
	}
	return difference.Side{Name: name, Dir: dir}
}

// compare also makes the page, which must cope with whatever the words do.
func compare(t *testing.T, before, after difference.Side) *difference.Comparison {
	t.Helper()
	c, err := difference.Compare(before, after)
	testkit.Must(t, err)
	var page strings.Builder
	testkit.Must(t, c.WriteHTML(&page))
	if !strings.Contains(page.String(), "</html>") || strings.Contains(page.String(), "ZgotmplZ") {
		t.Error("the page is broken")
	}
	return c
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	text := strings.ReplaceAll(fmt.Sprint(got), "\u00a0", " ")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %q", part, text)
		}
	}
}

// nanoseconds reads a time as it is written.
func nanoseconds(t *testing.T, text string) float64 {
	t.Helper()
	number, unit, _ := strings.Cut(strings.Replace(text, "−", "-", 1), "\u00a0")
	value, err := strconv.ParseFloat(number, 64)
	testkit.Must(t, err)
	return value * map[string]float64{"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}[unit]
}

func editSummary(t *testing.T, side difference.Side, scheme string, edit func(*results.Summary)) {
	t.Helper()
	path := filepath.Join(side.Dir, scheme, results.SummaryFile)
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	var summary results.Summary
	testkit.Must(t, json.Unmarshal(data, &summary))
	edit(&summary)
	data, err = json.Marshal(summary)
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(path, data, 0o600))
	testkit.Must(t, os.RemoveAll(filepath.Join(side.Dir, scheme, results.WhyJSONFile)))
}

func TestHalvingTheRateAddsTheWireTimeAgain(t *testing.T) {
	fast, slow := run(t, "fast", loneFlow), run(t, "slow", loneFlow, "--set", "topology.link.rate=50G")
	c := compare(t, fast, slow)
	// 100 packets, and 3 more times for the last to cross the other links. A frame has 82 bytes beside its payload, and so has the ACK.
	const wireNs = (103*(4096+82) + 4*86) * 8 / 100.0
	cause := c.Causes[0].Schemes[0]
	if got := nanoseconds(t, cause.Total); math.Abs(got-wireNs) > 20 {
		t.Errorf("the change is %v ns, want %v", got, wireNs)
	}
	if len(cause.Parts) != 1 || cause.Parts[0].Key != "ideal" {
		t.Errorf("the parts are %v, want only the ideal time", cause.Parts)
	}
	wantText(t, c.Answer, "lone on roce went from 42.4", "81% longer")
	wantText(t, c.Why, "It spent 34.4", "µs more sending.")
	wantText(t, c.Settings, "[{topology.link.rate 100Gbps 50Gbps}]")
	wantText(t, c.Groups[0].Rows[0].Figures[0], "81% worse")
	wantText(t, c.Expectations, "passed failed")

	back := compare(t, slow, fast)
	wantText(t, back.Answer, "45% less time")
	wantText(t, back.Why, "less sending")
	wantText(t, back.Groups[0].Rows[0].Figures[0], "45% better")
}

func TestTheStatesAddUpToTheChangeOfTime(t *testing.T) {
	before := run(t, "a", busyLab)
	after := run(t, "b", busyLab, "--set", "topology.uplink.rate=40G", "--set", "ecn.kmin=20KB", "--set", "ecn.kmax=80KB")
	stored := func(side difference.Side, scheme int, group string) float64 {
		folder, err := results.Read(side.Dir)
		testkit.Must(t, err)
		g := folder.Schemes[scheme].Summary.Groups[group]
		if len(g.Jobs) > 0 {
			return *g.JCTNs
		}
		return *g.FCTP99Ns
	}
	var checked []string
	for _, group := range compare(t, before, after).Causes {
		for _, cause := range group.Schemes {
			var sum, largest float64
			for _, part := range cause.Parts {
				sum += nanoseconds(t, part.Change)
				largest = max(largest, math.Abs(nanoseconds(t, part.Change)))
			}
			want := stored(after, cause.Scheme.Place, group.Name) - stored(before, cause.Scheme.Place, group.Name)
			if total := nanoseconds(t, cause.Total); math.Abs(sum-total) > 1e-6 || math.Abs(total-want) > largest/1000 {
				t.Errorf("%s on %s: %v add up to %v, are said to be %v, and the times differ by %v",
					group.Name, cause.Scheme.Name, cause.Parts, sum, total, want)
			}
			checked = append(checked, group.Name)
		}
	}
	if len(checked) < 4 || !slices.Contains(checked, "ring") {
		t.Errorf("only %q have causes", checked)
	}
}

func TestRunsOfAllKindsAreCompared(t *testing.T) {
	base := run(t, "base", loneFlow)
	for name, test := range map[string]struct {
		flags []string
		check func(*testing.T, difference.Side)
	}{
		"the same": {nil, func(t *testing.T, other difference.Side) {
			c := compare(t, base, other)
			wantText(t, c.Answer+c.SettingsNote, "Every flow ended just as it did before", "same settings")
			if c.Groups != nil || c.Fabrics != nil || c.Causes != nil || c.Chance != "" || len(c.Quiet) != 1 {
				t.Errorf("something is said to differ: %+v", c)
			}
		}},
		"an added scheme": {[]string{"--scheme", "gse,roce"}, func(t *testing.T, other difference.Side) {
			wantText(t, compare(t, base, other).Answer, "gse is new: lone took", "on roce")
			wantText(t, compare(t, other, base).Answer, "gse is gone")
		}},
		"another scheme": {[]string{"--scheme", "gse", "--set", "topology.link.delay=9us"}, func(t *testing.T, other difference.Side) {
			wantText(t, compare(t, base, other).Answer, "lone on gse, in place of roce, went from")
		}},
		"only the median": {nil, func(t *testing.T, other difference.Side) {
			editSummary(t, other, "roce", func(s *results.Summary) {
				*s.Groups["lone"].FCTP50Ns /= 2
				*s.Groups["lone"].JCTNs++
			})
			c := compare(t, base, other)
			wantText(t, c.Answer+c.Why, "No group's time", "But the median of lone on roce went from 42.4")
		}},
		"a renamed group": {[]string{"--set", "traffic.lone.name=only"}, func(t *testing.T, other difference.Side) {
			wantText(t, compare(t, base, other).QuietNames(), "lone → only")
		}},
		"another group": {[]string{"--set", "traffic=[{pattern: permutation, size: 9KB}]"}, func(t *testing.T, other difference.Side) {
			c := compare(t, base, other)
			wantText(t, c.Answer+c.Rest, "no scheme and group in common", "permutation is new", "lone is gone")
		}},
		"more to send": {[]string{"--set", "traffic.lone.size=1MB", "--seed", "2"}, func(t *testing.T, other difference.Side) {
			c := compare(t, base, other)
			wantText(t, c.Answer, "for 1 MB in 1 flow in place of 409.6 KB")
			wantText(t, c.Cautions, "seeds differ")
			if text := fmt.Sprint(c.Groups[0].Rows, c.Fabrics, c.Causes[0].Schemes); strings.Contains(text, difference.Worse) {
				t.Errorf("more work is called worse: %s", text)
			}
		}},
		"failed": {[]string{"--set", "faults=[{kind: link-down, link: h2-leaf1, at: 5us}]"}, func(t *testing.T, other difference.Side) {
			c := compare(t, base, other)
			wantText(t, c.Answer+c.Why, "to not completing at all", "h2-leaf1")
			wantText(t, *c.Groups[0].Rows[0].Flows, "all completed 1 failed", "worse")
		}},
		"under way": {[]string{"--set", "stop=10us"}, func(t *testing.T, other difference.Side) {
			wantText(t, *compare(t, base, other).Groups[0].Rows[0].Flows, "1 unfinished", "worse")
			editSummary(t, other, "roce", func(s *results.Summary) { s.Partial = true })
			c := compare(t, base, other)
			wantText(t, c.Answer, "too early")
			wantText(t, c.Remedies, "other was still under way")
			if row := c.Groups[0].Rows[0]; row.Flows.After != "1 under way" || row.Flows.Verdict != "" ||
				c.Expectations != nil || c.Cautions[0].IsFailure {
				t.Errorf("a flow under way is taken for a failure: %+v, %+v", row.Flows, c)
			}
		}},
		"saved before its end": {[]string{"--set", "stop=10us"}, func(t *testing.T, other difference.Side) {
			editSummary(t, other, "roce", func(s *results.Summary) { s.Partial, s.Valid = true, false })
			c := compare(t, other, other)
			if c.Quiet != nil || c.Groups[0].Rows[0].Flows.After != "1 under way" {
				t.Errorf("flows that had not ended are taken for unchanged or failed: %+v", c)
			}
		}},
		"invalid": {[]string{"--set", "topology.link.rate=50G"}, func(t *testing.T, other difference.Side) {
			editSummary(t, other, "roce", func(s *results.Summary) { s.Valid, s.InvalidReason = false, "a frame leaked" })
			c := compare(t, base, other)
			wantText(t, c.Answer, "invalid run cannot be judged")
			wantText(t, c.Cautions, "other is invalid on roce", "a frame leaked. true")
			if f := c.Groups[0].Rows[0].Figures[0]; f.Verdict != "" || f.Change != "+81%" {
				t.Errorf("the figure is %+v", f)
			}
		}},
		"unexplained, then without its lab": {[]string{"--set", "topology.link.rate=50G"}, func(t *testing.T, other difference.Side) {
			editSummary(t, other, "roce", func(*results.Summary) {})
			wantText(t, compare(t, base, other).Remedies, "gselab explain ", other.Dir)
			testkit.Must(t, os.Remove(filepath.Join(other.Dir, results.LabFile)))
			c := compare(t, base, other)
			wantText(t, c.Settings, "topology", "100 Gb/s", "50 Gb/s")
			wantText(t, c.SettingsNote+c.Remedies[0].Text, "other has no lab.yaml", "cannot be without")
		}},
	} {
		t.Run(name, func(t *testing.T) { test.check(t, run(t, "other", loneFlow, test.flags...)) })
	}
}

func TestAFolderOfTheReleasedVersionIsCompared(t *testing.T) {
	released := difference.Side{Name: "released", Dir: "../../tools/guards/released/testdata/recorded/run"}
	c := compare(t, released, released)
	wantText(t, c.Answer, "Every flow ended just as it did before")
	wantText(t, c.Remedies, "gselab explain")
	wantText(t, compare(t, released, run(t, "today", busyLab)).Settings, "{topology.leaves 2 4}", "{nic.ack_timeout 4ms auto}")
}

func TestAnInputFileThatChangedIsListed(t *testing.T) {
	var sides []difference.Side
	for _, largest := range []string{"2000", "90000"} {
		file := filepath.Join(t.TempDir(), "sizes.cdf")
		testkit.Must(t, os.WriteFile(file, []byte("1000 0\n"+largest+" 1\n"), 0o600))
		sides = append(sides, run(t, largest, loneFlow,
			"--set", "traffic.1={pattern: poisson, load: 10%, for: 20us, size_unit: 1B, sizes: '"+file+"'}"))
	}
	wantText(t, compare(t, sides[0], sides[1]).Settings, "[{input.sizes.cdf 14 bytes other content, 15 bytes}]")
}

package serve_test

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"gselab/dashboards"
	"gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
)

// liveOnly is the panel that shows Prometheus's own scraping.
const liveOnly = "Scrape duration"

func loneFlow(name, size string) string {
	return "name: " + strconv.Quote(name) + `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
schemes: [roce]
traffic:
  - {name: lone, pattern: flow, from: h0, to: h1, size: ` + size + "}\n"
}

// newerSchemes moves each counter of the newer transports and controllers: an incast over two tiers, a slow link, and losses.
const newerSchemes = `
name: newer
topology: {leaves: 2, spines: 3, hosts_per_leaf: 2}
schemes:
  - {name: uet, base: uet, uet: {target: 0.25, window: 4, queue: 0.5}}
  - {name: long-turns, base: uet-rccc, uet: {credit: 1MiB, window: 16, timeout: 20us}}
  - {name: hpcc, base: hpcc, hpcc: {hops: 2}}
  - {name: timely, base: roce-weighted, congestion_control: timely, timely: {t_low: 10us, t_high: 40us}, balance: {adaptive_step: 0ns}}
  - {name: dctcp, base: dctcp, flow_control: none, ecn: {kmin: 30KB, kmax: 30KB}}
traffic:
  - {name: burst, pattern: incast, from: h1-h3, to: h0, size: 2MB}
faults:
  - {at: 0us, kind: loss, link: leaf1-spine0, rate: 2%}
  - {at: 20us, kind: slow-link, link: leaf0-spine1, rate: 25%}
  - {at: 10us, for: 30us, kind: black-hole, link: leaf1-spine1}
  - {kind: drop-nth, link: h1-leaf0, frame: data, nth: 400}
`

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if t.Logf("%s: %.6g, against %.6g", what, got, want); want == 0 || !(math.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s is more than %g%% off", what, 100*tolerance)
	}
}

func TestBuiltInLabsInPrometheus(t *testing.T) {
	t.Parallel()
	needPrometheus(t)
	demo := run(t, "demo")
	newer := run(t, newerSchemes)
	v, runs := start(t, demo, run(t, "silent-failure"), newer)
	folder, err := results.Read(demo)
	testkit.Must(t, err)

	t.Run("every query shows something", func(t *testing.T) {
		for _, b := range boards(t) {
			for _, p := range b.Panels {
				for _, q := range p.Targets {
					shows := func(lab string) bool { return peak(v.ask(t, q, choice{lab: lab})) > 0 }
					if slices.ContainsFunc([]string{"demo", "silent-failure", "newer"}, shows) == (p.Title == liveOnly) {
						t.Errorf("%s, %s: %s", b.Title, p.Title, q.Expr)
					}
				}
			}
		}
	})
	t.Run("lines have no gaps under Prometheus 3", func(t *testing.T) {
		for _, title := range []string{"Deepest queue", "Packet memory", "Bytes in DGSQs", "Goodput", "Frames forwarded", "Slowdown"} {
			points := v.ask(t, panel(t, title), choice{lab: "demo", scheme: "gse", leftOpen: true})[0].Values
			if span := points[len(points)-1].Timestamp.Sub(points[0].Timestamp); len(points) != int(span.Seconds())+1 {
				t.Errorf("%s has %d points in %v", title, len(points), span)
			}
		}
	})
	t.Run("goodput adds up to the flows", func(t *testing.T) {
		for _, scheme := range folder.Schemes {
			var sent, area float64
			for _, flow := range scheme.Flows {
				sent += float64(flow.SizeBytes)
			}
			c := choice{lab: "demo", scheme: scheme.Summary.Scheme}
			within(t, c.scheme+"'s bytes delivered", peak(v.ask(t, panel(t, "Bytes delivered"), c)), sent, 0)
			clock := v.ask(t, panel(t, "Lab time"), c)[0].Values
			for _, point := range v.ask(t, panel(t, "Goodput"), c)[0].Values {
				if i := slices.IndexFunc(clock, func(p model.SamplePair) bool { return p.Timestamp == point.Timestamp }); i > 0 {
					area += float64(point.Value * (clock[i].Value - clock[i-1].Value) / 8)
				}
			}
			within(t, c.scheme+"'s area under the goodput", area, sent, 0.02)
		}
	})
	t.Run("trims add up to the summary's, and only schemes that trim have a line", func(t *testing.T) {
		folder, err := results.Read(newer)
		testkit.Must(t, err)
		s := folder.Schemes[0].Summary
		c := choice{lab: "newer", scheme: s.Scheme}
		var counted float64
		for _, bar := range v.ask(t, panel(t, "Switches that trimmed most"), c) {
			counted += float64(bar.Values[0].Value)
		}
		within(t, "the switches' trims", counted, float64(s.Trims), 0)
		if lines := v.ask(t, panel(t, "Trims"), choice{lab: "newer"}); len(lines) != 2 {
			t.Errorf("%d schemes have a line of trims, want uet and long-turns", len(lines))
		}
	})
	t.Run("peaks survive thinning", func(t *testing.T) {
		for _, scheme := range folder.Schemes {
			c := choice{lab: "demo", scheme: scheme.Summary.Scheme, leftOpen: true}
			within(t, c.scheme+"'s deepest queue", peak(v.ask(t, panel(t, "Deepest queue"), c)), float64(scheme.Summary.PeakQueueBytes), 0)
		}
	})
	t.Run("the axis is as printed, and a fault is marked on it", func(t *testing.T) {
		perSecond := runs[0].PerSecond().Seconds()
		within(t, "the stretch", peak(v.ask(t, panel(t, "Slowdown"), choice{lab: "demo"})), 1/perSecond, 0.01)
		marks := v.ask(t, boards(t)[0].Annotations.List[0], choice{lab: "demo"})
		if len(marks) != 1 || marks[0].Metric["kind"] != "link-down" || marks[0].Metric["target"] != "leaf1-spine1" {
			t.Fatalf("the marks are %v", marks)
		}
		points := marks[0].Values
		for labTime, point := range map[float64]model.SamplePair{200e-6: points[0], 500e-6: points[len(points)-1]} {
			if late := point.Timestamp.Time().Sub(v.from).Seconds() - labTime/perSecond; math.Abs(late) > 2.001 {
				t.Errorf("the mark of %g s is %g s off, more than a sample", labTime, late)
			}
		}
	})
}

func TestAFastRunIsApproximateInItsLabelAndItsOwnMetric(t *testing.T) {
	t.Parallel()
	needPrometheus(t)
	lab := loneFlow("lone", "1MB")
	v, _ := start(t, run(t, lab), run(t, lab, "--fast"))
	lines := v.ask(t, target{Expr: "gselab_run_approximate"}, choice{lab: "lone"})
	if len(lines) != 1 || lines[0].Metric["lab"] != "lone (approximate)" || peak(lines) != 1 {
		t.Errorf("got %v", lines)
	}
}

func TestAnyLabNameSelectsItsOwnRun(t *testing.T) {
	t.Parallel()
	needPrometheus(t)
	names := []string{"a.c", "abc", "abc", `"} or up{a="`, `it's C:\x (1|2)/$lab`, "`x`} or up{a=`", "=<b>网络</b>"}
	var dirs []string
	for i, name := range names {
		dirs = append(dirs, run(t, loneFlow(name, strconv.Itoa(i+1)+"MB")))
	}
	v, runs := start(t, dirs...)
	if runs[2].Lab != "abc (2)" {
		t.Errorf("the second abc is %q", runs[2].Lab)
	}
	for i, r := range runs {
		lines := v.ask(t, panel(t, "Bytes delivered"), choice{lab: r.Lab})
		if len(lines) != 1 || string(lines[0].Metric["lab"]) != r.Lab || peak(lines) != float64(i+1)*1e6 {
			t.Errorf("choosing %q shows %v", r.Lab, lines)
		}
	}

	last := runs[len(runs)-1]
	folder, err := results.Read(last.Dir)
	testkit.Must(t, err)
	flow := folder.Schemes[0].Flows[0]
	goodput := v.ask(t, panel(t, "Goodput"), choice{lab: last.Lab, node: "h1"})[0].Values
	within(t, "a lone flow's goodput", float64(goodput[len(goodput)/2].Value), 8e9*float64(flow.SizeBytes)/flow.FCTNs, 0.02)
	within(t, "a busy 100 Gb/s port", peak(v.ask(t, panel(t, "Busiest ports"), choice{lab: last.Lab, node: "h0"})), 100e9, 0.02)

	for variable, want := range map[int]int{1: len(names), 2: 1, 3: 5} {
		query := boards(t)[0].Templating.List[variable]
		selector := strings.TrimSuffix(strings.TrimPrefix(query.Query, "label_values("), ", "+query.Name+")")
		values, _, err := v.api.LabelValues(t.Context(), query.Name, []string{v.fill(t, selector, choice{lab: names[3]})}, v.from, v.to)
		if err != nil || len(values) != want {
			t.Errorf("the variable %s offers %v (%v), want %d values", query.Name, values, err, want)
		}
	}
}

func TestTheLiveOnlyPanelShowsAScrape(t *testing.T) {
	t.Parallel()
	needPrometheus(t)
	exporter, err := prometheus.NewExporter()
	testkit.Must(t, err)
	defer exporter.Close()
	exporter.Watch("lab", map[string]string{"h0": filepath.Join(t.TempDir(), "none")})
	from := time.Now().Truncate(time.Second)
	server, err := prometheus.Start(t.Context(), prometheus.Options{
		Target: exporter.Address(), WorkDir: t.TempDir(), DataDir: t.TempDir(), Docker: absentDocker(t), Image: dashboards.PrometheusImage,
	})
	testkit.Must(t, err)
	defer server.Close()
	testkit.Must(t, server.AwaitScrape(t.Context(), 0))
	v := newViewer(t, server.URL, from, time.Now().Add(time.Second).Truncate(time.Second))
	if peak(v.ask(t, panel(t, liveOnly), choice{lab: "lab"})) == 0 {
		t.Error("it shows nothing")
	}
}

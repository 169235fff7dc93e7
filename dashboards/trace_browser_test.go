package dashboards

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// traceEvent has the keys of Chrome's JSON trace format that Perfetto reads.
type traceEvent struct {
	Ph, Name string
	Pid, Tid int
	TS, Dur  *float64
	Args     map[string]any
}

// readTrace returns the slices and counter values of each track, and fails the test for what Perfetto would drop or misplace.
func readTrace(t *testing.T, file string) map[string][]string {
	t.Helper()
	var trace struct{ TraceEvents []traceEvent }
	if err := json.Unmarshal([]byte(file), &trace); err != nil {
		t.Fatal(err)
	}
	// Perfetto turns microseconds into nanoseconds by cutting off the fraction.
	cut := func(us *float64) int64 { return int64(*us * 1000) }
	names, busyTo, tracks := map[int]string{}, map[int]int64{}, map[string][]string{}
	for _, e := range trace.TraceEvents {
		switch {
		case e.Ph == "M" && (e.Name == "process_name" || e.Name == "thread_name"):
			id := max(e.Pid, e.Tid)
			if names[id] != "" || id == 0 {
				t.Errorf("%+v: its number is zero, or is already that of %q", e, names[id])
			}
			names[id] = fmt.Sprint(e.Args["name"])
		case e.Ph == "M":
		case e.Ph == "X" && e.TS != nil && e.Dur != nil && *e.Dur >= 0:
			if cut(e.TS) < busyTo[e.Tid] {
				t.Errorf("%s overlaps the slice before it on %s", e.Name, names[e.Tid])
			}
			busyTo[e.Tid] = cut(e.TS) + cut(e.Dur)
			track := names[e.Pid] + " / " + names[e.Tid]
			from, to := math.Round(*e.TS*10)/10, math.Round((*e.TS+*e.Dur)*10)/10
			tracks[track] = append(tracks[track], fmt.Sprintf("%s: %g to %g", e.Name, from, to))
		case e.Ph == "C" && e.TS != nil:
			for unit, value := range e.Args {
				track := names[e.Pid] + " / " + e.Name + " " + unit
				tracks[track] = append(tracks[track], fmt.Sprintf("%g from %g", value, *e.TS))
			}
		default:
			t.Errorf("%+v is no whole event", e)
		}
	}
	return tracks
}

func TestTraceInBrowser(t *testing.T) {
	report := whyReport()
	report.Faults = []Fault{{Label: "brief", At: 2e3, Until: new(6e3)}, {Label: "lasting", At: 5e3}}
	// 1.001 times 1,000 is just below 1,001.
	report.Why.Jobs[1].Ranks[1].Spans = []Span{{Flow: 1, Flows: 1, Start: 1, End: 1001}, {Flow: 2, Flows: 1, Start: 1001, End: 2000}}
	p := open(t, report)
	p.click(".toggle")
	_, file := p.download("json", func() { p.press("#jobs .trace", kb.Enter) })

	job := markup + ": job 2 of " + markup
	want := map[string][]string{
		"faults / faults":              {"brief: 2 to 6"},
		"faults / faults (2)":          {"lasting: 5 to 8"},
		markup + " / Throughput (b/s)": {"8e+10 from 0", "6e+10 from 2", "4e+10 from 4", "2e+10 from 6", "0 from 8"},
		markup + " / slowest of burst": {"flow 7: 1 to 5"},
		job + " / critical path":       {"flow 7: 0 to 4", "flow 9: 4 to 8"},
		job + " / h0":                  {"flow 7: 0 to 4"},
		job + " / h0 (2)":              {"flow 11 and 2 more: 2 to 6"},
		job + " / " + markup:           {"flow 1: 0 to 1", "flow 2: 1 to 2"},
	}
	if got := readTrace(t, file); !reflect.DeepEqual(got, want) {
		t.Errorf("the tracks are\n%q\nwant\n%q", got, want)
	}
}

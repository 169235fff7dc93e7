package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// writeFolder records three flows between two hosts on one link. All complete
// on gse; on roce the first is quicker, one fails and one does not finish.
func writeFolder(t *testing.T) string {
	t.Helper()
	const us = units.Microsecond
	plan := engine.Plan{
		Lab: "<b>lab</b>", Seed: 7, Groups: []string{"lone", "pair"},
		Nodes:  make([]node.Spec, 2),
		Links:  []engine.Link{{Name: "h0-h1", B: engine.End{Node: 1}}},
		Flows:  []traffic.Flow{{Dst: 1, Size: 1e6}, {ID: 1, Group: 1, Dst: 1, Size: 2e3}, {ID: 2, Group: 1, Src: 1, Size: 3e6}},
		Faults: []engine.Fault{{Kind: "link-down", Target: "h0-h1", At: 50 * us, Until: units.Never}},
	}
	for i := range plan.Nodes {
		plan.Nodes[i].Config = device.Config{Name: fmt.Sprint("h", i), Role: device.Host, Ports: []device.Port{{Peer: uint32(1 - i), Rate: 100e9, Delay: us}}}
	}
	outcomes := map[string][]traffic.Outcome{
		"gse":  {{End: 100 * us}, {Flow: 1, End: 20 * us}, {Flow: 2, End: 300 * us}},
		"roce": {{End: 90 * us}, {Flow: 1, End: 40 * us, Failure: "retries ran out"}},
	}

	dir := t.TempDir()
	run, fabric := results.Describe(&plan)
	run.Engine, run.Schemes = "virtual", []string{"gse", "roce"}
	run.Verdicts = []results.Verdict{{Expectation: "gse.drops < 0", Outcome: results.Failed, Detail: "0 is not below 0"}}
	for _, scheme := range run.Schemes {
		plan.Scheme = scheme
		record := results.Record{Plan: &plan, Endings: make([]results.Ending, 3), Ideal: []units.Time{80 * us, 10 * us, 250 * us}}
		record.IdealEnds = record.Ideal
		for _, outcome := range outcomes[scheme] {
			record.Note(outcome, true)
		}
		for range plan.Nodes {
			record.Counters = append(record.Counters, device.Counters{Ports: []device.PortCounters{{ECNMarks: 600}}})
		}
		if err := os.Mkdir(filepath.Join(dir, scheme), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := record.Write(filepath.Join(dir, scheme), record.Summarize()); err != nil {
			t.Fatal(err)
		}
	}
	if err := results.WriteRun(dir, &run, &fabric); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestWriteSaysWhatTheFolderHolds(t *testing.T) {
	dir := writeFolder(t)
	if err := Write(dir); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(dir, results.ReportFile))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"<h1>&lt;b&gt;lab&lt;/b&gt;</h1>", "2 hosts", "1 link of 100 Gb/s, delay 1 µs", "3 flows in 2 groups", "4.002 MB offered",
		"link-down h0-h1, from 50 µs on", "virtual, seed 7",
		"1 flow of 1 MB, h0 → h1", "roce was quicker: 10% less time", "<td>1.25×</td>",
		"2 flows of 2 KB to 3 MB", "Only gse completed every flow", "1 failed", "1 unfinished", "Why flows failed: retries ran out.",
		"<td>300 µs</td><td>incomplete</td>", "<td>1,200</td>", "gse.drops &lt; 0", "0 is not below 0",
	} {
		if !strings.Contains(plain(string(page)), want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}

func TestDamagedFolderKeepsItsReport(t *testing.T) {
	dir := writeFolder(t)
	if err := Write(dir); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(dir, "roce", results.FlowsFile)); err != nil {
		t.Fatal(err)
	}
	if err := Write(dir); err == nil || !strings.Contains(err.Error(), results.FlowsFile) {
		t.Errorf("error is %v, want one that names the missing file", err)
	}
	if info, err := os.Stat(filepath.Join(dir, results.ReportFile)); err != nil || info.Size() == 0 {
		t.Errorf("the earlier report is gone: %v", err)
	}
}

func TestPageSizeIsBounded(t *testing.T) {
	const hosts, flows, groups, samples = 10_000, 1_000_000, 50, 50_000
	folder := results.Folder{Fabric: results.Fabric{Nodes: make([]results.Node, hosts), Links: make([]results.Link, 3*hosts)}}
	folder.Run.Faults = make([]results.Fault, 100_000)
	for i := range groups {
		folder.Run.Groups = append(folder.Run.Groups, fmt.Sprint("group", i))
	}
	scheme := &results.Scheme{Digests: results.Digests{}}
	for i := range flows {
		scheme.Digests.Add(&results.Flow{Group: folder.Run.Groups[i%groups], Status: results.Completed, FCTNs: float64(i*1001) / 1000})
	}
	var values []int64
	for i := range samples {
		scheme.Series.EndNs = append(scheme.Series.EndNs, float64(i+1)*1000)
		values = append(values, int64(i)*7919%1_000_003)
	}
	s := &scheme.Series
	s.GoodputBytes, s.PeakQueueBytes, s.PeakBufferBytes = values, values, values
	s.PauseFrames, s.ECNMarks, s.Drops, s.RetransmittedPackets = values, values, values, values
	folder.Schemes = []*results.Scheme{scheme, scheme}

	var page strings.Builder
	if err := view(&folder).WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d bytes", page.Len())
	if page.Len() > 3e6 {
		t.Errorf("the page is %d bytes, want under 3 MB", page.Len())
	}
}

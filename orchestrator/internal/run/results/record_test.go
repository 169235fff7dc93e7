package results

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

const formula = `=HYPERLINK("x",1)`

// sampleRecord is h0 - leaf0 - leaf1 - h1 with four flows, of which two completed.
func sampleRecord() *Record {
	plan := &engine.Plan{Scheme: "gse", Groups: []string{formula}}
	r := &Record{Plan: plan}
	for id, name := range []string{"h0", "h1", "leaf0", "leaf1"} {
		plan.Nodes = append(plan.Nodes, node.Spec{Config: device.Config{Name: name, Role: device.Role(id / 2)}})
		r.Counters = append(r.Counters, device.Counters{PeakBufferBytes: units.Bytes(100 - id)})
	}
	attach := func(id, peer int) engine.End {
		n := &plan.Nodes[id]
		n.Ports = append(n.Ports, device.Port{Rate: units.Gbps, Peer: uint32(peer), PeerRole: plan.Nodes[peer].Role})
		r.Counters[id].Ports = append(r.Counters[id].Ports,
			device.PortCounters{TxPauseFrames: 1, PausedTime: 1500, PeakQueueBytes: units.Bytes(50 - id)})
		return engine.End{Node: id, Port: len(n.Ports) - 1}
	}
	for _, pair := range [][2]int{{0, 2}, {2, 3}, {1, 3}} {
		plan.Links = append(plan.Links, engine.Link{Name: "link", A: attach(pair[0], pair[1]), B: attach(pair[1], pair[0])})
	}
	r.Counters[2].Drops[device.DropLinkDown] = 7
	r.Endings = []Ending{
		{Start: 1, End: units.MaxTime, Ended: true},
		{End: 2001, Ended: true},
		{},
		{Start: 9000},
	}
	for id := range r.Endings {
		plan.Flows = append(plan.Flows, traffic.Flow{ID: id, Dst: 1, Size: 10})
		r.Ideal, r.IdealEnds = append(r.Ideal, 1000), append(r.IdealEnds, r.Endings[id].Start+1000)
	}
	r.Note(traffic.Outcome{Flow: 2, End: 5, Failure: "-no route"}, true)
	plan.Flows[2].Job, plan.Flows[2].Iteration = 1, 2
	return r
}

func writeSample(t testing.TB) (dir string, r *Record) {
	dir, r = t.TempDir(), sampleRecord()
	run, fabric := Describe(r.Plan)
	run.Schemes = []string{"gse"}
	testkit.Must(t, WriteRun(dir, &run, &fabric))
	testkit.Must(t, os.Mkdir(filepath.Join(dir, "gse"), 0o777))
	testkit.Must(t, r.Write(filepath.Join(dir, "gse"), r.Summarize()))
	return dir, r
}

func TestStatisticsDoNotHideFlowsThatDidNotComplete(t *testing.T) {
	s := sampleRecord().Summarize()
	g := s.Groups[formula]
	if s.FlowsCompleted != 2 || s.FlowsFailed != 1 || s.FlowsUnfinished != 1 || s.IdealJobTimeNs != 10 {
		t.Errorf("summary %+v", s)
	}
	if s.JobTimeNs != nil || g.JobTimeNs != nil || g.FCTP99Ns != nil || g.FCTMaxNs != nil || g.SlowdownP99 != nil {
		t.Errorf("figures that an unfinished flow decides are not null: %+v", g)
	}
	// The median is the second of four flows, not the first of the two survivors.
	if g.FCTP50Ns == nil || *g.FCTP50Ns != 239_999_999_999.999 {
		t.Errorf("median %v", g.FCTP50Ns)
	}
}

func TestCountersAddUpAndPeaksDoNot(t *testing.T) {
	s := sampleRecord().Summarize()
	if s.PauseFrames != 6 || s.FabricPauseFrames != 2 || s.PeakQueueBytes != 48 || s.PeakBufferBytes != 98 || s.DropsByReason["link_down"] != 7 {
		t.Errorf("summary %+v", s)
	}
	for key, want := range map[string]float64{"drops.link_down": 7, "port.paused_ns": 9, "port.peak_queue_bytes": 50, "nic.np_cnp_sent": 0} {
		if got, found := s.Counters[key]; !found || got != want {
			t.Errorf("%s is %v (found: %v), want %v", key, got, found, want)
		}
	}
}

func TestFilesKeepPicosecondsAndText(t *testing.T) {
	dir, r := writeSample(t)
	text, err := os.ReadFile(filepath.Join(dir, "gse", FlowsFile))
	testkit.Must(t, err)
	want := strings.ReplaceAll(`flow,group,src,dst,size_bytes,start_ns,fct_ns,ideal_ns,status,job,iteration
0,G,h0,h1,10,0.001,239999999999.999,1,completed,0,0
1,G,h0,h1,10,0,2.001,1,completed,0,0
2,G,h0,h1,10,0,,1,failed,1,2
3,G,h0,h1,10,9,,1,unfinished,0,0
`, "G", `"'=HYPERLINK(""x"",1)"`)
	if string(text) != want {
		t.Errorf("flows.csv is\n%s\nwant\n%s", text, want)
	}

	put(t, dir, "gse/"+FlowsFile, "\ufeff"+strings.ReplaceAll(want, "\n", "\r\n\r\n"))
	folder, err := Read(dir)
	testkit.Must(t, err)
	got := folder.Schemes[0]
	if !reflect.DeepEqual(&got.Summary, r.Summarize()) {
		t.Errorf("summary read back as %+v", got.Summary)
	}
	failed := Flow{ID: 2, Group: formula, Src: "h0", Dst: "h1", SizeBytes: 10, IdealNs: 1, Status: Failed, Failure: "-no route", Job: 1, Iteration: 2}
	if len(got.Flows) != 4 || got.Flows[2] != failed {
		t.Errorf("flows read back as %+v", got.Flows)
	}
}

func TestFlowsWithoutTheColumnsOfJobsAreRead(t *testing.T) {
	dir, _ := writeSample(t)
	for header, cell := range map[string]string{"": "", ",my note": ",slow"} {
		put(t, dir, "gse/"+FlowsFile, strings.Join(flowColumns[:neededFlowColumns], ",")+header+"\n7,g,h0,h1,1,0,2,1,completed"+cell+"\n")
		var got Flow
		testkit.Must(t, readFlows(filepath.Join(dir, "gse"), func(flow Flow) { got = flow }))
		if got != (Flow{ID: 7, Group: "g", Src: "h0", Dst: "h1", SizeBytes: 1, FCTNs: 2, IdealNs: 1, Status: Completed}) {
			t.Errorf("with %q: %+v", header, got)
		}
	}
}

func TestJobsNameTheirHosts(t *testing.T) {
	r := sampleRecord()
	r.Plan.Flows[2].Src, r.Plan.Flows[2].Dst = 1, 0
	jobs := r.Summarize().Groups[formula].Jobs
	if len(jobs) != 2 || strings.Join(jobs[0].Hosts, " ") != "h0 h1" || strings.Join(jobs[1].Hosts, " ") != "h1 h0" {
		t.Errorf("jobs %+v", jobs)
	}
}

func TestDamagedFoldersAreRefusedByName(t *testing.T) {
	for name, text := range map[string]string{
		RunFile:             `{"format": 2}`,
		FabricFile:          `{"format": 1, "links": [{"a": 5}]}`,
		"gse/" + SeriesFile: `{"format": 1, "end_ns": [1]}`,
		"gse/" + FlowsFile:  strings.Join(flowColumns, ",") + "\n0,g,h0,h1,1,0,NaN,1,completed,0,0\n",
	} {
		dir, _ := writeSample(t)
		put(t, dir, name, text)
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func FuzzReadFlows(f *testing.F) {
	dir, _ := writeSample(f)
	dir = filepath.Join(dir, "gse")
	text, err := os.ReadFile(filepath.Join(dir, FlowsFile))
	testkit.Must(f, err)
	f.Add(string(text))
	f.Fuzz(func(t *testing.T, text string) {
		put(t, dir, FlowsFile, text)
		var flows []Flow
		err := readFlows(dir, func(flow Flow) { flows = append(flows, flow) })
		for _, flow := range flows {
			if err == nil && (flow.Status == "" || flow.SizeBytes < 0 || !(flow.FCTNs >= 0)) {
				t.Errorf("accepted %+v", flow)
			}
		}
	})
}

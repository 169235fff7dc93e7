package flowfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gselab/switchd/units"
	"gselab/traffic/internal/sizes"
)

var fourHosts = Options{Hosts: 4, Priority: 3}

func mustParse(t *testing.T, text string, options Options) *File {
	t.Helper()
	file, err := Parse([]byte(text), options)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return file
}

func describe(flows []Flow) string {
	var parts []string
	for _, f := range flows {
		parts = append(parts, fmt.Sprintf("%d>%d %dB %dps p%d", f.Src, f.Dst, f.Size, f.Start, f.Priority))
	}
	return strings.Join(parts, ", ")
}

func utf16(text string) string {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

const (
	cleanTable = "src,dst,size_bytes,start_us\nh0,h1,2000,0\nh3,h1,1500000,1250.5\n"
	cleanFlows = "0>1 2000B 0ps p3, 3>1 1500000B 1250500000ps p3"
)

// alike has the same flows in many forms, each with the warning that it earns.
var alike = map[string]struct{ text, warning string }{
	"table":             {cleanTable, ""},
	"BOM and CRLF":      {"\ufeff" + strings.ReplaceAll(cleanTable, "\n", "\r\n"), ""},
	"UTF-16 with tabs":  {utf16(strings.ReplaceAll(cleanTable, ",", "\t")), ""},
	"aligned":           {"# from to bytes start_us\n 0  1     2000      0\n 3  1  1.5e6 1250.5\n", ""},
	"German":            {"sep=;\nSource;Destination;Size (Bytes);Start [\xb5s]\n0;1;2.000;0\n3;1;1.500.000;1.250,5\n;;;\n", ""},
	"thousands":         {"\"SRC\",\"DST\",\"SIZE\",\"START_US\"\nH0,H1,\"2,000\",0\nH3,H1,\"1,500,000\",\"1,250.50\"\n", ""},
	"other units":       {"Start time in milliseconds|To|From|flowSizeKB\n0|1|0|2\n1,2505|1|3|1 500\n", ""},
	"units in cells":    {"from,to,size,at\nh0,h1,2 KB,0\nh3,h1,1.5MB,1250.5 us\n", ""},
	"a row of units":    {"src,dst,size,start\n-,-,[KB],(ms)\n0,1,2,0\n3,1,1500,1.2505\n", ""},
	"titles":            {"Size of flows from racks to storage\n2025\n\n,,,\n" + cleanTable, ""},
	"empty columns":     {"\tsrc\t\tdst\tbytes\tstart_us\tpriority\n\t0\t\t1\t2000\t0\t\n\t3.0\t\t1.0\t1500000\t1250.5\t3.0\n", ""},
	"two pages":         {"src,dst,bytes,start_us\n0,1,2000,0\nsrc,dst,bytes,start_us\n3,1,1500000,1250.5", ""},
	"totals":            {cleanTable + "Total,,1502000,\n", "from line 4 on names no hosts"},
	"notes":             {"src,src port,dst,note,bytes,start_us\n0,7,1,\"a, #1\nb\",2000,0\n3,7,1,,1500000,1250.5\n", `not used: "src port", "note"`},
	"flows.csv":         {"flow,group,src,dst,size_bytes,start_ns,fct_ns,ideal_ns,status\n0,a,h0,h1,2000,0.000,9.125,8,completed\n1,a,h3,h1,1500000,1250500,,8,failed\n", `"fct_ns"`},
	"HPCC":              {"2\r\n0 1 3 100 2000 2\r\n3 1 3 100 1500000 2.0012505\r\n\r\nThe columns:\r\nsrc dst pg port size start\r\n", ""},
	"ConWeave":          {"# src dst pg size start\n2 \n0 1 3 2000 2.000000007\n3 1 3 1500000 2.001250507\n", ""},
	"ns3-rdma":          {"2\r\n0 1 3 2 2.0 9.5\r\n3 1 3 1500 2.0012505 9.5\r\n\r\nsrc dst pg packets\r\n", "a packet is taken to have 1000 bytes"},
	"more than counted": {"2\n0 1 3 100 2000 2\n3 1 3 100 1500000 2.0012505\n9 1 3 100 1 1\n", "declares 2 flows, so the 1 from line 4 on are left out"},
}

func TestTheSameFlowsInEveryForm(t *testing.T) {
	for name, form := range alike {
		t.Run(name, func(t *testing.T) {
			file := mustParse(t, form.text, fourHosts)
			if got := describe(file.Flows); got != cleanFlows {
				t.Errorf("read %s", got)
			}
			if got := strings.Join(file.Warnings, "\n"); !strings.Contains(got, form.warning) || form.warning == "" && got != "" {
				t.Errorf("warned %q, want %q", got, form.warning)
			}
		})
	}
}

func TestOptionsSayWhatTheFileDoesNot(t *testing.T) {
	const ps, us = units.Picosecond, units.Microsecond
	renumbered := Options{Hosts: 3, HostNumbers: []int{1, 2, 5}}
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{"Nodes 4\n0->1 start 12 size 5", Options{Hosts: 4, TimeUnit: ps}, "0>1 5B 12ps p0"},
		{"NODES 4\n0 -> 1 Size 5 START 1.5 # late", Options{Hosts: 4, TimeUnit: us}, "0>1 5B 1500000ps p0"},
		{"src,dst,size,start\n0,1,5,2", Options{Hosts: 4, TimeUnit: us}, "0>1 5B 2000000ps p0"},
		{"2\n0 1 4 5 2.5\n1 0 1 5 2", fourHosts, "0>1 5B 500000000000ps p4, 1>0 5B 0ps p1"},
		{"1\n0 1 9 5 2", Options{Hosts: 4, Priority: 2, Overrule: true}, "0>1 5B 0ps p2"},
		{"1\n5 1 3 5 2", renumbered, "2>0 5B 0ps p3"},
		{"src,dst,size\n5,h1,5", renumbered, "2>1 5B 0ps p0"},
		{"Nodes 3\n2->1 start 0 size 5", renumbered, "2>1 5B 0ps p0"},
	} {
		if got := describe(mustParse(t, c.text, c.options).Flows); got != c.want {
			t.Errorf("%q: read %s, want %s", c.text, got, c.want)
		}
	}
	for text, want := range map[string]string{
		"1\n0 1 3 5 2":                   "line 1: this is a file of ns-3, whose starts are seconds",
		"src,dst,size,start_ns\n1,2,5,1": "another unit than time_unit",
		"src,dst,size\n1,2,5":            "no column has the flows' starts",
		"src,dst,size,start\n3,2,5,1":    "line 2: node 3 is not a host of the topology file",
	} {
		renumbered.TimeUnit = us
		if _, err := Parse([]byte(text), renumbered); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const matrix = `Nodes 8
Connections 7
Triggers 3
Failures 1
0->1 id 1 start 0 size 10 send_done_trigger 70 recv_done_trigger 8
1->2 id 2 trigger 70 size 10 send_done_trigger 8 prio 5
1->3 id 3 trigger 70 size 10 recv_done_trigger 9
2->0 id 4 trigger 8 size 10 send_done_trigger 9
2->1 id 5 trigger 8 size 10
3->0 id 6 trigger 9 size 10
3->1 id 7 trigger 9 size 0
trigger id 70 oneshot
trigger id 8 multishot
trigger id 9 barrier count 2
failure switch_type AGG switch_id 3 link_id 1`

func TestTriggersBecomeFirings(t *testing.T) {
	file := mustParse(t, matrix, fourHosts)
	var got [][4]int
	for _, f := range file.Flows {
		got = append(got, [4]int{f.Trigger, f.Firing, f.OnSent, f.OnReceived})
	}
	if want := [][4]int{{0, 0, 1, 2}, {1, 1, 2, 0}, {1, 1, 0, 3}, {2, 1, 3, 0}, {2, 2, 0, 0}, {3, 2, 0, 0}, {3, 2, 0, 0}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !slices.Equal(file.Failures, []Failure{{15, 3, 1}}) || file.Flows[6].Size != sizes.Max {
		t.Errorf("read %+v", file)
	}
	for _, want := range []string{"line 1: the file is made for 8 hosts", "line 11: size 0 is endless", "line 6: prio is not used"} {
		if !strings.Contains(strings.Join(file.Warnings, "\n"), want) {
			t.Errorf("no %q in %q", want, file.Warnings)
		}
	}
}

func TestSixColumnsAreToldApart(t *testing.T) {
	for _, c := range []struct {
		flows string
		unit  units.Bytes
		want  string
	}{
		{"0 1 3 40 0 7\n2 1 3 9 3 7", 0, "0>1 40000B 0ps p3, 2>1 9000B 3000000000000ps p3"},
		{"0 1 3 70000 2 7\n2 1 3 9 2 7", 0, "0>1 70000000B 0ps p3, 2>1 9000B 0ps p3"},
		{"0 1 3 40 2.5 7\n2 1 3 9 2.0 0", 4096, "0>1 163840B 500000000000ps p3, 2>1 36864B 0ps p3"},
		{"0 1 3 100 1 2.0\n2 1 3 100 900.0 2.0", 0, "0>1 1B 0ps p3, 2>1 900B 0ps p3"},
		{"0 1 3 40 2 7\n2 1 3 9 3 7", 1, "0>1 2B 0ps p3, 2>1 3B 0ps p3"},
		{"0 1 3 40 2 7\n2 1 3 9 3 7", 500, "0>1 20000B 0ps p3, 2>1 4500B 1000000000000ps p3"},
		{"0 1 3 40 2\n2 1 3 9 2", 500, "0>1 20000B 0ps p3, 2>1 4500B 0ps p3"},
	} {
		if got := describe(mustParse(t, "2\n"+c.flows, Options{Hosts: 4, SizeUnit: c.unit}).Flows); got != c.want {
			t.Errorf("%q in units of %d: read %s, want %s", c.flows, c.unit, got, c.want)
		}
	}
	file := mustParse(t, "1\n0 1 3 40 2.5 7", Options{Hosts: 4, SizeUnit: 1024})
	if len(file.Warnings) != 1 || !strings.Contains(file.Warnings[0], "stop times are not used") || file.Flows[0].Port != 0 {
		t.Errorf("read %+v", file)
	}
}

func TestTheSizeUnitMustAgreeWithTheFile(t *testing.T) {
	options := Options{Hosts: 4, SizeUnit: 1000}
	for _, name := range []string{"size", "size_pkts", "size (KB)"} {
		if got := describe(mustParse(t, "src,dst,"+name+"\n0,1,7", options).Flows); got != "0>1 7000B 0ps p0" {
			t.Errorf("%s: read %s", name, got)
		}
	}
	for _, text := range []string{"src,dst,size_bytes\n0,1,7", "src,dst,bytes\n0,1,7", nodes + "0->1 start 0 size 7"} {
		if _, err := Parse([]byte(text), options); err == nil || !strings.Contains(err.Error(), "remove size_unit") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

const messages = `Nodes 4
Connections 8
0->1 id 7 start 0 size 10
0->1 id 8 msg 1 start 0 size 10 send_done_trigger 1
0->1 id 7 MSG start 0 size 10
0->1 id 9 start 0 size 10
0->1 id 8 msg 2 trigger 1 size 10
2->1 id 3 start 0 size 10 msg
2->1 msg id 3 start 0 size 10
0->1 id 7 msg start 0 size 10
trigger id 1 oneshot`

func TestMessagesWithOneIDShareAConnection(t *testing.T) {
	file := mustParse(t, messages, fourHosts)
	var got []uint8
	for _, f := range file.Flows {
		got = append(got, f.Connection)
	}
	if want := []uint8{1, 2, 1, 0, 2, 1, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("got connections %v, want %v", got, want)
	}
	if len(file.Warnings) != 1 || !strings.HasPrefix(file.Warnings[0], "line 4: a msg fires its send_done_trigger at its last ACK") {
		t.Errorf("warned %q", file.Warnings)
	}
	var many strings.Builder
	for i := range 2 * 256 {
		fmt.Fprintf(&many, "0->1 id %d msg start 0 size 1\n", 1+i/2)
	}
	if _, err := Parse([]byte(nodes+many.String()), fourHosts); err == nil || !strings.Contains(err.Error(), "line 513: more than 255") {
		t.Errorf("256 connections: %v", err)
	}
}

const (
	columns = "src,dst,size,start_us\n"
	nodes   = "Nodes 4\n"
)

var refused = map[string]string{
	"":                                   "no list of flows is recognised",
	"0,1,2000\n":                         "no list of flows is recognised",
	"5 1 4\n4\n0 4 100Gbps 1us 0\n":      "no list of flows is recognised",
	"PK\x03\x04\x14\x00\x00":             "save it as CSV",
	columns:                              "the file has no flows",
	"0,1,5,0\n" + columns + "0,1,5,0":    "line 1: this flow stands above the header",
	"src,dst,volume\n0,1,5":              "line 1: no column has the flows' sizes",
	"src,dst,size,bytes\n0,1,5,5":        "may both be the size",
	"src,dst,size (Mb)\n0,1,5":           `"Mb" is not a clear unit of size`,
	"src,dst,size_pkts\n0,1,5":           `"pkts" is not a clear unit of size`,
	"src,dst,size,start_ticks\n0,1,5,1":  `"ticks" is not a unit of time`,
	"src,dst,size,start\n0,1,5,1":        "line 2: the start 1 has no unit; add time_unit",
	"src;dst;size;start_us\n0;1;5;1,500": `line 2: the start "1,500" is ambiguous`,
	columns + "0,1,2.000,0":              `line 2: the size "2.000" is ambiguous`,
	columns + "0,1,5,1,5":                "line 2: the row has more cells",
	columns + "0,1,n/a,0":                `line 2: the size "n/a" is not a plain number`,
	columns + "0,1,5,":                   "line 2: the row has no start",
	columns + "0,1,5,0\n\n2":             "line 4: the row has no dst",
	columns + "#N/A,1,5,0\n0,1,5,0":      `line 2: "#N/A" is not a host`,
	columns + "a,b,5,0":                  `line 2: "a" is not a host`,
	columns + "0,1,5,0\noops\n0,1,5,0":   "line 3",
	columns + "0,4,5,0":                  "line 2: there is no host 4",
	columns + "1,h1,5,0":                 "line 2: the flow's source is its destination",
	columns + "0,1,0,0":                  "line 2: the size is 0 bytes",
	columns + "0,1,1.5,0":                "line 2: the size is 1.5 bytes",
	columns + "0,1,5,-1":                 "line 2: the start is at -1e-06 s",
	columns + "0,1,5,1e15":               "line 2: the start is at 1e+09 s",

	"3\n0 1 3 5 2\n":                "line 1: 3 flows are declared, and 1 follow",
	"2\n0 1 3 5 2\nsome words\n":    "line 3: \"some words\" stands where the count promises a flow",
	"2\n0 1 3 5 2\n0 1 3 100 5 2\n": "line 3",
	"1\n0 1 8 5 2\n":                `line 2: the priority is "8"`,
	"1\n0 1 3 5 2,5\n":              `line 2: the start is "2,5"`,
	"1\n0 1 3 5 NaN\n":              `line 2: the start is "NaN"`,

	"1\n0 1 3 40 2 7\n":                    `line 2: the flows may be HPCC's "src dst priority dport bytes start" or ns3-rdma's`,
	"1\n0 1 3 100 64.0 2.0\n":              "line 2: the flows may be HPCC's",
	"2\n0 1 3 100 900 2\n0 1 3 40 2.0 7\n": `line 3: this reads as ns3-rdma's "src dst priority packets start stop", and line 2 as HPCC's`,
	"1\n0 1 3 40 2,5 7\n":                  `line 2: the fifth number is "2,5"`,
	"1\n0 1 3 70000 900 2\n":               `line 2: the port is "70000"`,
	"2\n0 1 3 40 2.5 7\n0 1 3 0 2.5 7\n":   "line 3: the size is 0 bytes",

	nodes + "0->1 msg start 0 size 1":                                         "line 2: msg needs the id of its connection",
	nodes + "0->1 id 4 msg start 0 size 1\n0->2 id 4 msg start 0 size 1":      "line 3: line 2 has connection 4 from host 0 to host 1",
	nodes + "0->9 id 4 msg start 0 size 1":                                    "line 2: there is no host 9",
	nodes + "0->1 start 5 size 1":                                             "line 2: start 5 is picoseconds to Broadcom's",
	nodes + "Connections 2\n0->1 start 0 size 1":                              "line 2: 2 connections are declared, and the file has 1",
	nodes + "Tiers 2":                                                         "line 2: this is a topology",
	nodes + "0->1 size 1":                                                     "line 2: a flow has either a start or a trigger",
	nodes + "0->1 start 0":                                                    "line 2: size is missing",
	nodes + "0->1 start 0 size":                                               "line 2: size has no value",
	nodes + "0->1 start 0 size 1 rate 5":                                      `line 2: unknown key "rate"`,
	nodes + "0->1 id 1 start 0 size 1\n0->2 id 1 start 0 size 1":              "line 3: line 2 has id 1 too",
	nodes + "0->1 trigger 4 size 1":                                           "line 2: trigger 4 is not defined",
	nodes + "trigger id 1 barrier":                                            "line 2: a barrier, and no other trigger, has a count",
	nodes + "trigger id 1 oneshot\ntrigger id 1 multishot":                    "line 3: line 2 defines this trigger too",
	nodes + "0->1 trigger 1 size 1 send_done_trigger 1\ntrigger id 1 oneshot": "line 2: the flow would never start",
	nodes + "failure switch_type TOR switch_id 0 link_id 0":                   "line 2: htsim fails only links of switch_type AGG",
	strings.Replace(matrix, "count 2", "count 3", 1):                          "line 10: the flow would never start: it waits for firing 3",
}

func TestRefusalsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range refused {
		if _, err := Parse([]byte(text), fourHosts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", text, err, want)
		}
	}
	if _, err := Parse(make([]byte, MaxBytes+1), fourHosts); err == nil || !strings.Contains(err.Error(), "larger than 64 MiB") {
		t.Errorf("a large file: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(matrix), false)
	f.Add([]byte(messages), false)
	for _, form := range alike {
		f.Add([]byte(form.text), false)
	}
	for text := range refused {
		f.Add([]byte(text), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, withUnit bool) {
		options := fourHosts
		if withUnit {
			options.TimeUnit, options.SizeUnit = units.Second, units.Bytes(1+len(data)%2*999)
		}
		file, err := Parse(data, options)
		if err != nil {
			return
		}
		for _, f := range file.Flows {
			if f.Src == f.Dst || max(f.Src, f.Dst) > 3 || f.Size < 1 || f.Size > sizes.Max || f.Start < 0 || f.Start > units.MaxTime || f.Priority > 7 || (f.Trigger > 0) != (f.Firing > 0) {
				t.Fatalf("read %+v", f)
			}
		}
	})
}

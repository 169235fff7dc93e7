package tracefile

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

const testHosts = 8

// load returns a sealed program and its step on a network that takes no time.
func load(t testing.TB, name string, data []byte) (*program.Program, units.Time) {
	t.Helper()
	trace, err := Parse(name, data, Options{Hosts: testHosts})
	if err != nil {
		t.Fatal(err)
	}
	if err := trace.Seal(); err != nil {
		t.Fatal(err)
	}
	step, err := trace.Rehearse()
	if err != nil {
		t.Fatalf("a trace that was accepted does not run: %v", err)
	}
	return trace.Program, step
}

func wantRefusal(t *testing.T, data []byte, want string) {
	t.Helper()
	if _, err := Parse("t", data, Options{Hosts: testHosts}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80q: got %v, want %s", data, err, want)
	}
}

func wantWarning(t *testing.T, p *program.Program, want string) {
	t.Helper()
	if !slices.ContainsFunc(p.Warnings, func(w string) bool { return strings.Contains(w, want) }) {
		t.Errorf("got the warnings %q, want %s", p.Warnings, want)
	}
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func TestOtherFilesAreToldWhatTheyAre(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "no trace is recognised",
		"\x00\x00\x01\x02":                  "no trace is recognised",
		"src,dst,size\n0,1,100\n":           "use pattern: file",
		"20 8 2 2 48 A100\n16 17 18 19":     "name it in topology.file",
		`{"schema": "1.0.1"}`:               "Chakra's converter",
		strings.Repeat("x", 2*maxLine):      "longer than 64 KiB",
		string(gzipped([]byte("abc")))[:15]: "cannot be unpacked",
	} {
		wantRefusal(t, []byte(text), want)
	}
}

func TestWhatUnpacksToFarTooMuchIsRefused(t *testing.T) {
	mebibyte := gzipped(bytes.Repeat([]byte("\n"), 1<<20))
	wantRefusal(t, bytes.Repeat(mebibyte, 80), "over 200 times its size")
	// Each of these would pass alone.
	archive, _ := pack([]file{{"t.0.et.gz", mebibyte}, {"t.1.et.gz", bytes.Repeat(mebibyte, 64)}})
	wantRefusal(t, gzipped(archive), "over 200 times its size")
}

func TestGatherTakesTheFilesOfOneTrace(t *testing.T) {
	folder := fstest.MapFS{
		"a.0.et": {Data: []byte("zero")}, "a.1.et.gz": {Data: gzipped([]byte("one"))}, "a.b.2.et": {}, "b.0.et": {Data: []byte("alone")},
		"system.json": {Data: []byte(`{"policy": "LIFO"}`)},
	}
	if data, err := Gather(folder, "b.0.et"); string(data) != "alone" || KeptName("b.0.et", data) != "b.0.et" {
		t.Errorf("a single file gave %q, %v", data, err)
	}
	folder["groups.json"] = &fstest.MapFile{Data: []byte("\ufeff{\"1\": [0, 1]}\r\n")}
	data, _ := Gather(folder, "a.0.et")
	files, err := unpack(file{"", data})
	want := []file{{"a.0.et", []byte("zero")}, {"a.1.et.gz", []byte("one")}, {"groups.json", folder["groups.json"].Data}}
	if !slices.EqualFunc(files, want, func(a, b file) bool { return a.name == b.name && bytes.Equal(a.data, b.data) }) {
		t.Errorf("got %q, %v", files, err)
	}
	if other, _ := Gather(folder, "a.1.et.gz"); !bytes.Equal(data, other) || KeptName("a.1.et.gz", other) != "a.tar" {
		t.Error("another rank's file gave another archive or name")
	}
}

// checkAccepted is what the fuzzers ask of any file: if it is accepted, its program is sound and ends.
func checkAccepted(t *testing.T, data []byte) {
	trace, err := Parse("t", data, Options{Hosts: testHosts})
	if err != nil {
		return
	}
	if err := trace.Seal(); err != nil {
		t.Fatal(err)
	}
	if _, err := trace.Rehearse(); err != nil && !strings.Contains(err.Error(), "longest run") {
		t.Fatal(err)
	}
	checked := min(len(trace.Ranks), 64)
	unpaired := map[program.Meeting]bool{}
	for rank := range int32(checked) {
		for _, op := range trace.GraphOf(rank).Ops {
			if op.Duration < 0 || op.Size < 0 || op.Size > maxSize {
				t.Fatalf("rank %d has %+v", rank, op)
			}
			if op.Verb == program.Compute {
				continue
			}
			place := slices.Index(trace.Groups[trace.GroupOf(rank, &op)], rank)
			if place < 0 || op.Verb == program.Send && place != 0 || op.Verb == program.Receive && place != 1 {
				t.Fatalf("rank %d has place %d in the group of %+v", rank, place, op)
			}
			if m := trace.MeetingOf(rank, &op); op.Eager {
				unpaired[m] = !unpaired[m]
			}
		}
	}
	for m, alone := range unpaired {
		if alone && checked == len(trace.Ranks) {
			t.Fatalf("%+v has only one end", m)
		}
	}
}

func TestNamesKeepOnlyWhatIsPrintable(t *testing.T) {
	const name = "a\x1b[2J\u202ez"
	for _, data := range [][]byte{
		[]byte("num_ranks 1\nrank 0 {\n" + name + ": calc 5\n}"),
		[]byte("HYBRID_TRANSFORMER model_parallel_NPU_group: 1\n1\n" + name + " -1 5 NONE 0 0 NONE 0 0 NONE 0 0"),
		et(computing(1, 5, nested(2, []byte(name)))),
	} {
		if p, _ := load(t, "t", data); !strings.Contains(p.Graphs[0].Ops[0].Name, "a [2J z") {
			t.Errorf("%.20q: the name is %q", data, p.Graphs[0].Ops[0].Name)
		}
	}
}

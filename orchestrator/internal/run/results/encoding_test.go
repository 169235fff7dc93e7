package results

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"gselab/orchestrator/internal/tools/testkit"
)

func TestCellsAndStringsAreThoseOfTheStandardLibrary(t *testing.T) {
	awkward := rapid.StringOf(rapid.RuneFrom([]rune("a.,\"\\\r\n\t <é\u00a0\u2028\x7f")))
	rapid.Check(t, func(t *rapid.T) {
		text, value := awkward.Draw(t, "text"), rapid.Float64Min(0).Draw(t, "value")
		var want bytes.Buffer
		if err := csv.NewWriter(&want).WriteAll([][]string{{text, numberCell(value), ""}}); err != nil {
			t.Fatal(err)
		}
		if got := string(csvRow{}.cell(text).number(value)) + "\n"; got != want.String() {
			t.Errorf("the row is %q, want %q", got, &want)
		}
		want.Reset()
		if err := encode(&want, text, compact); err != nil || string(appendString(nil, text))+"\n" != want.String() {
			t.Errorf("the string is %s, want %s (%v)", appendString(nil, text), &want, err)
		}
	})
}

func TestSeriesAreWrittenAsTheStandardLibraryWould(t *testing.T) {
	r := Record{Series: Series{EndNs: []float64{0.5, 1e21}, Drops: []int64{3, 4}, Ports: PortSeries{
		LoadPercent: [][]int16{{0, 9}, {10, 100}}, PausedPercent: [][]int16{}, PeakQueueBytes: [][]int64{{}, {-1, 1 << 62}},
	}}}
	var got, want bytes.Buffer
	w := bufio.NewWriter(&got)
	testkit.Must(t, r.writeSeries(w))
	testkit.Must(t, w.Flush())
	testkit.Must(t, encode(&want, r.Series, compact))
	if got.String() != want.String() {
		t.Errorf("wrote\n%swant\n%s", &got, &want)
	}
}

func TestHistoryIsWrittenAsTheStandardLibraryWould(t *testing.T) {
	dir, _, _ := savedHistory(t)
	got, err := os.ReadFile(filepath.Join(dir, HistoryFile))
	testkit.Must(t, err)
	var file historyFile
	var want bytes.Buffer
	testkit.Must(t, json.Unmarshal(got, &file))
	testkit.Must(t, encode(&want, file, compact))
	if string(got) != want.String() {
		t.Errorf("wrote\n%swant\n%s", got, &want)
	}
}

func TestARecordDigestsItsFlowsAsItsFilesDo(t *testing.T) {
	dir, r := writeSample(t)
	folder, err := ReadDigests(dir)
	testkit.Must(t, err)
	read, held := folder.Schemes[0], r.Scheme(r.Summarize())
	if read.Flows != nil || len(read.Digests) == 0 || !reflect.DeepEqual(read.Digests, held.Digests) {
		t.Errorf("the files give %+v, and the record %+v", read, held)
	}
}

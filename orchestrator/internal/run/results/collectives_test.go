package results

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/units"
	"gselab/traffic"
)

func TestCollectivesPastTheMostHaveNoRowUnlessTheyAreOpen(t *testing.T) {
	dir, plan := t.TempDir(), sampleRecord().Plan
	plan.Groups[0] = "llm"
	w, err := NewCollectiveWriter(dir, plan)
	if err != nil {
		t.Fatal(err)
	}
	w.Write(&traffic.Exchange{Name: "last, kept", Order: MostCollectives, Start: 1, Ready: 1500, End: 20_000})
	w.Write(&traffic.Exchange{Name: "left out", Order: MostCollectives + 1})
	if err := w.Close([]*traffic.Exchange{{Name: "open", Ready: units.Never, End: units.Never}}); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(dir, CollectivesFile))
	_, rows, _ := strings.Cut(string(text), "\n")
	if want := "llm,0,0,,,\"last, kept\",h0,0,0,0.001,1.5,20\nllm,0,0,,,open,h0,0,0,0,,\n"; rows != want || err != nil {
		t.Errorf("got %q, %v, want %q", rows, err, want)
	}
}

func TestATimeIsWrittenAsItsFloatIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := units.Time(rapid.Int64Range(0, int64(units.MaxTime)).Draw(t, "time"))
		if got, want := string(csvRow{}.nanoseconds(at)), string(csvRow{}.number(at.Nanoseconds())); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

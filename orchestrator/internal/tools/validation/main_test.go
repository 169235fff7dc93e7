package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestDCQCNCostsAnIncastWhatItDoesInNS3(t *testing.T) {
	all, err := ourIncasts()
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range ns3Incasts {
		if got, want := all[i].ratio(), c.ns3.ratio(); math.Abs(got/want-1) > 0.12 || got < 1.07 {
			t.Errorf("%v: DCQCN takes %.3f times as long as PFC alone, and in ns-3 %.3f", c, got, want)
		}
	}
}

func TestPFCMakesAVictimAndDCQCNSparesItAsInNS3(t *testing.T) {
	v, err := ourVictim()
	if err != nil {
		t.Fatal(err)
	}
	if alone := v.alone.mean(); slices.Min(v.pfc) < 8*alone || slices.Max(v.dcqcn) > 2*alone {
		t.Errorf("%.0f us alone, %.0f with PFC, %.0f with DCQCN", alone, v.pfc, v.dcqcn)
	}
}

func TestThePageIsUpToDate(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/reference/validation.md")
	if err != nil {
		t.Fatal(err)
	}
	fresh, err := refresh(string(page))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(fresh) {
		if !strings.Contains(string(page), strings.TrimSpace(line)) {
			t.Errorf("now measured: %s", line)
		}
	}
	if fresh != strings.ReplaceAll(string(page), "\r\n", "\n") {
		t.Error("docs/reference/validation.md is out of date; run `make validation`, and check that its text still holds")
	}
}

func TestAPageWithNoPlaceForATableIsLeftAsItWas(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(path, []byte("# Mine\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := rewrite(path)
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "<!-- make validation: ") || string(after) != "# Mine\n" {
		t.Errorf("error %v, page %q", err, after)
	}
}

package approximate

import "testing"

func TestOnlyAllIsAHundredPercent(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.29: "29%", 0.499: "49%", 0.9949: "99.4%", 1 - 1e-13: "99.9%", 1: "100%"} {
		if got := Share(share); got != want {
			t.Errorf("%v is %s, want %s", share, got, want)
		}
	}
}

func TestATallyGivesTheRangeAndTheHindranceOfARunThatSkippedLittle(t *testing.T) {
	var tally Tally
	tally.Add(0.9, "a fault")
	tally.Add(0.1, "short flows")
	if got, want := tally.String(), "skipped 10% to 90% of the bytes, and under half in 1 of 2 runs: short flows"; got != want {
		t.Errorf("got %q", got)
	}
}

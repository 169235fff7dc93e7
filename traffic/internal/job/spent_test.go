package job

import (
	"testing"

	"gselab/switchd/units"
)

func TestWhatComputeHidesIsNotExposed(t *testing.T) {
	path := Spent{Compute: 100, Communication: byKind{0, 40, 0, 60}, overlapped: byKind{0, 0, 0, 20}}
	for ideal, want := range map[units.Time]byKind{90: {0, 40, 0, 60}, 110: {0, 40, 0, 50}, 140: {0, 30, 0, 30}, 250: {}} {
		if got := path.Exposed(ideal); got.Communication != want || got.Compute != min(200, max(100, ideal)) {
			t.Errorf("against %d: %+v", ideal, got)
		}
	}
}

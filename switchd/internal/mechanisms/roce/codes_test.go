package roce

import (
	"testing"

	"gselab/switchd/units"
)

func TestPSNsUnwrapAcrossTheir24Bits(t *testing.T) {
	for _, near := range []uint64{0, 5, psnMask, psnMask + 1, 3*psnMask + 7} {
		for _, by := range []int64{-maxUnacknowledged, -6, 0, 1, maxUnacknowledged} {
			want := int64(near) + by
			if got := unwrap(uint32(want)&psnMask, near); got != want {
				t.Errorf("near %d: got %d, want %d", near, got, want)
			}
		}
	}
}

func TestRNRWaitsAreInfiniBands(t *testing.T) {
	for code, microseconds := range map[uint8]units.Time{1: 10, 2: 20, 3: 30, 4: 40, 5: 60, 12: 640, 31: 491_520, 0: 655_360} {
		if wait := microseconds * units.Microsecond; rnrWait(code) != wait || rnrCode(wait) != code || rnrCode(wait-1) != code {
			t.Errorf("code %d waits %v, want %v", code, rnrWait(code), wait)
		}
	}
}

package fec_test

import (
	"math"
	"slices"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

func near(t *testing.T, what string, got int64, want, tolerance float64) {
	t.Helper()
	if math.Abs(float64(got)/want-1) > tolerance {
		t.Errorf("%s: %d, want %.0f", what, got, want)
	}
}

func TestSection3_6_EachCodeAddsItsLatency(t *testing.T) {
	for gbps, want := range map[units.Rate][4]units.Time{
		25:  {0, 132_400, 244_800, 264_800},
		100: {0, 55_600, 91_200, 111_200},
		400: {0, 42_800, 65_600, 85_600},
		800: {0, 42_800, 65_600, 85_600},
	} {
		for i, name := range []string{"none", "rs272", "rs528", "rs544"} {
			l := newLink(t, gbps*units.Gbps, device.FEC{Code: name})
			port := l.Ports[0].Port
			if got := l.latency(); got != want[i] || port.ShortestDelay() != port.Delay+got || port.LongestDelay() != port.Delay+got {
				t.Errorf("%s at %d Gb/s: %v, want %v; bounds %v and %v", name, gbps, got, want[i], port.ShortestDelay(), port.LongestDelay())
			}
		}
	}
}

func TestSection3_6_LossFollowsFromTheBitErrorRate(t *testing.T) {
	// A frame is lost with any codeword of any block that it touches.
	coded := func(cer, interleave, size, carries float64) float64 {
		return 1 - math.Pow(1-cer, interleave+size/carries)
	}
	for _, c := range []struct {
		code   string
		ber    float64
		gbps   units.Rate
		size   uint16
		frames int
		loss   float64
	}{
		{"none", 1e-6, 100, fullSize, 100_000, 1 - math.Pow(1-1e-6, 8*fullSize)},
		{"none", 1e-4, 100, 64, 100_000, 1 - math.Pow(1-1e-4, 8*64)},
		{"rs528", 5e-4, 100, fullSize, 100_000, coded(5.6e-3, 1, fullSize, 640)},
		{"rs528", 5e-4, 800, fullSize, 100_000, coded(5.6e-3, 4, fullSize, 640)},
		{"rs528", 1e-3, 100, 64, 200_000, coded(0.16, 1, 64, 640)},
		{"rs272", 1e-3, 400, 1000, 100_000, coded(6.4e-3, 2, 1000, 320)},
		{"rs544", 1e-3, 100, 64_000, 100_000, coded(1.5e-4, 1, 64_000, 640)},
	} {
		l := newLink(t, c.gbps*units.Gbps, device.FEC{Code: c.code, BER: c.ber})
		l.stream(c.frames, c.size)
		near(t, c.code+": frames lost", l.lost(), c.loss*float64(c.frames), 0.1)
		if out := len(l.delays) + chassis.AsDevice(l.Chassis).Held() + int(l.lost()); out != c.frames {
			t.Errorf("%s: %d frames of %d are accounted for", c.code, out, c.frames)
		}
	}
}

func TestSmallFramesShareTheirBlock(t *testing.T) {
	const frames = 200_000
	l := newLink(t, rate, device.FEC{Code: "rs528", BER: 1e-3})
	l.stream(frames, frame.MinSize)
	c, blocks := l.Counters.FEC, frames*84.0/640
	near(t, "blocks", c.Blocks, blocks, 0.001)
	near(t, "uncorrectable blocks", c.UncorrectableBlocks, 0.16*blocks, 0.08)
	near(t, "blocks with errors", c.CorrectedBlocks+c.UncorrectableBlocks, blocks*(1-math.Pow(1-1e-3, 5280)), 0.005)
}

func TestSection3_6_BypassSkipsTheDecoder(t *testing.T) {
	const frames, ber, check, decode = 50_000, 2e-5, 10_000, 111_200
	l := newLink(t, rate, device.FEC{Code: "rs544", BER: ber, Bypass: true})
	l.stream(frames, 640)
	near(t, "bypassed frames", l.Counters.FEC.BypassedFrames, frames*math.Pow(1-ber, 2*5440), 0.02)
	// The link checks that none overtakes, so those behind a corrected frame wait for it.
	waited := slices.ContainsFunc(l.delays, func(d units.Time) bool { return d > check && d < decode })
	if least, most := slices.Min(l.delays), slices.Max(l.delays); least != check || most != decode || !waited || l.lost() != 0 {
		t.Errorf("latency from %v to %v, waited %v, %d lost", least, most, waited, l.lost())
	}
}

func TestAPerfectLinkCanGetErrors(t *testing.T) {
	l := newLink(t, rate, device.FEC{})
	l.stream(100, fullSize)
	l.setBER(1e-3)
	l.stream(100, fullSize)
	l.setBER(0)
	l.stream(100, fullSize)
	if l.lost() != 100 {
		t.Errorf("%d lost, want the middle 100", l.lost())
	}
}

func TestNothingComesOutOfAPortFoundDown(t *testing.T) {
	l := newLink(t, rate, device.FEC{Code: "rs544"})
	l.stream(3, frame.MinSize)
	chassis.AsDevice(l.Chassis).Carrier(l.now, 0, false)
	if l.wait(units.Microsecond); len(l.delays) != 0 || l.Counters.Drops[device.DropLinkDown] != 3 {
		t.Errorf("%d frames came out; drops %v", len(l.delays), l.Counters.Drops)
	}
}

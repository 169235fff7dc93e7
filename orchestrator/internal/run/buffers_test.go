package run_test

import (
	"reflect"
	"testing"

	"gselab/switchd"
	"gselab/switchd/units"
)

const (
	twoLeaves   = "topology: {leaves: 2, spines: 2, hosts_per_leaf: 3, uplink: {rate: 50Gbps}"
	smallIncast = "traffic: [{name: all, pattern: incast, from: h1-h5, to: h0, size: 200KB}]\n"
)

func TestOwnBuffersEverywhereAreSwitchBuffer(t *testing.T) {
	const (
		shared = twoLeaves + "}\nswitch: {buffer: 600KB}\n" + smallIncast
		own    = twoLeaves + ", overrides: [{node: leaf0, buffer: 600KB}, {node: leaf1, buffer: 600KB}, {node: spine0, buffer: 600KB}, " +
			"{node: spine1, buffer: 600KB}]}\nswitch: {buffer: 1GB}\n" + smallIncast
	)
	for _, preset := range switchd.Presets() {
		scheme := "base: " + preset.Name
		if want, got := play(t, shared, scheme), play(t, own, scheme); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: with own buffers\n%+v\nand with switch.buffer\n%+v", preset.Name, got, want)
		}
	}
}

func TestADeepBufferHoldsWhatAShallowOneDrops(t *testing.T) {
	const rest = "}\nswitch: {buffer: 100KB}\ntraffic: [{name: all, pattern: incast, from: h1-h2, to: h0, size: 2MB}]\n"
	if s := play(t, twoLeaves+", overrides: [{node: leaf1, buffer: 8GB}]"+rest, "base: ecmp"); s.Drops == 0 {
		t.Error("another switch's buffer prevented the drops")
	}
	// Two senders at line rate leave one's bytes in the queue.
	s := play(t, twoLeaves+", overrides: [{node: leaf0, buffer: 8GB}]"+rest, "base: ecmp")
	if peak := units.Bytes(s.PeakBufferBytes); s.Drops > 0 || peak < 2*units.MB || peak > 2100*units.KB {
		t.Errorf("%d drops, and at most %v held", s.Drops, peak)
	}
}

func TestNeighboursGiveCreditByTheirOwnBuffers(t *testing.T) {
	const text = twoLeaves + ", overrides: [{node: leaf0, buffer: 400KB}, {node: spine1, buffer: 8GB}]}\n" + smallIncast
	for _, scheme := range []string{"base: infiniband", "base: fibre-channel", "base: asi"} {
		if s := play(t, text, scheme); s.Drops > 0 {
			t.Errorf("%s: %d drops", scheme, s.Drops)
		}
	}
}

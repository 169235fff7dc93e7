//go:build linux

package daemon

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"gselab/switchd/frame"
)

// The forwarding benchmark sends the same RoCE frames, both ways, through a
// daemon or a bare forwarder:
//
//	generator  eth1 ---- eth1  forwarder
//	           eth2 ---- eth2
//
// The forwarder is a process of its own, and only its CPU time is counted. It
// shares one core with the generator, so it finds a full batch whenever it
// runs, as when saturated; on another core it would outrun the generator.
//
// A veth charges the sender for the receiver's part of the kernel, which for a
// daemon's ring includes a copy. So the generator receives as the forwarder
// does, and each forwarder pays for one reception of its own kind.

// roleVariable makes the test binary a forwarder.
const roleVariable = "GSELAB_TEST_FORWARDER"

var builtSwitchd = flag.String("switchd", "", "the `program` to measure, in the place of the test binary's own daemon")

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "switchd":
		Main(nil)
	case "bare":
		bareMain()
	}
	m.Run()
}

func eachLoad(visit func(name string, l load)) {
	for _, scheme := range []string{"roce", "gse"} {
		for _, payload := range []int{frame.MaxPayload, 64} {
			visit(fmt.Sprintf("%s/payload=%d", scheme, payload), load{scheme, payload})
		}
	}
}

// BenchmarkForwarding alternates the forwarders, and reports their median CPU time per packet.
func BenchmarkForwarding(b *testing.B) {
	const bursts = 2000
	r := newRig(b)
	eachLoad(func(name string, l load) {
		b.Run(name, func(b *testing.B) {
			var bare, switchd []float64
			for b.Loop() {
				bare = append(bare, r.measure(b, startBare, l, bursts))
				switchd = append(switchd, r.measure(b, startSwitchd, l, bursts))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(bare), "bare-ns/packet")
			b.ReportMetric(median(switchd), "switchd-ns/packet")
			b.ReportMetric(median(switchd)/median(bare), "x")
		})
	})
}

// The generator fails unless every frame comes back, in order and with the same bytes.
func TestBothForwardersPassFramesUnchangedAtLineRate(t *testing.T) {
	r := newRig(t)
	eachLoad(func(name string, l load) {
		t.Run(name, func(t *testing.T) {
			r.measure(t, startBare, l, 10)
			r.measure(t, startSwitchd, l, 10)
		})
	})
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

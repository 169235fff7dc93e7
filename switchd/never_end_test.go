package switchd_test

import (
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// Each kind of frame is lost once, at its first and at its last appearance, under every scheme that sends it.
func TestFlowsThatNeverEnd(t *testing.T) {
	type hop = fabrictest.Hop
	isNAK := func(h hop) bool {
		return h.Kind == frame.RoCE && h.Opcode == frame.OpAck && h.Syndrome() == frame.SyndromeSequenceNAK
	}
	tried := map[string]int{}
	for name, matches := range map[string]func(hop) bool{
		"data into the fabric": func(h hop) bool { return h.IsData() && h.From == "leaf1" },
		"data to the host":     func(h hop) bool { return h.IsData() && h.To == "h0" },
		"ACK":                  func(h hop) bool { return h.Kind == frame.RoCE && h.Opcode == frame.OpAck && !isNAK(h) },
		"NAK":                  isNAK,
		"request":              func(h hop) bool { return h.Kind == frame.Request },
		"grant":                func(h hop) bool { return h.Kind == frame.Grant },
		"feedback":             func(h hop) bool { return h.Kind == frame.Feedback },
		"XON":                  func(h hop) bool { return h.Kind == frame.PFC && h.Arg == 0 },
	} {
		for _, preset := range switchd.Presets() {
			run := func(lose func(hop) bool) {
				s := preset.Settings
				s.Switch.Buffer = units.MiB
				f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 3), &s, 1)
				for src := 3; src < 6; src++ {
					f.Flow(src, 0, 300*units.KB)
				}
				causeOfNAK := fabrictest.LoseNth(5, func(h hop) bool { return name == "NAK" && h.IsData() && h.To == "h0" })
				f.Lose = func(h hop) bool { return causeOfNAK(h) || lose(h) }
				f.Finish(16 * units.Millisecond)
				f.RunUntil(f.Now + 5*units.Millisecond)
				if left := f.Sum(func(c *device.Counters) int64 { return int64(c.GSE.PendingBytes + c.BufferBytes) }); left != 0 {
					t.Errorf("%s, losing %s: %d bytes of credit or buffer leaked", preset.Name, name, left)
				}
			}
			count := 0
			run(func(h hop) bool {
				if matches(h) {
					count++
				}
				return false
			})
			if count > 0 {
				tried[name]++
				run(fabrictest.LoseNth(1, matches))
				run(fabrictest.LoseNth(count, matches))
			}
		}
		if tried[name] == 0 {
			t.Errorf("no scheme sent a %s", name)
		}
	}
}

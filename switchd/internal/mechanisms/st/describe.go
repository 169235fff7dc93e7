package st

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

var counters = device.NewCounterGroup[device.STCounters]("st")

func init() {
	mechanism.Register(mechanism.Description{
		Axis:      mechanism.CongestionControl,
		Name:      "rts-cts",
		Summary:   "Scheduled Transfer: no block is sent before the receiver has memory for it",
		Settings:  device.NewSection("st", device.STSettings{Block: 16 * units.KiB}),
		Counters:  counters,
		Frames:    []frame.Kind{frame.Schedule},
		Traits:    mechanism.NeedsRoCE | mechanism.WaitsForControl | mechanism.ClearToSend,
		Admission: newAdmission,
		Check:     check,
		Automatic: automatic,
		IdleWait:  func(f mechanism.Fabric, t mechanism.Transfer) (units.Time, string) { return f.RoundTrip(t), "a CTS" },
		Leak:      leak,
	})
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	switch {
	case s.ST.Block < s.NIC.Payload:
		p.Refuse("st.block", "%v does not hold one packet; use at least nic.payload, %v", s.ST.Block, s.NIC.Payload)
	case s.ST.Memory != 0 && s.ST.Memory < s.ST.Block:
		p.Refuse("st.memory", "%v does not hold one block; use at least st.block, %v, or auto", s.ST.Memory, s.ST.Block)
	}
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	if f.ST.Memory != 0 {
		return
	}
	for _, t := range f.Transfers {
		report("st.memory", memoryFor(f.Node(t.Dst), t.Src))
	}
}

func leak(c *device.Counters) string {
	if reserved := counters.Of(c).ReservedBytes; reserved != 0 {
		return fmt.Sprintf("keeps %d bytes reserved for scheduled transfers", reserved)
	}
	return ""
}

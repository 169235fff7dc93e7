package mechanism_test

import (
	"testing"

	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/mechanism/mechanismtest"
	"gselab/switchd/units"
)

// switch-cnp sends RoCE's own CNP from a switch, as the reference describes it.
func init() {
	mechanism.Register(mechanism.Description{
		Axis: mechanism.Marking, Name: "switch-cnp", Summary: "a congested switch sends the CNP itself", Traits: mechanism.NeedsRoCE,
		Stage: func(s *mechanism.Switch) mechanism.Stage {
			s.OnDepart(func(now units.Time, out *mechanism.Port, f *frame.Frame) {
				if !f.IsData() || out.Queued(f.Priority) < 100*units.KB {
					return
				}
				m := s.Originate(frame.RoCE)
				m.Src, m.Dst, m.QP, m.SrcPort = f.Dst, f.Src, f.QP^1, f.SrcPort
				m.Opcode, m.Priority, m.Flags = frame.OpCNP, frame.CNPPriority, s.Framing()
				s.Resize(m)
				s.Pass(now, s.RouteToHost(now, m, m.Dst), m)
			})
			return nil
		},
	})
}

func TestACNPFromASwitchSlowsTheBuiltInController(t *testing.T) {
	const senders = 4
	peakQueue := func(marking string) (units.Bytes, int64) {
		s := mechanismtest.Scheme(t, "roce", mechanism.Marking, marking)
		f := mechanismtest.NewFabric(t, s, mechanismtest.Shape{Leaves: 1, HostsPerLeaf: senders + 1})
		for src := 1; src <= senders; src++ {
			f.Send(src, 0, 2*units.MB, 0)
		}
		f.Finish(units.Second)
		return f.Counters("leaf0").PeakBufferBytes, f.Counters("h1").NIC.CNPsReceived
	}
	unchecked, _ := peakQueue("none")
	if peak, handled := peakQueue("switch-cnp"); handled == 0 || peak > unchecked/4 {
		t.Errorf("%d CNPs were handled, and the queue reached %v against %v without them", handled, peak, unchecked)
	}
	mechanismtest.Conform(t, mechanismtest.Scheme(t, "roce", mechanism.Marking, "switch-cnp"))
}

package datapath_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

const (
	headerPriority = 5
	senders        = 4
)

// trimmer trims to headerPriority, or always declines.
type trimmer bool

func (t trimmer) Trim(units.Time, *mechanism.Port, *frame.Frame) (uint8, bool) {
	return headerPriority, bool(t)
}

func init() {
	for name, t := range map[string]trimmer{"trim": true, "decline": false} {
		mechanism.Register(mechanism.Description{
			Axis: mechanism.Marking, Name: name, Summary: "a test of Overflow",
			Overflow: func(*mechanism.Chassis) mechanism.Overflow { return t },
		})
	}
}

type outcome struct {
	end            units.Time
	trimmed, drops int64
}

// incast overfills the last queue to h0 with messages of one size. It checks each trimmed packet, and loses
// it on the last link, as a RoCE NIC would take it for a short one. In the end all memory must be free.
func incast(t *testing.T, topology *fabrictest.Topology, s *device.Settings, size units.Bytes, payloadKept uint16) outcome {
	f := fabrictest.New(t, topology, s, 1)
	f.Lose = func(h fabrictest.Hop) bool {
		if h.Priority != headerPriority {
			return false
		}
		if !h.IsData() || h.IsProbe() || h.Payload != payloadKept || h.Size != frame.RoCESize(h.Opcode, int(payloadKept)) {
			t.Fatalf("%s sent the trimmed packet %+v", h.From, h.Frame)
		}
		return h.To == "h0"
	}
	for src := 1; src <= senders; src++ {
		for range 400 * units.KB / size {
			f.Flow(src, 0, size).Notify = payloadKept > 0
		}
	}
	end := f.Finish(units.Second)
	f.Settle(100 * units.Millisecond)
	return outcome{end, f.Lost, f.Drops()}
}

func lossy(marking string) *device.Settings {
	s := fabrictest.Scheme("ecmp")
	s.Marking, s.LossRecovery, s.Switch.Buffer = marking, "selective-repeat", 200*units.KB
	return s
}

func TestAFullQueueTrimsWhatItWouldDrop(t *testing.T) {
	for name, topology := range map[string]func() *fabrictest.Topology{
		"at the last hop": func() *fabrictest.Topology { return fabrictest.Star(senders + 1) },
		"at a spine":      func() *fabrictest.Topology { return fabrictest.LeafSpine(senders+1, 1, 1) },
	} {
		plain := incast(t, topology(), lossy("none"), 400*units.KB, 0)
		if plain.drops == 0 || plain.trimmed != 0 {
			t.Fatalf("%s, without an Overflow: %+v", name, plain)
		}
		if got := incast(t, topology(), lossy("decline"), 400*units.KB, 0); got != plain {
			t.Errorf("%s, an Overflow that declines gives %+v, and none %+v", name, got, plain)
		}
		if got := incast(t, topology(), lossy("trim"), 400*units.KB, 0); got.trimmed == 0 || got.drops != 0 {
			t.Errorf("%s, trimming gives %+v", name, got)
		}
	}
}

func TestATrimmedWriteWithImmediateDataIsNoProbe(t *testing.T) {
	if got := incast(t, fabrictest.Star(senders+1), lossy("trim"), 4*units.KB, 1); got.trimmed == 0 {
		t.Errorf("nothing was trimmed: %+v", got)
	}
}

func TestAPacketIsNotTrimmedIntoALosslessPriority(t *testing.T) {
	s := lossy("trim")
	s.FlowControl, s.PFC.Priorities, s.Switch.Buffer = "pfc", []int{headerPriority}, 600*units.KB
	if got := incast(t, fabrictest.Star(senders+1), s, 400*units.KB, 0); got.trimmed != 0 || got.drops == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestUnderGSEAPacketIsTrimmedOnceItsHeaderIsOff(t *testing.T) {
	s := lossy("trim")
	s.LoadBalancing, s.Switch.Buffer = "pktc", 600*units.KB
	if got := incast(t, fabrictest.LeafSpine(senders+1, senders, 1), s, 400*units.KB, 0); got.trimmed == 0 {
		t.Errorf("nothing was trimmed: %+v", got)
	}
}

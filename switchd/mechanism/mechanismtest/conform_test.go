package mechanismtest

import (
	"fmt"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

func TestEveryBuiltInMechanismConforms(t *testing.T) {
	tried := map[string]bool{}
	try := func(name string, s *device.Settings) {
		for _, axis := range mechanism.Axes() {
			tried[string(axis)+*axis.In(s)] = true
		}
		t.Run(name, func(t *testing.T) { Conform(t, s) })
	}
	for _, preset := range switchd.Presets() {
		try(preset.Name, &preset.Settings)
	}
	for _, axis := range mechanism.Axes() {
		for _, name := range switchd.Choices(string(axis)) {
			if !tried[string(axis)+name] && !strings.HasPrefix(name, faultyPrefix) {
				try(name, Scheme(t, "roce-spray", axis, name))
			}
		}
	}
}

const faultyPrefix = "faulty-"

var (
	hint        = frame.NewKind(frame.KindSpec{Number: 200, Name: "hint", Lane: frame.ControlLane})
	sharedCount int
	garbage     []byte
)

type stageFunc func(now units.Time, in *mechanism.Port, f *frame.Frame) bool

func (s stageFunc) Take(now units.Time, in *mechanism.Port, f *frame.Frame) bool {
	return s(now, in, f)
}

// onPacket makes a mechanism of what it does with each data packet in a switch.
func onPacket(do func(sw *mechanism.Switch, now units.Time, in *mechanism.Port, f *frame.Frame)) mechanism.Description {
	return mechanism.Description{Stage: func(sw *mechanism.Switch) mechanism.Stage {
		return stageFunc(func(now units.Time, in *mechanism.Port, f *frame.Frame) bool {
			if f.IsData() {
				do(sw, now, in, f)
			}
			return false
		})
	}}
}

type alternating struct{ turn int }

func (a *alternating) Pick(_ units.Time, _ *frame.Frame, _ uint16, live []uint16) uint16 {
	a.turn++
	return live[a.turn%len(live)]
}

// faulty has mechanisms that each break one rule.
var faulty = map[string]struct {
	rule, says string
	mechanism.Description
}{
	"refuses": {"settings", "nic.window: never", mechanism.Description{
		Check: func(_ mechanism.Scheme, p *mechanism.Problems) { p.Refuse("nic.window", "never") },
	}},
	"forgets-frames": {"books", "the books are out", onPacket(func(sw *mechanism.Switch, _ units.Time, _ *mechanism.Port, f *frame.Frame) {
		sw.Copy(f)
	})},
	"keeps-memory": {"books", "of its buffer", onPacket(func(sw *mechanism.Switch, _ units.Time, _ *mechanism.Port, _ *frame.Frame) {
		sw.Buffer.TakeShared(1)
	})},
	"keeps-credit": {"books", "h0 holds a token", mechanism.Description{Leak: func(*device.Counters) string { return "holds a token" }}},
	"shares-state": {"determinism", "two runs", onPacket(func(_ *mechanism.Switch, _ units.Time, _ *mechanism.Port, f *frame.Frame) {
		sharedCount++
		if sharedCount%97 == 0 {
			f.Flags |= frame.CE
		}
	})},
	"reads-scratch": {"codec", "as bytes", onPacket(func(_ *mechanism.Switch, _ units.Time, _ *mechanism.Port, f *frame.Frame) {
		if f.GSE.Seq == 7 {
			f.Flags |= frame.CE
		}
		f.GSE.Seq = 7
	})},
	"reorders": {"traits", "out of order", mechanism.Description{
		Balancer: func(*mechanism.Chassis, *mechanism.Routes) mechanism.Balancer { return new(alternating) },
	}},
	"drops": {"traits", "Lossless", onPacket(func(sw *mechanism.Switch, _ units.Time, in *mechanism.Port, f *frame.Frame) {
		sw.Drop(sw.Copy(f), in, device.DropBufferFull)
	})},
	"hides-frames": {"frames", "kind hint", onPacket(func(sw *mechanism.Switch, now units.Time, in *mechanism.Port, f *frame.Frame) {
		if in.PeerRole == device.Host {
			in.Send(now, sw.Control(hint, f.Src, nil))
		}
	})},
	"allocates": {"allocation", "allocations for", onPacket(func(*mechanism.Switch, units.Time, *mechanism.Port, *frame.Frame) {
		garbage = make([]byte, 64)
	})},
}

func init() {
	for name, f := range faulty {
		d := f.Description
		d.Axis, d.Name, d.Summary = mechanism.LoadBalancing, faultyPrefix+name, "breaks the rule "+f.rule
		mechanism.Register(d)
	}
}

type failure string

type catcher struct{}

func (catcher) Helper()                           {}
func (catcher) Fatalf(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }

func failureOf(r rule, s *device.Settings) (message failure) {
	defer func() {
		if caught := recover(); caught != nil {
			message = caught.(failure)
		}
	}()
	r.check(catcher{}, s)
	return ""
}

func firstBroken(s *device.Settings) (name string, message failure) {
	for _, r := range rules {
		if message := failureOf(r, s); message != "" {
			return r.name, message
		}
	}
	return "", ""
}

func TestEachRuleCatchesAMechanismThatBreaksIt(t *testing.T) {
	for name, f := range faulty {
		s := Scheme(t, "roce", mechanism.LoadBalancing, faultyPrefix+name)
		s.LossRecovery = "selective-repeat"
		if rule, message := firstBroken(s); rule != f.rule || !strings.Contains(string(message), f.says) {
			t.Errorf("%s breaks the rule %q: %s", name, rule, message)
		}
	}
	if len(garbage) == 0 {
		t.Error("the mechanism that allocates never ran")
	}
}

func TestAFabricRunsWhatItIsGiven(t *testing.T) {
	const size, start = 100 * 4096, 50 * units.Microsecond
	f := NewFabric(t, Scheme(t, "roce", mechanism.Marking, "none"), Shape{Leaves: 2, Spines: 2, HostsPerLeaf: 1})
	f.SetRate("h0", "leaf0", Rate/4)
	f.Cut("leaf0", "spine0", 0, units.Never)
	flow := f.Send(0, 1, size, start)
	through := map[string]int{}
	f.Watch(func(h Hop) bool {
		if h.Frame.IsData() && h.From == "leaf0" && h.At > start {
			through[h.To]++
		}
		return false
	})
	f.RunUntil(start)
	if flow.Time() != 0 {
		t.Errorf("the flow took %v before it began", flow.Time())
	}
	end, least := f.Finish(units.Millisecond), 4*fabrictest.LineTime(size)
	if flow.Time() != end-start || flow.Time() < least || flow.Time() > least+12*Delay {
		t.Errorf("the flow took %v and ended at %v; its slowest link needs %v", flow.Time(), end, least)
	}
	if through["spine1"] != 100 || len(through) != 1 || f.Counters("h1").NIC.GoodputBytes != size {
		t.Errorf("packets went through %v", through)
	}
}

func TestSettingsAndCountersOutsideEveryDescriptionAreFound(t *testing.T) {
	if key := undescribed([]string{"ecn", "stray"}, []string{"gse"}); key != "stray" {
		t.Errorf("of the sections, got %q", key)
	}
	if key := undescribed([]string{"ecn"}, []string{"gse", "ecn"}); key != "ecn" {
		t.Errorf("of the groups, got %q", key)
	}
}

// Package mechanismtest tests a mechanism without a lab file or a container.
//
// [Conform] holds it to the rules that every mechanism must keep. A [Fabric] is for tests of what it is meant to do.
package mechanismtest

import (
	"slices"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// The links of a Fabric.
const (
	Rate  = fabrictest.Rate
	Delay = fabrictest.Delay
)

// Scheme returns the settings of a built-in scheme, such as roce, with another mechanism on one axis.
func Scheme(t testing.TB, base string, axis mechanism.Axis, name string) *device.Settings {
	t.Helper()
	presets := switchd.Presets()
	i := slices.IndexFunc(presets, func(p switchd.Preset) bool { return p.Name == base })
	if i < 0 {
		t.Fatalf("there is no scheme %q; `gselab schemes` lists them", base)
	}
	s := &presets[i].Settings
	if !slices.Contains(switchd.Choices(string(axis)), name) {
		t.Fatalf("%s has no mechanism %q; import the package that registers it, or choose one of %v", axis, name, switchd.Choices(string(axis)))
	}
	*axis.In(s) = name
	return s
}

// Shape is a fabric of two tiers. Its nodes are h0, leaf0, spine0 and so on. One leaf needs no spine.
type Shape struct{ Leaves, Spines, HostsPerLeaf int }

// Fabric is a small fabric in virtual time. Every frame is encoded and decoded at every hop, and the
// books are checked whenever it stops. Add its flows and faults first, then run it.
type Fabric struct {
	t     testing.TB
	inner *fabrictest.Fabric
}

// NewFabric returns one that runs a scheme, with seed 1.
func NewFabric(t testing.TB, s *device.Settings, shape Shape) *Fabric {
	t.Helper()
	return &Fabric{t, fabrictest.New(t, fabrictest.LeafSpine(shape.Leaves, shape.Spines, shape.HostsPerLeaf), s, 1)}
}

// Flow is a WRITE from one host to another.
type Flow struct{ inner *fabrictest.Flow }

// Time returns how long the flow took, or zero if it has not ended.
func (f Flow) Time() units.Time { return max(0, f.inner.Time()) }

// Send adds a flow that starts at a time. Hosts are given by number.
func (f *Fabric) Send(src, dst int, size units.Bytes, at units.Time) Flow {
	flow := f.inner.Flow(src, dst, size)
	flow.Start = at
	return Flow{flow}
}

// SetRate changes the rate of the link between two nodes.
func (f *Fabric) SetRate(a, b string, rate units.Rate) { f.inner.SetRate(a, b, rate) }

// Cut takes the link between two nodes down for a time.
func (f *Fabric) Cut(a, b string, at, until units.Time) { f.inner.Cut(a, b, at, until) }

// Hop is a frame on a link. The frame is only to be read, and not kept.
type Hop struct {
	Frame    *frame.Frame
	From, To string
	// At is when its last bit left.
	At units.Time
}

// Watch has see called for every frame that is sent. The frame is lost if it returns true.
func (f *Fabric) Watch(see func(Hop) (lose bool)) {
	f.inner.Lose = func(h fabrictest.Hop) bool { return see(Hop{Frame: h.Frame, From: h.From, To: h.To, At: h.DoneAt}) }
}

// RunUntil runs the fabric up to a time.
func (f *Fabric) RunUntil(limit units.Time) {
	f.t.Helper()
	f.inner.RunUntil(limit)
}

// Finish runs until every flow has ended, and returns when the last did. It fails
// the test unless all complete by the limit, with each byte delivered once.
func (f *Fabric) Finish(limit units.Time) units.Time {
	f.t.Helper()
	return f.inner.Finish(limit)
}

// Counters returns those of a node, once the fabric has run. A mechanism finds its own there with its CounterGroup's Of.
func (f *Fabric) Counters(node string) *device.Counters { return f.inner.Counters(node) }

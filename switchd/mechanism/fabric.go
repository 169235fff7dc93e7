package mechanism

import (
	"iter"

	"gselab/switchd/device"
	"gselab/switchd/internal/survey"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// Transfer is a flow, as far as its path goes. Its bytes go from Src to Dst, whatever its Operation.
type Transfer = survey.Transfer

// Fabric is a whole lab under one scheme, before any node is built. It is only to be read.
type Fabric struct {
	Scheme
	// Configs is indexed by node ID. Node gives one with the scheme's settings.
	Configs []*device.Config
	// Transfers has one for each set of the lab's flows that have alike paths.
	Transfers []Transfer
}

// Node returns a node's configuration.
func (f Fabric) Node(id uint32) *device.Config {
	c := *f.Configs[id]
	c.Settings = f.Settings
	return &c
}

// Nodes yields the configurations of the nodes that have a role.
func (f Fabric) Nodes(role device.Role) iter.Seq[*device.Config] {
	return func(yield func(*device.Config) bool) {
		for id, c := range f.Configs {
			if c.Role == role && !yield(f.Node(uint32(id))) {
				return
			}
		}
	}
}

// With returns the fabric under changed settings. The change must leave the mechanisms and the sizes of frames alone.
func (f Fabric) With(change func(*device.Settings)) Fabric {
	s := *f.Settings
	change(&s)
	f.Settings = &s
	return f
}

// RoundTrip returns that of a transfer's idle path, with a full frame one way.
func (f Fabric) RoundTrip(t Transfer) units.Time {
	return wiring.ToHost(f.Node(t.Src), t.Dst).RoundTrip
}

// Describe names a transfer's path in a message, as in "from h0 to h7".
func (f Fabric) Describe(t Transfer) string {
	return "from " + f.Configs[t.Src].Name + " to " + f.Configs[t.Dst].Name
}

// SchemeAt returns the scheme as one switch has it: with its own buffer, if any, as switch.buffer.
func (f Fabric) SchemeAt(id uint32) Scheme {
	if own := f.Configs[id].OwnBuffer; own > 0 {
		return f.With(func(s *device.Settings) { s.Switch.Buffer = own }).Scheme
	}
	return f.Scheme
}

// SetAside returns the memory that flow control takes from a switch's shared pool.
func (f Fabric) SetAside(id uint32) units.Bytes {
	control := f.On(LinkFlowControl).FlowControl
	if control == nil || control.SetAside == nil {
		return 0
	}
	return control.SetAside(f.SchemeAt(id), f.Configs[id].Ports)
}

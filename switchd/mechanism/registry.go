package mechanism

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gselab/switchd/device"
)

// Axis is one choice that a scheme makes, by its key in a lab file.
type Axis string

// The axes.
const (
	LoadBalancing     Axis = "load_balancing"
	FabricScheduling  Axis = "fabric_scheduling"
	LinkFlowControl   Axis = "flow_control"
	PortScheduling    Axis = "port_scheduling"
	Marking           Axis = "marking"
	CongestionControl Axis = "congestion_control"
	LossRecovery      Axis = "loss_recovery"
	LinkRecovery      Axis = "link_recovery"
	PathChoice        Axis = "path_choice"
	HostTransport     Axis = "transport"
)

// Axes returns them in the order in which their mechanisms are built into a node, from the wire up.
func Axes() []Axis {
	return []Axis{
		LinkRecovery, PortScheduling, FabricScheduling, LoadBalancing, LinkFlowControl, Marking,
		CongestionControl, LossRecovery, PathChoice, HostTransport,
	}
}

// In returns the field of s that names the axis's mechanism, or nil if a is no axis.
func (a Axis) In(s *device.Settings) *string {
	switch a {
	case LoadBalancing:
		return &s.LoadBalancing
	case FabricScheduling:
		return &s.FabricScheduling
	case LinkFlowControl:
		return &s.FlowControl
	case PortScheduling:
		return &s.PortScheduling
	case Marking:
		return &s.Marking
	case CongestionControl:
		return &s.CongestionControl
	case LossRecovery:
		return &s.LossRecovery
	case LinkRecovery:
		return &s.LinkRecovery
	case PathChoice:
		return &s.PathChoice
	case HostTransport:
		return &s.Transport
	}
	return nil
}

// Default returns the mechanism that an empty name stands for, or "" if the axis needs a name.
func (a Axis) Default() string {
	switch a {
	case PathChoice:
		return "fixed"
	case HostTransport:
		return "roce"
	}
	return ""
}

// registry is written only while packages are initialised.
var registry = map[Axis]map[string]*Description{}

// Register adds a mechanism. Call it from an init function. It panics if the description cannot work.
func Register(d Description) {
	if err := d.validate(); err != nil {
		panic(fmt.Sprintf("mechanism %q cannot be registered: %v", d.Name, err))
	}
	if registry[d.Axis] == nil {
		registry[d.Axis] = map[string]*Description{}
	}
	registry[d.Axis][d.Name] = &d
}

// Registered returns the mechanisms of an axis, sorted by name.
func Registered(a Axis) []Description {
	var all []Description
	for _, name := range slices.Sorted(maps.Keys(registry[a])) {
		all = append(all, *registry[a][name])
	}
	return all
}

func (d *Description) validate() error {
	switch {
	case !slices.Contains(Axes(), d.Axis):
		return fmt.Errorf("there is no axis %q; set Axis to one of %v", d.Axis, Axes())
	case !isPlainName(d.Name):
		return errors.New("a Name starts with a lower-case letter, and goes on with those, digits and hyphens")
	case registry[d.Axis][d.Name] != nil:
		return fmt.Errorf("%s has one of that name already; choose another Name", d.Axis)
	case d.Summary == "":
		return errors.New("it has no Summary; say in one line what it does")
	case d.Axis == LossRecovery && d.Recovery == nil:
		return errors.New("it has no Recovery, which every mechanism of loss_recovery needs")
	case d.Recovery != nil && (d.Recovery.NewSender == nil || d.Recovery.NewReceiver == nil):
		return errors.New("its Recovery lacks a constructor; set both NewSender and NewReceiver")
	case d.FlowControl != nil && d.FlowControl.New == nil:
		return errors.New("its FlowControl has no constructor; set New")
	case d.Axis == HostTransport && (d.Transport == nil) == (d.AdmittedTransport == nil):
		return errors.New("a transport has one constructor; set either Transport or AdmittedTransport")
	}
	for _, kind := range d.Frames {
		if kind.Name() == "" {
			return fmt.Errorf("its Frames has the unknown kind %d; use the one that frame.NewKind returns", kind)
		}
	}
	return d.checkConstructors()
}

// checkConstructors finds one that belongs to another axis.
func (d *Description) checkConstructors() error {
	for _, constructor := range []struct {
		field string
		given bool
		axis  Axis
	}{
		{"Balancer", d.Balancer != nil, LoadBalancing},
		{"FlowControl", d.FlowControl != nil, LinkFlowControl},
		{"Arbiter", d.Arbiter != nil, PortScheduling},
		{"Marker", d.Marker != nil, Marking},
		{"Congestion", d.Congestion != nil, CongestionControl},
		{"PathChooser", d.PathChooser != nil, PathChoice},
		{"Transport", d.Transport != nil, HostTransport},
		{"AdmittedTransport", d.AdmittedTransport != nil, HostTransport},
		{"Recovery", d.Recovery != nil, LossRecovery},
	} {
		if constructor.given && d.Axis != constructor.axis {
			return fmt.Errorf("its %s would not be used on %s; leave that out, or set Axis to %s",
				constructor.field, d.Axis, constructor.axis)
		}
	}
	return nil
}

func isPlainName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789-_") == ""
}

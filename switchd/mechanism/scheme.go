package mechanism

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/drr"
)

// Hardware is what all of a scheme's mechanisms must agree on: their traits, and the sizes of frames.
type Hardware = chassis.Hardware

// Scheme is settings with the mechanisms that they choose.
type Scheme struct {
	*device.Settings
	Hardware
	// Mechanisms are in the order of Axes, and are only to be read. One that is not registered is left out.
	Mechanisms []*Description
}

// Resolve looks up the mechanisms that settings name.
func Resolve(s *device.Settings) Scheme {
	axes := Axes()
	scheme := Scheme{Settings: s, Mechanisms: make([]*Description, 0, len(axes))}
	scheme.Tagged, scheme.V1, scheme.NewArbiter = s.NIC.Classify == "pcp", s.NIC.Framing == "rocev1", drr.New
	for _, axis := range axes {
		d := registry[axis][cmp.Or(*axis.In(s), axis.Default())]
		if d == nil {
			continue
		}
		scheme.Mechanisms = append(scheme.Mechanisms, d)
		scheme.Traits |= d.Traits
		if d.Arbiter != nil {
			scheme.NewArbiter = d.Arbiter
		}
	}
	for _, d := range scheme.Mechanisms {
		if d.Fit != nil {
			d.Fit(s, &scheme.Hardware)
		}
	}
	return scheme
}

// On returns the mechanism of an axis. It is empty if none of that name is registered.
func (s Scheme) On(axis Axis) *Description {
	for _, d := range s.Mechanisms {
		if d.Axis == axis {
			return d
		}
	}
	return new(Description)
}

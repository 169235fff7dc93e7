package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/gsos"
	"gselab/switchd/internal/routing"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

func gsosDefaults() device.GSOSSettings {
	return device.GSOSSettings{Start: "discover", Retry: 50 * units.Microsecond, Patience: units.Millisecond}
}

// discovers reports whether a node does without the tables of its configuration.
func discovers(c *device.Config) bool {
	return c.Managed && c.Role != device.Host && gsos.Discovers(c.Settings)
}

// controller is a device that keeps a history.
type controller struct {
	*chassis.Device
	device.Recorder
}

// manage is plug for a node of a fabric that has a controller.
func manage(c *chassis.Chassis, s mechanism.Scheme, app device.Application) device.Device {
	switch c.Role {
	case device.Controller:
		return controller{chassis.AsDevice(c), gsos.NewController(c)}
	case device.Switch:
		gsos.NewAgent(c, linkControlOf(s).Pause, func() *routing.Table { return plugSwitch(c, s).Table })
	default:
		gsos.Announce(c)
		if gsos.Discovers(c.Settings) && !s.Has(mechanism.Lossless) {
			// A waiting switch pauses its hosts, even in a lossy fabric.
			flowcontrol.ObeyPauses(c, frame.PFC, 0)
		}
		plugNIC(c, s, app)
	}
	return chassis.AsDevice(c)
}

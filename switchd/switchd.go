// Package switchd builds gselab's devices, a switch, a NIC and GSOS, from a configuration.
// A scheme is a choice of one mechanism on each axis, from those that have registered with package mechanism.
//
//	builtin.go    the built-in mechanisms
//	presets.go    the named schemes
//	plug.go       a device is fitted with a scheme's mechanisms
//	fec.go        and its links with their error correction
//	gsos.go       or it waits for a controller first
//	check.go      what cannot work, with check_common.go for every scheme and check_memory.go and check_buffers.go for sizes
//	survey.go     a fabric's distinct paths, and in automatic.go what the automatic settings come to on them
//	ask.go        what others ask about a scheme
package switchd

import (
	"errors"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/routing"
	"gselab/switchd/mechanism"
)

// New builds the device that config describes. The application is nil on a switch.
func New(config *device.Config, world device.World, pool *frame.Pool, app device.Application) (device.Device, error) {
	if config.Settings == nil || config.Directory == nil && !discovers(config) {
		return nil, errors.New("the configuration lacks settings or routes")
	}
	if config.Role == device.Controller && (len(config.Ports) != 1 || config.Ports[0].PeerRole != device.Switch) {
		return nil, errors.New("a controller needs one link, to a switch")
	}
	for _, problem := range append(Check(config.Settings), CheckNode(config)...) {
		if !problem.Warning {
			return nil, errors.New(problem.Key + ": " + problem.Message)
		}
	}
	return build(config, world, pool, app)
}

// build returns a mechanism's Mistake as an error.
func build(config *device.Config, world device.World, pool *frame.Pool, app device.Application) (built device.Device, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case chassis.Mistake:
			built, err = nil, cause
		default:
			panic(cause)
		}
	}()
	if config.Managed {
		own := *config // GSOS writes a switch's tables into it
		config = &own
	}
	scheme := mechanism.Resolve(config.Settings)
	newArbiter := scheme.NewArbiter
	scheme.NewArbiter = func(c *chassis.Chassis) chassis.Arbiter { return chassis.Required(newArbiter(c), "Arbiter") }
	c := chassis.New(config, scheme.Hardware, world, pool)
	plugLinks(c, scheme)
	if config.Managed {
		return manage(c, scheme, app), nil
	}
	plug(c, scheme, app)
	return chassis.AsDevice(c), nil
}

// Converge fills in the Directory and Routes of a fabric's nodes from their
// ports, as routing leaves them when nothing has failed. The nodes are indexed
// by ID, hosts first. The result does not depend on their settings.
func Converge(nodes []*device.Config) error { return routing.Converge(nodes) }

// Reaches reports whether converged nodes have a route from host src to host dst.
func Reaches(nodes []*device.Config, src, dst uint32) bool { return routing.Reaches(nodes, src, dst) }

package switchd

import (
	"slices"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/mechanism"
)

// Problem is something wrong with a scheme, and its remedy.
type Problem struct {
	// Key is the setting to change, such as nic.payload.
	Key, Message string
	// Warning says that the scheme can run all the same.
	Warning bool
}

// distinct leaves out repetitions, as two mechanisms that share a setting may both object to it.
func distinct(found mechanism.Problems) (all []Problem) {
	for i, p := range found {
		if !slices.Contains(found[:i], p) {
			all = append(all, Problem(p))
		}
	}
	return all
}

func refuses(found mechanism.Problems) bool {
	return slices.ContainsFunc(found, func(p mechanism.Problem) bool { return !p.Warning })
}

// Check finds settings that cannot work together. It leaves the bounds in
// their tags to whoever reads the settings in.
func Check(s *device.Settings) []Problem { return distinct(checkScheme(mechanism.Resolve(s))) }

func checkScheme(s mechanism.Scheme) (p mechanism.Problems) {
	for _, axis := range mechanism.Axes() {
		if s.On(axis).Name == "" {
			key := string(axis)
			p.Refuse(key, "there is no mechanism %q; choose one of %s", *axis.In(s.Settings), strings.Join(Choices(key), ", "))
		}
	}
	checkNIC(s, &p)
	checkQueues(s, &p)
	checkOverflows(s, &p)
	checkExtensions(s, &p)
	for _, d := range s.Mechanisms {
		if d.Check != nil {
			d.Check(s, &p)
		}
	}
	return p
}

// CheckNode finds what settings that pass Check get wrong for one node's ports.
func CheckNode(c *device.Config) []Problem {
	s := mechanism.Resolve(c.Settings)
	p := checkNode(s, c)
	if c.Role == device.Switch && canSize(s) {
		alone := *c
		alone.ID = 0
		p = append(p, checkBuffers(mechanism.Fabric{Scheme: s, Configs: []*device.Config{&alone}})...)
	}
	return distinct(p)
}

// leastMTU is RoCE's smallest.
const leastMTU = 256

func checkNode(s mechanism.Scheme, c *device.Config) (p mechanism.Problems) {
	for _, d := range s.Mechanisms {
		if d.CheckNode != nil {
			d.CheckNode(s, c, &p)
		}
	}
	if c.Linux && c.MTU() < leastMTU {
		p.Refuse("nic.payload", "%d is too small as the MTU of a Linux host; use at least %d", c.MTU(), leastMTU)
	}
	return p
}

// Check finds what settings get wrong for the fabric's ports and used paths, each kind of problem once.
// Advice about a size suits all nodes.
func (v *Survey) Check(s *device.Settings) []Problem {
	var p mechanism.Problems
	f := v.under(s)
	for id := range v.nodes {
		for _, found := range checkNode(f.Scheme, f.Node(uint32(id))) {
			isAlike := func(known mechanism.Problem) bool { return known.Key == found.Key && known.Warning == found.Warning }
			if !slices.ContainsFunc(p, isAlike) {
				p = append(p, found)
			}
		}
	}
	if !canSize(f.Scheme) {
		return distinct(p)
	}
	if refuses(checkScheme(f.Scheme)) {
		f.Transfers = nil // nothing can be said of paths under such settings
	}
	p = append(p, checkBuffers(f)...)
	checkAckTimeout(f, &p)
	for _, d := range f.Mechanisms {
		if d.CheckFabric != nil {
			d.CheckFabric(f, &p)
		}
	}
	return distinct(p)
}

package switchd

import (
	"fmt"
	"slices"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Problem is something wrong with a scheme, and its remedy.
type Problem struct {
	// Key is the setting to change, such as nic.payload.
	Key, Message string
	// Warning says that the scheme can run all the same.
	Warning bool
}

type problems []Problem

func (p *problems) refuse(key, format string, args ...any) {
	*p = append(*p, Problem{Key: key, Message: fmt.Sprintf(format, args...)})
}

func (p *problems) warn(key, format string, args ...any) {
	*p = append(*p, Problem{Key: key, Message: fmt.Sprintf(format, args...), Warning: true})
}

// Check finds settings that cannot work together. It leaves the bounds in
// their tags to whoever reads the settings in.
func Check(s *device.Settings) []Problem {
	var p problems
	for _, a := range axes {
		if !slices.Contains(a.choices, a.chosen(s)) {
			p.refuse(a.key, "there is no mechanism %q; choose one of %s", a.chosen(s), strings.Join(a.choices, ", "))
		}
	}
	if s.NIC.Payload%4 != 0 {
		p.refuse("nic.payload", "%d is not a multiple of 4; use %d", s.NIC.Payload, s.NIC.Payload&^3)
	}
	if s.ECN.Kmax < s.ECN.Kmin {
		p.refuse("ecn.kmax", "%v is below ecn.kmin, %v; raise kmax or lower kmin", s.ECN.Kmax, s.ECN.Kmin)
	}
	if d := s.DCQCN; s.CongestionControl == "dcqcn-paper" && d.AlphaInterval <= d.CNPGap {
		p.warn("dcqcn.alpha_interval", "%v is not above dcqcn.cnp_gap, %v, so under dcqcn-paper alpha decays even while every packet is marked; raise it, or start from the scheme roce-dcqcn-paper",
			d.AlphaInterval, d.CNPGap)
	}
	if h := hardware(s); h.Header != frame.NoHeader && s.GSE.PKTCSize < h.LargestFrame(s) {
		p.refuse("gse.pktc_size", "%v does not hold one full frame; use at least %v", s.GSE.PKTCSize, h.LargestFrame(s))
	}
	if _, known := placements[s.GSE.Header]; !known {
		p.refuse("gse.header", "there is no placement %q; choose one of %s", s.GSE.Header, strings.Join(names(placements), ", "))
	}
	if !slices.Contains([]int{8, 4, 2, 1}, s.GSE.Priorities) {
		p.refuse("gse.priorities", "%d does not divide the eight priorities evenly; use 8, 4, 2 or 1", s.GSE.Priorities)
	}
	if t := s.GSE.GrantTimeout; t > 0 && t < units.Microsecond {
		p.refuse("gse.grant_timeout", "%v would flood the fabric with requests; use at least 1us, or auto", t)
	}
	if t := s.NIC.AckTimeout; t > 0 && t < units.Microsecond {
		p.refuse("nic.ack_timeout", "%v is shorter than any round trip; use at least 1us, or auto", t)
	}
	p.checkFraming(s)
	p.checkMarking(s)
	p.checkStriping(s)
	p.checkQueues(s)
	p.checkOrder(s)
	for _, chosen := range chosenParts(s) {
		if chosen.check != nil {
			chosen.check(&p, s)
		}
	}
	return p
}

// CheckNode finds what settings that pass Check get wrong for one node's ports.
func CheckNode(c *device.Config) []Problem {
	p := checkParts(c)
	if c.Role == device.Switch && canSize(c.Settings) {
		alone := *c
		alone.ID = 0
		(&Survey{nodes: []*device.Config{&alone}}).under(c.Settings).checkMemory(&p)
	}
	return p
}

// Check finds what settings get wrong for the fabric's ports and used paths, each kind of problem once. Advice about a size suits all nodes.
func (v *Survey) Check(s *device.Settings) []Problem {
	var p problems
	f := v.under(s)
	for id := range v.nodes {
		for _, found := range checkParts(f.node(uint32(id))) {
			if !slices.ContainsFunc(p, func(known Problem) bool { return known.Key == found.Key && known.Warning == found.Warning }) {
				p = append(p, found)
			}
		}
	}
	if !canSize(s) {
		return p
	}
	if slices.ContainsFunc(Check(s), func(p Problem) bool { return !p.Warning }) {
		f.Survey = &Survey{nodes: v.nodes} // nothing can be said of paths under such settings
	}
	f.checkMemory(&p)
	f.checkAckTimeout(&p)
	f.checkGrantTimeout(&p)
	return p
}

// canSize reports whether a switch's lanes can be worked out.
func canSize(s *device.Settings) bool {
	return s.FlowControl != "credits" && s.FlowControl != "status" || validLanes(s)
}

func checkParts(c *device.Config) (p problems) {
	if c.Linux {
		return checkLinux(c)
	}
	for _, chosen := range chosenParts(c.Settings) {
		if chosen.checkNode != nil {
			chosen.checkNode(&p, c, hardware(c.Settings))
		}
	}
	return p
}

func wholeKB(size units.Bytes) units.Bytes { return (size + units.KB - 1) / units.KB * units.KB }

package gse

import (
	"maps"
	"slices"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/mechanisms/gse/switchside"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

func check(s mechanism.Scheme, p *mechanism.Problems) {
	if largest := s.LargestFrame(s.Settings); s.GSE.PKTCSize < largest {
		p.Refuse("gse.pktc_size", "%v does not hold one full frame; use at least %v", s.GSE.PKTCSize, largest)
	}
	if _, known := placements[s.GSE.Header]; !known {
		choices := strings.Join(slices.Sorted(maps.Keys(placements)), ", ")
		p.Refuse("gse.header", "there is no placement %q; choose one of %s", s.GSE.Header, choices)
	}
	if !slices.Contains([]int{8, 4, 2, 1}, s.GSE.Priorities) {
		p.Refuse("gse.priorities", "%d does not divide the eight priorities evenly; use 8, 4, 2 or 1", s.GSE.Priorities)
	}
	if t := s.GSE.GrantTimeout; t > 0 && t < units.Microsecond {
		p.Refuse("gse.grant_timeout", "%v would flood the fabric with requests; use at least 1us, or auto", t)
	}
	if s.V1 && needsIP(s.Header) {
		p.Refuse("gse.header", "%s needs an IP header, which rocev1 lacks; use after-mac or outer", s.GSE.Header)
	}
}

// checkLinuxHost finds the settings under which a Linux host's frames cannot travel.
func checkLinuxHost(s mechanism.Scheme, c *device.Config, p *mechanism.Problems) {
	if !c.Linux {
		return
	}
	if modeOf(s.Settings).Scheduling == switchside.InNIC {
		p.Refuse("fabric_scheduling",
			"the NIC asks for grants only for RoCE, so a Linux host's frames would have none; use gsp, as the scheme gse does")
	}
	if needsIP(s.Header) {
		p.Refuse("gse.header", "%s needs an IP packet, and a Linux host also sends ARP; use after-mac or outer", s.GSE.Header)
	}
}

func needsIP(p frame.Placement) bool { return p == frame.AfterIP || p == frame.InMAC }

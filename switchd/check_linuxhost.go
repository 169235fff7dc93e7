package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/gse"
)

// leastMTU is RoCE's smallest.
const leastMTU = 256

// checkLinux finds the settings under which a Linux host's frames cannot travel.
func checkLinux(c *device.Config) (p problems) {
	s := c.Settings
	if gseMode(s).Scheduling == gse.InNIC {
		p.refuse("fabric_scheduling", "the NIC asks for grants only for RoCE, so a Linux host's frames would have none; use gsp, as the scheme gse does")
	}
	if header := hardware(s).Header; header == frame.InMAC || header == frame.AfterIP {
		p.refuse("gse.header", "%s needs an IP packet, and a Linux host also sends ARP; use after-mac or outer", s.GSE.Header)
	}
	if c.MTU() < leastMTU {
		p.refuse("nic.payload", "%d is too small as the MTU of a Linux host; use at least %d", c.MTU(), leastMTU)
	}
	return p
}

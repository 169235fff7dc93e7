package topology

import (
	"cmp"

	"gselab/switchd/units"
	"gselab/traffic"
)

// The defaults are those of a server of eight H100s, whose NVLink carries 450 GB/s each way.
const (
	defaultServerRate  = 3600 * units.Gbps
	defaultServerDelay = 500 * units.Nanosecond
)

// Servers groups the hosts, which are then GPUs with a NIC each, and links those of a group outside the fabric.
type Servers struct {
	Hosts int        `yaml:"hosts,short" min:"2" max:"1024" help:"Hosts in a row that share a server; rails by default."`
	Rate  units.Rate `yaml:"rate" min:"1Mbps" max:"1000Tbps" help:"What each host can send to the others of its server, and receive from them; 3600Gbps by default."`
	Delay units.Time `yaml:"delay" min:"1ns" max:"100ms" help:"One-way delay between two hosts of a server; 500ns by default."`
}

const mostInServer = 1024

func (s *Spec) addServers(g *Graph, p *problems) {
	own := s.Servers
	if own == nil {
		return
	}
	own.Hosts = cmp.Or(own.Hosts, s.Rails)
	own.Rate = cmp.Or(own.Rate, defaultServerRate)
	own.Delay = cmp.Or(own.Delay, defaultServerDelay)
	rails := max(s.Rails, 1)
	switch hosts := own.Hosts; {
	case hosts < 2 || hosts > mostInServer:
		p.refuse("servers.hosts", "the size of a server is not known; give hosts, from 2 to %d, as in servers: {hosts: 8}", mostInServer)
	case g.Hosts%hosts != 0:
		p.refuse("servers.hosts", "the fabric's %d hosts do not make whole servers of %d; give it a multiple, such as %d, or change this",
			g.Hosts, hosts, (g.Hosts/hosts+1)*hosts)
	case hosts%rails != 0 && rails%hosts != 0:
		p.refuse("servers.hosts", "servers of %d hosts do not fit %d rails; make this %[2]d or a multiple of it, or change rails", hosts, rails)
	case hosts%rails != 0:
		p.warn("servers.hosts", "a server of %d hosts is on only some of the %d rails, so PXN moves no message; make the two equal", hosts, rails)
	}
	g.Servers = traffic.Servers{Hosts: own.Hosts, Rate: own.Rate, Delay: own.Delay}
	if rails > 1 {
		g.Servers.Rails = rails
	}
}

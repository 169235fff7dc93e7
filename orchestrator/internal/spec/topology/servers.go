package topology

import (
	"cmp"
	"fmt"

	"gselab/switchd/config/spelling"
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
	Hosts int        `yaml:"hosts,short" min:"1" max:"1024" help:"Hosts in a row that share a server; by default rails, or what SimAI's file says."`
	Rate  units.Rate `yaml:"rate" min:"1Mbps" max:"1000Tbps" help:"What each host can send to the others of its server, and receive from them; 3600Gbps by default."`
	Delay units.Time `yaml:"delay" min:"1ns" max:"100ms" help:"One-way delay between two hosts of a server; 500ns by default."`
}

// The bounds of the keys, for values that come from elsewhere.
const (
	mostInServer    = 1024
	fastestInServer = 1_000_000 * units.Gbps
)

// inheritServers fills in what the lab leaves to its topology file.
func (s *Spec) inheritServers(file Servers, p *problems) {
	own := cmp.Or(s.Servers, &Servers{})
	p.refuseIf(own.Hosts != 0 && own.Hosts != file.Hosts, "servers.hosts", "the servers of %s have %s; remove this, or change the file",
		s.File, spelling.Count(file.Hosts, "GPU"))
	s.Servers = &Servers{Hosts: file.Hosts, Rate: cmp.Or(own.Rate, file.Rate), Delay: cmp.Or(own.Delay, file.Delay)}
}

func (s *Spec) addServers(g *Graph, p *problems) {
	own := s.Servers
	if own == nil {
		return
	}
	own.Hosts = cmp.Or(own.Hosts, s.Rails)
	own.Rate = cmp.Or(own.Rate, defaultServerRate)
	own.Delay = cmp.Or(own.Delay, defaultServerDelay)
	own.check(g, p)
	if own.Hosts < 2 || p.fatal() {
		return
	}
	if s.File != "" || len(s.Links) > 0 {
		g.Rails = g.wiredRails(own.Hosts)
	}
	g.Servers = traffic.Servers{Hosts: own.Hosts, Rate: own.Rate, Delay: own.Delay}
	if g.Rails > 1 {
		g.Servers.Rails = g.Rails
	}
}

func (s *Servers) check(g *Graph, p *problems) {
	const key = "servers.hosts"
	rails, hosts, place := max(g.Rails, 1), g.Hosts, "the fabric"
	if g.Sites > 0 {
		hosts, place = g.Hosts/g.Sites, "a site"
	}
	switch {
	case s.Hosts == 0 || s.Hosts > mostInServer:
		p.refuse(key, "give the hosts of a server, at most %d, as in servers: {hosts: 8}", mostInServer)
	case hosts%s.Hosts != 0:
		p.refuse(key, "the %d hosts of %s do not make whole servers of %d; give it a multiple, such as %d, or change this",
			hosts, place, s.Hosts, (hosts/s.Hosts+1)*s.Hosts)
	case s.Hosts%rails != 0 && rails%s.Hosts != 0:
		p.refuse(key, "servers of %d hosts do not fit %d rails; make this %[2]d or a multiple of it, or change rails", s.Hosts, rails)
	case s.Hosts%rails != 0 && s.Hosts > 1:
		p.warn(key, "a server of %d hosts is on only some of the %d rails, so PXN moves no message; make the two equal", s.Hosts, rails)
	}
}

// wiredRails returns the most rails that divide a server so that each leaf has the hosts of just one, or zero without two.
func (g *Graph) wiredRails(inServer int) int {
	rails, firstOn := inServer, map[uint32]int{}
	for host, n := range g.Nodes[:g.Hosts] {
		for _, port := range n.Ports {
			if first, known := firstOn[port.Peer]; known {
				rails = commonDivisor(rails, host-first)
			} else {
				firstOn[port.Peer] = host
			}
		}
	}
	if rails < 2 {
		return 0
	}
	return rails
}

func commonDivisor(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (g *Graph) describeServers() []string {
	s := g.Servers
	if s.Hosts == 0 {
		return nil
	}
	line := fmt.Sprintf("%s of %d hosts, linked inside at %s with a delay of %s",
		spelling.Count(g.Hosts/s.Hosts, "server"), s.Hosts, s.Rate, s.Delay)
	if s.Rails > 0 {
		line += ", on " + spelling.Count(s.Rails, "rail")
	}
	return []string{line}
}

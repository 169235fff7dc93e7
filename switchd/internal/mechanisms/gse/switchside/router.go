package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// router knows where the GSPs and their hosts are. A GSP is named by the number of its prefix.
type router struct {
	sw       *datapath.Switch
	id       uint32
	prefixes []device.Prefix
	hosts    []device.HostEntry
}

func newRouter(sw *datapath.Switch) router {
	return router{sw: sw, id: sw.ID, prefixes: sw.Directory.Prefixes, hosts: sw.Directory.Hosts}
}

// address writes into a frame from a host where it enters and leaves the
// fabric (3.3.1). It reports whether the frame has somewhere to go.
func (r *router) address(in *chassis.Port, f *frame.Frame) bool {
	found := int(f.Dst) < len(r.hosts) && r.knowsGSPs(f)
	if found && in.PeerRole == device.Host {
		f.GSE.SrcGSP = uint16(r.sw.Prefix)
		f.GSE.DstGSP, found = r.locate(f)
	}
	return found
}

func (r *router) knowsGSPs(f *frame.Frame) bool {
	return int(max(f.GSE.SrcGSP, f.GSE.DstGSP)) < len(r.prefixes)
}

// locate finds the GSP of f's destination. For a multi-homed host it is this
// switch if possible, and otherwise one link per flow.
func (r *router) locate(f *frame.Frame) (gsp uint16, found bool) {
	host := r.hosts[f.Dst]
	if host.Links == 0 {
		return host.Prefix, r.reaches(host.Prefix)
	}
	var best uint64
	for link := host.Prefix + 1; link <= host.Prefix+host.Links; link++ {
		score := chassis.Mix(uint64(f.Src)<<32^uint64(f.SrcPort)<<16^uint64(link))>>1 | 1
		if r.sw.Settings.NIC.Striping && link == host.Prefix+1+routing.NamedLink(r.sw.Directory, f.Dst, f.Src, f.SrcPort) {
			score = 1<<63 - 1
		}
		if r.isLocal(link) {
			score |= 1 << 63
		}
		if score > best && r.reaches(link) {
			gsp, best = link, score
		}
	}
	return gsp, best > 0
}

func (r *router) isLocal(gsp uint16) bool { return r.prefixes[gsp].Node == r.id }

func (r *router) reaches(gsp uint16) bool {
	if prefix := r.prefixes[gsp]; prefix.Node == r.id {
		return prefix.Port < 0 || r.sw.Ports[prefix.Port].Up
	}
	return len(r.sw.Table.Live(gsp)) > 0
}

// towards returns the next port of an addressed frame, or nil.
func (r *router) towards(now units.Time, f *frame.Frame) *chassis.Port {
	if !r.isLocal(f.GSE.DstGSP) {
		return r.sw.Route(now, f, f.GSE.DstGSP)
	}
	if out := r.exitPort(f); out.Up {
		return out
	}
	return nil
}

// exitPort returns the port by which a frame for this GSP leaves.
func (r *router) exitPort(f *frame.Frame) *chassis.Port {
	if port := r.prefixes[f.GSE.DstGSP].Port; port >= 0 {
		return &r.sw.Ports[port]
	}
	return &r.sw.Ports[r.hosts[f.Dst].Port]
}

// portOfHost returns a host's first link to this GSP.
func (r *router) portOfHost(host uint32) *chassis.Port {
	ports := r.sw.Ports
	if entry := r.hosts[host]; entry.Links == 0 && r.isLocal(entry.Prefix) {
		return &ports[entry.Port]
	}
	for i := range ports {
		if ports[i].Peer == host {
			return &ports[i]
		}
	}
	return &ports[0] // a Linux host has sent from another's address
}

package switchside

import (
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// sender puts the packets that an ingress lets go into the fabric.
type sender struct {
	router *router
	// local takes those for the GSP's own hosts.
	local *delivery
	// pktcs is nil unless PKTCs are on.
	pktcs *pktcMaker
	// encapsulates is false where the NIC has added the header.
	encapsulates bool
}

func (s *sender) send(now units.Time, f *frame.Frame) {
	if s.router.isLocal(f.GSE.DstGSP) {
		s.local.deliver(now, f)
		return
	}
	sw := s.router.sw
	if s.encapsulates {
		f.Encapsulate(sw.Header)
	}
	if s.pktcs != nil {
		s.pktcs.number(now, f)
	}
	sw.Enqueue(now, sw.Route(now, f, f.GSE.DstGSP), f)
}

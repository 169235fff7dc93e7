package switchside

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/units"
)

// delivery queues admitted packets, in order, at their hosts' ports.
type delivery struct {
	router *router
	// issuers is nil unless this GSP grants its ports.
	issuers *issuers
	// decapsulates is false where the NIC reads the header.
	decapsulates bool
}

func (d *delivery) deliver(now units.Time, f *frame.Frame) {
	out := d.router.exitPort(f)
	switch {
	case d.issuers == nil:
	case f.GSE.Generation != grant.Ungranted:
		d.issuers.of(out).Arrived(now, f, grant.Class(d.issuers.settings, f.Priority))
	default:
		d.issuers.arrivedUngranted(now, out, f)
	}
	if d.decapsulates {
		f.Decapsulate()
	}
	d.router.sw.Enqueue(now, out, f)
}

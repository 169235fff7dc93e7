package switchd

import "gselab/switchd/units"

// skewPerHop is how many PKTCs one way commonly lags another by at each hop, even with short queues.
const skewPerHop = 2

// bufferForOrder returns the switch.buffer with which every egress GSP in use can hold the
// skew between its ways, and the one that needs most. It is zero if no GSP pauses for want of it.
func (f fabric) bufferForOrder() (needed units.Bytes, gsp string) {
	if !gseMode(f.settings).PKTCs || f.pauseAccounts() == 0 {
		return 0, ""
	}
	for _, t := range f.paths {
		f.eachCrossing(t, func(c crossing) {
			egress, hops := f.nodes[c.out.Peer], f.spanOf(c).Links
			entry := egress.Directory.Hosts[t.Src]
			ways := len(egress.Routes.Groups[egress.Routes.GroupOf[entry.Prefix]])
			if hops == 0 || ways == 1 && hops <= 2 { // there is one path
				return
			}
			if size := wholeKB(f.setAside(egress.ID) + units.Bytes(skewPerHop*ways*hops)*f.settings.GSE.PKTCSize); size > needed {
				needed, gsp = size, egress.Name
			}
		})
	}
	return needed, gsp
}

func (f fabric) checkBufferForOrder(p *problems, enough units.Bytes) {
	if needed, gsp := f.bufferForOrder(); needed > f.settings.Switch.Buffer {
		p.warn("switch.buffer", "%v leaves %s little memory to restore order with, "+
			"so it may stop the spraying or deliver out of order; raise it to %v",
			f.settings.Switch.Buffer, gsp, enough)
	}
}

package gse

import (
	"gselab/switchd/internal/advice"
	"gselab/switchd/internal/survey"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// skewPerHop is how many PKTCs one way commonly lags another by at each hop, even with short queues.
const skewPerHop = 2

// bufferForOrder returns the switch.buffer with which every egress GSP in use can hold the
// skew between its ways, and the one that needs most. It is zero if no GSP pauses for want of it.
func (f fabric) bufferForOrder() (needed units.Bytes, gsp string) {
	if !modeOf(f.Settings).PKTCs || !f.pauses() {
		return 0, ""
	}
	for _, t := range f.Transfers {
		survey.EachCrossing(f.Configs, t, func(c survey.Crossing) {
			egress, hops := f.Configs[c.Out.Peer], f.spanOf(c).Links
			entry := egress.Directory.Hosts[t.Src]
			ways := len(egress.Routes.Groups[egress.Routes.GroupOf[entry.Prefix]])
			if hops == 0 || ways == 1 && hops <= 2 { // there is one path
				return
			}
			if egress.OwnBuffer > 0 {
				return
			}
			if size := advice.WholeKB(f.SetAside(egress.ID) + units.Bytes(skewPerHop*ways*hops)*f.GSE.PKTCSize); size > needed {
				needed, gsp = size, egress.Name
			}
		})
	}
	return needed, gsp
}

func (f fabric) checkBufferForOrder(p *mechanism.Problems, enough units.Bytes) {
	if needed, gsp := f.bufferForOrder(); needed > f.Switch.Buffer {
		p.Warn("switch.buffer", "%v leaves %s little memory to restore order with, "+
			"so it may stop the spraying or deliver out of order; raise it to %v",
			f.Switch.Buffer, gsp, enough)
	}
}

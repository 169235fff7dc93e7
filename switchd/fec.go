package switchd

import (
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/fec"
	"gselab/switchd/units"
)

// plugFEC leaves a node whose links are all perfect without a decoder, so that it pays nothing.
func plugFEC(c *chassis.Chassis) {
	plugIfNeeded := func(units.Time) {
		for i := 0; i < len(c.Ports) && chassis.DispatchOf(c).Decoder == nil; i++ {
			if link := c.Ports[i].FEC; link.BER > 0 || link.Code != "" && link.Code != "none" {
				fec.Plug(c)
			}
		}
	}
	plugIfNeeded(0)
	c.OnImpair(plugIfNeeded)
}

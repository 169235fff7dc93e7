package chassis

import "gselab/switchd/units"

// OnImpair asks for a call after Impairment has changed.
func (c *Chassis) OnImpair(changed func(now units.Time)) { c.onImpair = append(c.onImpair, changed) }

func (c *Chassis) tellImpairment(now units.Time) {
	for _, changed := range c.onImpair {
		changed(now)
	}
}

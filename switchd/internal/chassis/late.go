package chassis

import "gselab/switchd/units"

// RetellDownPorts brings up to date the mechanisms that were plugged in late,
// which take every port to be up and the hardware to be sound.
func RetellDownPorts(c *Chassis, now units.Time) {
	c.tellImpairment(now)
	for i := range c.Ports {
		if port := &c.Ports[i]; !port.Up {
			for _, changed := range c.onCarrier {
				changed(now, port)
			}
		}
	}
}

package routing

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Replace gives a running node other routes to the same prefixes.
func Replace(t *Table, now units.Time, routes device.Routes) {
	t.routes = routes
	t.recompute(now)
}

// Rejoin exchanges updates with every neighbour, for a table that is made some
// time after its node restarted. The neighbours stay in use meanwhile.
func Rejoin(t *Table, now units.Time) {
	for i := range t.neighbours {
		t.neighbours[i].asking = true
		t.advertise(now, &t.chassis.Ports[i])
	}
}

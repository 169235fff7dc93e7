package balance

import "gselab/switchd/internal/chassis"

// Rotation takes the next hops in turn. It has a place among them for each prefix: with one for
// all destinations, flows in step with it would each keep to one port.
type Rotation []uint32

// NewRotation returns one that starts at random places.
func NewRotation(c *chassis.Chassis) Rotation {
	places, random := make(Rotation, len(c.Directory.Prefixes)), c.Random("turns")
	for i := range places {
		places[i] = random.Uint32()
	}
	return places
}

// Next returns the port whose turn it is.
func (r Rotation) Next(prefix uint16, live []uint16) uint16 {
	r[prefix]++
	return live[r[prefix]%uint32(len(live))]
}

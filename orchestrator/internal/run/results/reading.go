package results

import (
	"encoding/binary"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// A Reading is every counter of every node at one lab time. Most counters are
// zero and the rest small, so it is packed.
type Reading struct {
	End units.Time
	// Peaks replace the recent peaks, as those since the reading before. RaisePeaks fills it, node by node.
	Peaks []int64
	// packed has varints. For each node, each of its ports and each added group: the place,
	// from 1, and the value of each number that is not zero; and then a zero.
	packed []byte
}

// Clear empties the reading of nodes, and makes room for a little more than another holds.
func (r *Reading) Clear(like *Reading) {
	if size := len(like.packed); cap(r.packed) < size+size/16 {
		r.packed = make([]byte, 0, size+size/4)
	}
	r.packed = r.packed[:0]
}

// Add takes in the next node.
func (r *Reading) Add(c *device.Counters) {
	r.packed = pack(r.packed, nodeNumbers(), c)
	ofPort := portNumbers()
	for i := range c.Ports {
		r.packed = pack(r.packed, ofPort, &c.Ports[i])
	}
	for _, g := range addedGroups() {
		if start := g.find(c); start != nil {
			r.packed = pack(r.packed, g.numbers, start)
		} else {
			r.packed = append(r.packed, 0)
		}
	}
}

// take moves the first node into c, which has its number of ports. The added groups of c stay in place.
func (r *Reading) take(c *device.Counters) {
	*c = device.Counters{Ports: c.Ports, Added: c.Added}
	clear(c.Ports)
	r.packed = unpack(r.packed, nodeNumbers(), c)
	ofPort := portNumbers()
	for i := range c.Ports {
		r.packed = unpack(r.packed, ofPort, &c.Ports[i])
	}
	for _, g := range addedGroups() {
		start := g.in(c)
		for i := range g.numbers {
			*g.numbers[i].in(start) = 0
		}
		r.packed = unpack(r.packed, g.numbers, start)
	}
	r.Peaks = takePeaks(r.Peaks, c)
}

func pack[T any](packed []byte, numbers []number[T], from *T) []byte {
	for i := range numbers {
		if value := *numbers[i].in(from); value != 0 {
			packed = binary.AppendUvarint(binary.AppendUvarint(packed, uint64(i+1)), uint64(value))
		}
	}
	return append(packed, 0)
}

func unpack[T any](packed []byte, numbers []number[T], into *T) (rest []byte) {
	for packed[0] != 0 {
		place, n := binary.Uvarint(packed)
		value, m := binary.Uvarint(packed[n:])
		*numbers[place-1].in(into), packed = int64(value), packed[n+m:]
	}
	return packed[1:]
}

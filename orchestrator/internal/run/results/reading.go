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
	// Peaks replace the recent peaks, as those since the reading before. For each node
	// in turn it has those of the buffer, of the DGSQs, and of each port's queue.
	Peaks []int64
	// packed has varints. For each node, and then each of its ports: the place, from 1,
	// and the value of each number that is not zero; and then a zero.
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
	r.packed = pack(r.packed, nodeNumbers, c)
	for i := range c.Ports {
		r.packed = pack(r.packed, portNumbers, &c.Ports[i])
	}
}

// take moves the first node into c, which has its number of ports.
func (r *Reading) take(c *device.Counters) {
	*c = device.Counters{Ports: c.Ports}
	clear(c.Ports)
	r.packed = unpack(r.packed, nodeNumbers, c)
	c.RecentPeakBufferBytes, c.GSE.RecentPeakDGSQBytes = units.Bytes(r.Peaks[0]), units.Bytes(r.Peaks[1])
	for i := range c.Ports {
		r.packed = unpack(r.packed, portNumbers, &c.Ports[i])
		c.Ports[i].RecentPeakQueueBytes = units.Bytes(r.Peaks[NodePeaks+i])
	}
	r.Peaks = r.Peaks[NodePeaks+len(c.Ports):]
}

// NodePeaks is how many of a node's Peaks come before those of its ports.
const NodePeaks = 2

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

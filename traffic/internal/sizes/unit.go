package sizes

import (
	"errors"
	"fmt"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/table"
)

const (
	// ns2Packet is the payload by which ns-2's and pFabric's scripts multiply a size.
	ns2Packet = 1460
	// Few distributions in bytes start below tinySize, and none that is published in packets ends above mostPackets.
	tinySize    = 50
	mostPackets = 1e6
)

// inBytes returns the distribution of points whose sizes count unit.
func inBytes(points []point, unit units.Bytes) (*Distribution, error) {
	for i := range points {
		points[i].size *= float64(unit)
	}
	if largest := points[len(points)-1].size; largest > float64(Max) {
		return nil, fmt.Errorf("the largest size is %.0f bytes, and a flow has at most %dGiB; check size_unit", largest, Max/units.GiB)
	}
	d := newDistribution(points)
	if d.mean < 1 {
		return nil, errors.New("the mean size is under one byte; give sizes in bytes, or their unit as size_unit")
	}
	return d, nil
}

// warnOfPackets needs less evidence where the rows have ns-2's three columns.
func (f *File) warnOfPackets(first table.Row) {
	least := f.points[slices.IndexFunc(f.points, func(p point) bool { return p.size > 0 })].size
	largest := f.points[len(f.points)-1].size
	suspect := least < tinySize && largest <= mostPackets
	if len(first.Cells) == 3 {
		suspect = least < tinySize || least < ns2Packet && largest <= mostPackets
	}
	if suspect {
		f.warnf(first, "sizes from %g to %.0f look like packets, and are read as bytes, with a mean of %.0f; "+
			"add size_unit: %dB for packets as ns-2 and pFabric count them (a mean of %.0f bytes), or size_unit: 1B for bytes",
			least, largest, f.mean, ns2Packet, f.mean*ns2Packet)
	}
}

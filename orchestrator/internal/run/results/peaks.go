package results

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// PeakCount returns how many of a Reading's Peaks are those of a node with so many ports.
func PeakCount(ports int) int {
	count := 2 + ports
	for _, g := range addedGroups() {
		count += len(g.peaks)
	}
	return count
}

// RaisePeaks takes a node's recent peaks into the first of a Reading's Peaks, and returns the rest.
// Their order is the buffer, the DGSQs, each port's queue, and those of the added groups.
func RaisePeaks(peaks []int64, c *device.Counters) (rest []int64) {
	peaks[0], peaks[1] = max(peaks[0], int64(c.RecentPeakBufferBytes)), max(peaks[1], int64(c.GSE.RecentPeakDGSQBytes))
	peaks = peaks[2:]
	for i := range c.Ports {
		peaks[i] = max(peaks[i], int64(c.Ports[i].RecentPeakQueueBytes))
	}
	peaks = peaks[len(c.Ports):]
	for _, g := range addedGroups() {
		for i, peak := range g.peaks {
			peaks[i] = max(peaks[i], g.read(peak, c))
		}
		peaks = peaks[len(g.peaks):]
	}
	return peaks
}

// takePeaks is the reverse of RaisePeaks.
func takePeaks(peaks []int64, c *device.Counters) (rest []int64) {
	c.RecentPeakBufferBytes, c.GSE.RecentPeakDGSQBytes = units.Bytes(peaks[0]), units.Bytes(peaks[1])
	peaks = peaks[2:]
	for i := range c.Ports {
		c.Ports[i].RecentPeakQueueBytes = units.Bytes(peaks[i])
	}
	peaks = peaks[len(c.Ports):]
	for _, g := range addedGroups() {
		for i, peak := range g.peaks {
			*peak.in(g.in(c)) = peaks[i]
		}
		peaks = peaks[len(g.peaks):]
	}
	return peaks
}

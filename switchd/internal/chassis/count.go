package chassis

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

func (p *Port) countFrame(wire units.Bytes) {
	p.Counters.TxFrames++
	p.Counters.TxBytes += wire
}

// countSignal matches a RoCE packet as the ACLs of a switch would, by opcode and syndrome.
func countSignal(f *frame.Frame, cnps, naks *int64) {
	switch {
	case f.Opcode == frame.OpCNP:
		*cnps++
	case f.Opcode == frame.OpAck && f.Syndrome() == frame.SyndromeSequenceNAK:
		*naks++
	}
}

func (p *Port) sample(now units.Time, into *device.PortCounters) {
	p.Counters.PeakQueueBytes = max(p.Counters.PeakQueueBytes, p.Counters.RecentPeakQueueBytes)
	*into = p.Counters
	p.Counters.RecentPeakQueueBytes = p.Counters.QueueBytes
	if p.paused != 0 {
		into.PausedTime += now - p.pausedSince
	}
}

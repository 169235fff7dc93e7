package fibrechannel

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// longestRun of packets without a status keeps far inside the PSN space.
const longestRun = 1 << 20

// status leaves of RoCE's ACKs what an upper layer would send: one at the end
// of a message. The sender's timer and its resends get theirs too.
type status struct {
	config *device.Config
	// runs is indexed by half the number of a queue pair.
	runs []run
}

// run is what a queue pair has sent since it last asked for an ACK.
type run struct {
	// askAt is when the sender's timer needs an ACK.
	askAt      units.Time
	next       uint32
	midMessage bool
}

func (s *status) thin(now units.Time, f *frame.Frame) {
	// Nobody acknowledges the answer to a READ, and a window needs the ACKs that the NIC asks for.
	if f.QP&1 == 0 || s.config.Settings.NIC.Window > 0 || f.IsProbe() {
		return
	}
	for int(f.QP/2) >= len(s.runs) {
		s.runs = append(s.runs, run{})
	}
	r := &s.runs[f.QP/2]
	asks := f.EndsMessage() || f.PSN != r.next || r.midMessage && now >= r.askAt || f.PSN%longestRun == longestRun-1
	if asks || !r.midMessage {
		r.askAt = now + nic.AckTimeout(s.config, f.Dst)/4
	}
	f.Flags &^= frame.AckRequest
	if asks {
		f.Flags |= frame.AckRequest
	}
	r.next, r.midMessage = f.PSN+1, !f.EndsMessage()
}

package switchside

import "gselab/switchd/internal/buffer"

// Scheduling says where the DGSQs are.
type Scheduling uint8

// The choices.
const (
	Unscheduled Scheduling = iota
	InGSP
	// InGSPWithFeedback also tells each NIC how its DGSQs stand.
	InGSPWithFeedback
	InNIC
)

// Mode says which parts of GSE are on. The zero value is none.
type Mode struct {
	Scheduling Scheduling
	PKTCs      bool
}

// HasDGSQs reports whether the DGSQs are in the switches.
func (m Mode) HasDGSQs() bool { return m.Scheduling == InGSP || m.Scheduling == InGSPWithFeedback }

// feedbackShare multiplies a host's dynamic PFC threshold. Feedback keeps slow
// DGSQs short, so a small buffer can go to the few that need it.
const feedbackShare = 4

// ShareWithHost gives a host's port its claim on an idle GSP's memory.
func (m Mode) ShareWithHost(b *buffer.Buffer, port uint16) {
	buffer.Lend(b, port)
	if m.Scheduling == InGSPWithFeedback {
		buffer.Favour(b, port, feedbackShare)
	}
}

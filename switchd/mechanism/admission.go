package mechanism

import "gselab/switchd/internal/nic"

// Admission decides, per destination, when a NIC's packets may go. It calls NIC.Resume when it may admit what it has refused:
//
//	Demand(now units.Time, dst uint32, priority uint8, more units.Bytes)  wire bytes want to go, or no longer if negative
//	Admits(dst uint32, priority uint8, wire units.Bytes) bool             whether one packet of them may go now
//	Sent(now units.Time, f *frame.Frame)                                  it goes, and may be given a header
//	Receive(now units.Time, f *frame.Frame)                               a frame has come, which stays the NIC's
type Admission = nic.Admission

// NIC is a Chassis as an Admission sees it, whatever the transport. Resume has the packets to a
// destination asked about again, and SendControl sends a control message towards its Dst.
// `gselab explain` counts the wait before a Resume as one for a grant; ResumeFrom names another kind.
type NIC = nic.NIC

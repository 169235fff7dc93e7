package mechanism

import "gselab/switchd/internal/nic"

// Transport carries a host's messages in frames, usually of kinds of its own. It says with Port.Offer that
// it has data to send, and queues its short replies with Port.Send:
//
//	Post(now units.Time, m device.Message)                          start a message
//	Produce(now units.Time, out *Port, priority uint8) *frame.Frame  the wire is free; nil withdraws the offer
//	Receive(now units.Time, in *Port, f *frame.Frame)                a frame of any kind, which is gone after the call
//
// With the method Departing(now units.Time, out *Port, f *frame.Frame), it is told of each frame as it starts to leave.
// It adds the message bytes that it receives, each once, to Counters.NIC.GoodputBytes.
// If it obeys Message.Rate, it says so with the trait Paces.
type Transport = nic.Transport

// ExplainedTransport is a Transport that helps `gselab explain`:
//
//	Explain(f *frame.Frame) device.Packet   describe the data frame that Produce has just returned, and change nothing
//
// Without it, a frame counts for the oldest message to its host that has bytes left, or else as sent again,
// and a sender that leaves its link idle counts as rate limited.
type ExplainedTransport = nic.Explained

// AdmittedTransport is a Transport that can serve the schemes with an Admission:
//
//	Obey(a Admission)                   from now on, call its Demand, Admits and Sent for each data packet
//	Resume(now units.Time, dst uint32)  ask again about the packets that were not admitted
type AdmittedTransport = nic.Admitted

// Host is a Chassis as a Transport sees it:
//
//	Complete, Deliver                      tell the application of a message's end, and of one with Notify that has come
//	PortTo, Leads, OnReroute               a port that leads to a peer, whether another does, and news that this has changed
//	FlowTo                                 the rates, round trip and ACK timeout of the path to a peer
//	Congestion, NewPathChooser, Recovery   the scheme's choices on those axes, which the transport may use or ignore
type Host = nic.Host

package mechanism

import "gselab/switchd/internal/chassis"

// Traits is a set of facts about a mechanism. A scheme has those of all its mechanisms, and Has tests for any of them.
// Code that depends on another mechanism asks for a trait, never for a name.
type Traits = chassis.Traits

// The traits.
const (
	// Reorders says that a healthy fabric hands packets to the NIC out of order, and MayReorder that it now and then does.
	Reorders Traits = 1 << iota
	MayReorder
	// Selective says that the receiver keeps packets that come early, and that only lost ones are sent again.
	Selective

	// Lossless says that links are kept from overrunning their receivers: by Pauses, by Credits, or in some other way.
	Lossless
	Pauses
	// Credits also says that each lane has memory of its own.
	Credits

	// MarksECN and MarksFECN say which bit switches set in packets that meet congestion.
	MarksECN
	MarksFECN
	// FollowsCNPs says that a sender's rate follows the CNPs that answer ECN marks, and FollowsBECNs the same of FECN marks.
	FollowsCNPs
	FollowsBECNs

	// WaitsForControl says that data may wait until a request and its answer have crossed the switches.
	WaitsForControl
	// Grants says that data waits for grants from the egress, and ClearToSend that it waits for the receiver's memory.
	Grants
	ClearToSend
	// PKTCs says that the edge switches number packets, spray them in PKTCs and put them back in order.
	PKTCs
	// Circuits says that some priorities may keep to a path that is set up for them.
	Circuits

	// RoCE says that messages travel in frames of kind frame.RoCE, and NeedsRoCE that the mechanism works on no others.
	RoCE
	NeedsRoCE

	// ReceiverCredits says that data waits for credit from the receiving NIC, and CarriesCredits that the transport can bring it.
	ReceiverCredits
	CarriesCredits
	// WritesOnly says that the transport has no operation but WRITE, so that a lab with another is refused.
	WritesOnly
	// MarksPickPaths says that senders take a mark for a bad path, so that by default ports to hosts, which all paths share, do not mark.
	MarksPickPaths
	// Unordered says that the receiver uses each packet as it comes, so that none need wait for an earlier one.
	Unordered
	// Paces says that the transport obeys Message.Rate. Without it, a message that has one is refused.
	Paces
)

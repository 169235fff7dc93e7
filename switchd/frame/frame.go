// Package frame holds what travels on a link: the Frame that devices work on,
// and the codec between a Frame and the bytes of a real Ethernet frame.
package frame

import "gselab/switchd/units"

// Kind says which protocol a frame belongs to, and so which fields it uses.
type Kind uint8

// The built-in kinds; NewKind adds others. Those from Routes to Management, and from Credit on,
// are control messages, and share the layout that KindSpec describes. The mechanism that owns
// a kind names its fields, and docs/reference/wire-format.md lists them all.
const (
	// RoCE is a RoCEv2 packet: data, ACK, NAK or CNP.
	RoCE Kind = iota + 1
	// PFC is an 802.1Qbb frame. Opcode is the mask of priorities, Arg their
	// quanta, and Src the sending node.
	PFC
	// Routes lists, as a bitmap in its body, the prefixes that its sender cannot reach.
	Routes
	// RoutesAck confirms one version of that list.
	RoutesAck
	// Request asks the egress for credit up to GSE.Offset for the DGSQ from
	// Src to Dst at the priority in Opcode. GSE.Seq is the credit that the DGSQ
	// already has, and Arg counts the repetitions of an unanswered request.
	Request
	// Grant answers a Request: the DGSQ from Dst to Src may send up to
	// GSE.Offset. Arg is the newly granted part, which switches on the way meter,
	// and GSE.Seq the nanoseconds that it has waited in them. GSE.PKTC is the
	// extra push, in full grants. With BECN it
	// grants nothing, and calls for that DGSQ to be made.
	Grant
	// Notice tells a neighbour that the way to GSE.DstGSP is congested for
	// Arg nanoseconds. Opcode says for what: 0 grants, 1 data.
	Notice
	// Feedback lets the NIC at Dst send GSE.Offset more bytes to the host Src,
	// at the priority in Opcode, within the next Arg nanoseconds.
	Feedback
	// Probe is a keep-alive: Opcode 0 asks the neighbour for an echo, 1 is the echo,
	// and 2 asks from an end that has given the link up.
	Probe
	// FECChoice names the code with Arg symbols in a codeword. Opcode 0 asks the
	// neighbour to send with it, and 1 confirms that.
	FECChoice
	// Management is a message between GSOS and a switch, in its body.
	Management
	// LLDP is an 802.1AB frame from Src, whose body is its TLVs through the End
	// TLV. It carries no other field, and is read with ControlPriority.
	LLDP
	// Opaque is an ARP or IPv4 frame of a Linux host, whole in its body; see
	// Pool.Wrap. Its GSE header is AfterMAC or Outer. It is data at priority 0, with the opcode OpSendOnly, or
	// OpSendFirst in the midst of a TCP stream, unless it is another stack's RoCEv2.
	// That has the Priority, Flags, SrcPort and PSN of its headers, and CE and FECN
	// reach the wire. Its Opcode is only its part: OpSendMiddle or OpSendLast for data, OpAck or OpCNP.
	// Payload counts data's extension headers and pad too, and QP holds an acknowledgement's syndrome.
	Opaque
	// Mirror is an ERSPAN type II packet whose body is the mirrored frame. SrcPort
	// is the session, PSN the GRE sequence number, and QP the index: the port mirrored.
	Mirror
	// Pause is an 802.3x frame. Arg is its quanta, and Src the sending node.
	Pause
	// Credit tells a neighbour how much it may send on a lane, or how much was sent.
	Credit
	// PortStatus tells a neighbour that a port of its sender is congested.
	PortStatus
	// LinkAck confirms a link's frames, or asks for them again.
	LinkAck
	// Path passes between a NIC and the fabric manager.
	Path
	// Circuit sets up or ends a Fibre Channel connection, hop by hop.
	Circuit
	// Schedule is a control operation of Scheduled Transfer.
	Schedule
	// MarkerRequest goes from the egress GSE.DstGSP to GSE.SrcGSP, and asks for Markers at this Priority.
	// GSE.Seq and GSE.Offset are the high and low half of its time. With BECN it also asks for no spraying.
	MarkerRequest
	// Marker answers with the same fields, in the queues of the data. It shows that nothing older is left on its way.
	Marker
)

// Flags are the single bits of a frame's headers.
type Flags uint8

// The flags.
const (
	ECT        Flags = 1 << iota // ECN-capable transport
	CE                           // congestion experienced; only with ECT
	AckRequest                   // BTH AckReq
	FECN                         // BTH forward congestion notification
	BECN                         // BTH backward congestion notification
	Tagged                       // has an 802.1Q tag, of TagSize bytes, whose PCP is the priority
	V1                           // RoCEv1: a GRH in the place of IP and UDP, so neither ECN nor SrcPort
	Sequenced                    // on a link with retry; see Frame.Sequence
)

// Priorities is the number of traffic classes.
const Priorities = 8

// The priorities with a fixed use.
const (
	DataPriority    = 3 // where RoCE data goes unless told otherwise (DSCP 26)
	CNPPriority     = 6 // DSCP 48
	ControlPriority = 7 // the fabric's own messages
)

// Frame is a frame in decoded form, one cache line long. Payload bytes are
// counted, not stored. Whoever holds a frame owns it, until it is sent or freed.
type Frame struct {
	next *Frame

	// At is scratch for the holder and is not on the wire.
	At units.Time

	// Src and Dst are node numbers; addresses are derived from them.
	Src, Dst uint32
	// QP and PSN are the BTH's 24-bit destination queue pair and sequence number.
	QP, PSN uint32
	// Arg depends on the kind. For RoCE it is the message length (RETH), the
	// syndrome and MSN (AETH), or the immediate data, as the opcode says.
	Arg uint32

	GSE GSEHeader

	// Size runs from the destination address to the FCS.
	Size uint16
	// Payload is the number of message bytes, without padding.
	Payload uint16
	// SrcPort is the UDP source port, the entropy for ECMP.
	SrcPort uint16
	// In is scratch for the holder and is not on the wire, unless the frame is Sequenced.
	In uint16

	Kind     Kind
	Opcode   uint8
	Priority uint8
	Flags    Flags
}

// Wire returns the link time that f takes, in bytes: its size, preamble and gap.
func (f *Frame) Wire() units.Bytes { return units.Bytes(f.Size) + PreambleAndGap }

package frame

import "gselab/switchd/frame/internal/rocev2"

// RoCEv2 from another stack is an opaque frame, whose fields say what a switch would read of its headers.

// An opcode's top three bits are its service, and the rest its operation.
const (
	operationMask = 1<<5 - 1

	serviceRC, serviceUC, serviceRD, serviceXRC = 0 << 5, 1 << 5, 2 << 5, 5 << 5

	// continuing has the operations after which more of the message follows.
	continuing = 1<<OpSendFirst | 1<<OpSendMiddle | 1<<OpWriteFirst | 1<<OpWriteMiddle | 1<<OpReadResponseFirst | 1<<OpReadResponseMiddle
	// rdethSize is that of the header that the reliable datagram service puts before an AETH.
	rdethSize = 4
)

// transportOf returns a frame's RoCEv2 packet from its BTH through its ICRC, or nil if it has none.
// The frame has at least the smallest size.
func transportOf(plain []byte) []byte {
	udpAt, end := afterIPv4(plain), ethernetSize+int(network.Uint16(plain[ipLengthAt:]))
	isWholeUDP := network.Uint16(plain[addressesSize:]) == etherTypeIPv4 && plain[ipProtocolAt] == protocolUDP &&
		network.Uint16(plain[ipFragmentAt:])&(moreFragments|fragmentOffsetMask) == 0
	if !isWholeUDP || end > len(plain) || end < udpAt+udpSize+bthSize+icrcSize || network.Uint16(plain[udpAt+2:]) != rocev2.Port {
		return nil
	}
	return plain[udpAt+udpSize : end]
}

// guessOwn fills in f as if a device had sent plain, and reports whether one could have. It checks no checksum.
func guessOwn(plain []byte, f *Frame) bool {
	var packet rocev2.Packet
	transport := transportOf(plain)
	if transport == nil || !isOwnOpcode(transport[0]) || packet.ReadFromBTH(transport) != nil || readTransport(&packet, f) != nil {
		return false
	}
	f.Src, f.Dst = network.Uint32(plain[ipSourceAt:])-firstAddress, network.Uint32(plain[ipDestinationAt:])-firstAddress
	f.SrcPort = network.Uint16(plain[afterIPAt:])
	readTrafficClass(plain[ipClassAt], f)
	return true
}

// readForeign fills in the fields that the kind Opaque describes. Like a switch, it does not look at the ICRC.
func readForeign(plain, transport []byte, f *Frame) {
	bth, rest := rocev2.ReadBTH(transport), transport[bthSize:len(transport)-icrcSize]
	f.SrcPort, f.PSN = network.Uint16(plain[afterIPv4(plain):]), bth.PSN
	f.Flags = AckRequest.when(bth.AckRequest) | FECN.when(bth.FECN) | BECN.when(bth.BECN)
	readTrafficClass(plain[ipClassAt], f)

	service, operation := bth.Opcode&^operationMask, bth.Opcode&operationMask
	reliable := service == serviceRC || service == serviceRD || service == serviceXRC
	aethAt := 0
	if service == serviceRD {
		aethAt = rdethSize
	}
	switch {
	case bth.Opcode == OpCNP:
		f.Opcode = OpCNP
	case reliable && operation == OpAck && len(rest) >= aethAt+aethSize:
		f.Opcode, f.QP = OpAck, uint32(rest[aethAt])
	case (reliable || service == serviceUC) && inSet(continuing, operation):
		f.Opcode, f.Payload = OpSendMiddle, uint16(len(rest))
	default:
		f.Opcode, f.Payload = OpSendLast, uint16(len(rest))
	}
}

// putMarks writes what switches have set in f into plain, a copy of its body. The ICRC covers neither mark.
func putMarks(plain []byte, f *Frame) {
	if f.Flags&(CE|FECN) == 0 || !f.IsRoCE() {
		return
	}
	udpAt := afterIPv4(plain)
	if f.Flags&CE != 0 && plain[ipClassAt]&ecnMask != ecnCE {
		plain[ipClassAt] |= ecnCE
		rocev2.Relabel(plain[ethernetSize:udpAt], protocolUDP, 0)
	}
	if f.Flags&FECN != 0 {
		rocev2.SetFECN(plain[udpAt:])
	}
}

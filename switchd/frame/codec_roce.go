package frame

import (
	"fmt"

	"gselab/switchd/frame/internal/rocev2"
)

const (
	// firstAddress is 10.0.0.1, the address of node 0.
	firstAddress = 10<<24 | 1

	ipv4NoOptions = 0x45
	dontFragment  = 0x4000
	timeToLive    = 64
	protocolUDP   = 17

	// dataDSCP is the custom for RoCE data. Other priorities use their class selector.
	dataDSCP = 26
	ecnMask  = 0b11
	ecnECT0  = 0b10
	ecnCE    = 0b11

	// rethLengthAt skips the virtual address and key, which stay zero.
	rethLengthAt = 12
	// addendAt is the low word of the AtomicETH's add data, and originalAt that of the AtomicAckETH.
	addendAt, originalAt = 16, aethSize + 4
	originalMask         = 1<<24 - 1
)

// putRoCE writes f from its EtherType on, into zeros.
func (p *Pool) putRoCE(b []byte, f *Frame) {
	ip := putUDPHeaders(b, f, rocev2.Port, transportSize(f))
	putTransport(ip[ipv4Size+udpSize:], f)
	p.own().roce.Seal(ip)
}

// transportSize is the length of f from its BTH through its ICRC.
func transportSize(f *Frame) int {
	return bthSize + extensionSize(f.Opcode) + int(f.Payload) + int(-f.Payload&3) + icrcSize
}

// putTransport writes f from its BTH on, into zeros.
func putTransport(b []byte, f *Frame) {
	bth := rocev2.BTH{
		Opcode: f.Opcode, Pad: uint8(-f.Payload & 3), QP: f.QP, PSN: f.PSN,
		FECN: f.Flags&FECN != 0, BECN: f.Flags&BECN != 0, AckRequest: f.Flags&AckRequest != 0,
	}
	bth.Put(b)

	extensions := b[bthSize:]
	if f.Opcode == OpWriteOnlyImm {
		network.PutUint32(extensions[rethLengthAt:], uint32(f.Payload))
	}
	switch {
	case f.Opcode == OpFetchAdd:
		network.PutUint32(extensions[addendAt:], f.Arg)
	case f.Opcode == OpAtomicAck:
		extensions[0] = f.Syndrome()
		network.PutUint32(extensions[originalAt:], f.Arg&originalMask)
	case carriesArg(f.Opcode):
		network.PutUint32(extensions[extensionSize(f.Opcode)-4:], f.Arg)
	}
}

// readRoCE reads b, which follows etherType in a frame.
func (p *Pool) readRoCE(etherType uint16, b []byte, f *Frame) error {
	packet, err := p.own().roce.Read(etherType, b)
	if err != nil {
		return err
	}
	if !packet.Src.Is4() {
		return fmt.Errorf("the packet from %v is RoCEv2 over IPv6, and nodes have IPv4 addresses", packet.Src)
	}
	if err := readTransport(packet, f); err != nil {
		return err
	}
	src, dst := packet.Src.As4(), packet.Dst.As4()
	f.Src, f.Dst = network.Uint32(src[:])-firstAddress, network.Uint32(dst[:])-firstAddress
	f.SrcPort = packet.SrcPort
	readTrafficClass(packet.TrafficClass, f)
	return nil
}

// readTransport fills in f what the BTH and the headers after it say. It replaces the flags.
func readTransport(packet *rocev2.Packet, f *Frame) error {
	extension := extensionSize(packet.Opcode)
	payload := len(packet.Rest) - extension
	switch {
	case !isOwnOpcode(packet.Opcode):
		return fmt.Errorf("RoCEv2 opcode %#02x is not one that the devices use", packet.Opcode)
	case payload < 0 || payload > MaxPayload || int(packet.Pad) != -payload&3:
		return rocev2.ErrLength
	}
	f.Kind, f.Opcode, f.Payload, f.QP, f.PSN = RoCE, packet.Opcode, uint16(payload), packet.QP, packet.PSN
	f.Flags = AckRequest.when(packet.AckRequest) | FECN.when(packet.FECN) | BECN.when(packet.BECN)
	switch {
	case f.Opcode == OpFetchAdd:
		f.Arg = network.Uint32(packet.Rest[addendAt:])
	case f.Opcode == OpAtomicAck:
		f.Arg = uint32(packet.Rest[0])<<24 | network.Uint32(packet.Rest[originalAt:])&originalMask
	case carriesArg(f.Opcode):
		f.Arg = network.Uint32(packet.Rest[extension-4:])
	}
	return nil
}

func isOwnOpcode(opcode uint8) bool {
	return opcode <= OpAck || opcode == OpCNP || inSet(atomic, opcode)
}

// carriesArg reports whether the opcode has a place for Frame.Arg. But for the
// atomics, that is the last word of its extension headers.
func carriesArg(opcode uint8) bool { return inSet(withRETH|withAETH|withImm, opcode) }

func trafficClass(f *Frame) uint8 {
	dscp := 8 * f.Priority
	if f.Priority == DataPriority {
		dscp = dataDSCP
	}
	switch {
	case f.Flags&CE != 0:
		return dscp<<2 | ecnCE
	case f.Flags&ECT != 0:
		return dscp<<2 | ecnECT0
	}
	return dscp << 2
}

func readTrafficClass(class uint8, f *Frame) {
	ecn := class & ecnMask
	f.Priority = class >> 5
	f.Flags |= ECT.when(ecn != 0) | CE.when(ecn == ecnCE)
}

func (flags Flags) when(set bool) Flags {
	if set {
		return flags
	}
	return 0
}

package frame

import "gselab/switchd/frame/internal/rocev2"

// A packet with a GSE header is the plain packet with another front. The
// encoder writes the plain one at the end of the frame, and then the front.

const (
	// These stand in the place of the kind.
	carriesPacket Kind = 0
	carriesFrame  Kind = 1

	// gspPrefix opens the addresses of an outer header. The GSP's number follows.
	gspPrefix = 0x0201

	// The redefined MAC header. It keeps an EtherType in the usual place, or a
	// kernel would take some values there for a VLAN tag, and remove them.
	inMACDstGSPAt     = 0
	inMACSrcGSPAt     = 2
	inMACSeqAt        = 4
	inMACOffsetAt     = 8
	inMACFormatAt     = 14 // inMACMark, three bits of priority, inMACTagged, and three of version
	inMACGenerationAt = 15
	inMACPKTCAt       = 16
	inMACSize         = 18
	// inMACMark is a bit that is never set in the version of the other layouts.
	inMACMark = 0x80
	// inMACTagged stands for the EtherType of a VLAN tag, the rest of which follows the header.
	inMACTagged = 0x08

	// protocolGSE is the first that RFC 3692 keeps for experiments.
	protocolGSE = 253
	afterIPAt   = ethernetSize + ipv4Size
	// afterIPOpening stands in the place of the EtherType: the next protocol, and the header's length.
	afterIPOpening = protocolUDP<<8 | gseSize
)

// putPacket writes a transport's packet or an opaque frame, with its GSE header if it has one, into zeros.
func (p *Pool) putPacket(b []byte, f *Frame) {
	plain := b[f.GSE.Placement.Overhead():]
	if f.Kind == Opaque {
		copy(plain, p.Body(f))
		putMarks(plain, f)
	} else {
		putAddresses(plain, f)
		switch packet := putTag(plain[addressesSize:], f); {
		case f.Kind != RoCE:
			p.putUDP(packet, f)
		case f.Flags&V1 != 0:
			p.putRoCEv1(packet, f)
		default:
			p.putRoCE(packet, f)
		}
	}
	switch f.GSE.Placement {
	case AfterMAC:
		copy(b, plain[:addressesSize])
		putGSE(b[addressesSize:], carriesPacket, f)
	case Outer:
		putMAC(b, gspPrefix, uint32(f.GSE.DstGSP))
		putMAC(b[macSize:], gspPrefix, uint32(f.GSE.SrcGSP))
		putGSE(b[addressesSize:], carriesFrame, f)
	case InMAC:
		putInMAC(b, f)
	case AfterIP:
		at := afterIPAt + f.tagSize()
		copy(b, plain[:at])
		rocev2.Relabel(b[at-ipv4Size:at], protocolGSE, gseSize)
		putGSE(b[at:], carriesPacket, f)
		network.PutUint16(b[at:], afterIPOpening)
	}
}

// placementOf tells from the bytes of a packet where its GSE header is.
func placementOf(b []byte) Placement {
	etherType := network.Uint16(b[addressesSize:])
	switch inner, ip := skipTag(etherType, b[ethernetSize:]); {
	case inner == etherTypeIPv4 && ip[0] == ipv4NoOptions && ip[9] == protocolGSE:
		return AfterIP
	case etherType != etherTypeGSE:
		return NoHeader
	case b[inMACFormatAt]&inMACMark != 0:
		return InMAC
	case Kind(b[addressesSize+kindAt]) == carriesFrame:
		return Outer
	}
	return AfterMAC
}

// readPacket is the reverse of putPacket.
func (p *Pool) readPacket(b []byte, f *Frame) (err error) {
	f.GSE.Placement = placementOf(b)
	plain := b[f.GSE.Placement.Overhead():]
	etherType, packet := network.Uint16(plain[addressesSize:]), plain[ethernetSize:]
	switch f.GSE.Placement {
	case AfterMAC, Outer:
		err = readGSE(b[addressesSize:], f)
	case InMAC:
		etherType, err = readInMAC(b, f)
	case AfterIP:
		etherType, packet = network.Uint16(b[addressesSize:]), b[ethernetSize:]
	}
	tagged, pcp := etherType == etherTypeVLAN, uint8(network.Uint16(packet)>>pcpShift)
	etherType, packet = skipTag(etherType, packet)
	if f.GSE.Placement == AfterIP {
		packet, err = p.readAfterIP(packet, f)
	}
	if err != nil {
		return err
	}
	switch {
	case etherType == rocev2.EtherTypeV1 && f.GSE.Placement != InMAC:
		err = p.readRoCEv1(packet, f)
	case isForCodec(etherType, packet):
		err = p.readUDP(packet, f)
	default:
		err = p.readRoCE(etherType, packet, f)
	}
	if tagged {
		f.Priority, f.Flags = pcp, f.Flags|Tagged
	}
	return err
}

func putInMAC(b []byte, f *Frame) {
	network.PutUint16(b[inMACDstGSPAt:], f.GSE.DstGSP)
	network.PutUint16(b[inMACSrcGSPAt:], f.GSE.SrcGSP)
	network.PutUint32(b[inMACSeqAt:], f.GSE.Seq)
	network.PutUint32(b[inMACOffsetAt:], f.GSE.Offset)
	network.PutUint16(b[addressesSize:], etherTypeGSE)
	b[inMACFormatAt], b[inMACGenerationAt] = inMACMark|f.Priority<<4|gseVersion, f.GSE.Generation
	network.PutUint16(b[inMACPKTCAt:], f.GSE.PKTC)
	if f.Flags&Tagged != 0 {
		b[inMACFormatAt] |= inMACTagged
	}
}

// readInMAC returns the EtherType that the header has replaced.
func readInMAC(b []byte, f *Frame) (etherType uint16, err error) {
	f.GSE.DstGSP, f.GSE.SrcGSP = network.Uint16(b[inMACDstGSPAt:]), network.Uint16(b[inMACSrcGSPAt:])
	f.GSE.Seq, f.GSE.Offset = network.Uint32(b[inMACSeqAt:]), network.Uint32(b[inMACOffsetAt:])
	f.GSE.Generation, f.GSE.PKTC = b[inMACGenerationAt], network.Uint16(b[inMACPKTCAt:])
	etherType = etherTypeIPv4
	if b[inMACFormatAt]&inMACTagged != 0 {
		etherType = etherTypeVLAN
	}
	return etherType, checkVersion(b[inMACFormatAt] & (inMACTagged - 1))
}

// readAfterIP returns the IP packet b as its sender made it, which is what the
// ICRC covers. It is valid until the next call.
func (p *Pool) readAfterIP(b []byte, f *Frame) ([]byte, error) {
	ip, header := b[:ipv4Size], b[ipv4Size:]
	if err := rocev2.CheckIPv4(ip); err != nil {
		return nil, err
	}
	if network.Uint16(header) != afterIPOpening || Kind(header[kindAt]) != carriesPacket {
		return nil, errNotGSE
	}
	// A length of zero would stand for "all that follows".
	if network.Uint16(ip[2:]) < ipv4Size+gseSize+udpSize {
		return nil, rocev2.ErrLength
	}
	own := p.own()
	own.restored = append(append(own.restored[:0], ip...), header[gseSize:]...)
	rocev2.Relabel(own.restored[:ipv4Size], protocolUDP, -gseSize)
	return own.restored, readGSE(header, f)
}

package frame

import (
	"bytes"
	"errors"

	"gselab/switchd/frame/internal/rocev2"
)

const (
	etherTypeARP = 0x0806
	protocolTCP  = 6

	// Offsets in the frame.
	arpSenderAt     = ethernetSize + 14
	arpTargetAt     = ethernetSize + 24
	ipClassAt       = ethernetSize + 1
	ipLengthAt      = ethernetSize + 2
	ipFragmentAt    = ethernetSize + 6
	ipProtocolAt    = ethernetSize + 9
	ipSourceAt      = ethernetSize + 12
	ipDestinationAt = ethernetSize + 16

	fragmentOffsetMask = 1<<13 - 1
	moreFragments      = 1 << 13

	// groupBit, in an address's first byte, makes it multicast or broadcast.
	groupBit = 1
	// opaqueNodes is the number of addresses from 10.0.0.1 to the end of 10.0.0.0/16.
	opaqueNodes = 1<<16 - 1
)

var errNotCarried = errors.New("another stack's RoCE is carried only as untagged RoCEv2 between hosts of 10.0.0.0/16")

// MAC returns the Ethernet address of a node.
func MAC(node uint32) (mac [6]byte) {
	putMAC(mac[:], macPrefix, node)
	return mac
}

// IPv4 returns the IP address of a node.
func IPv4(node uint32) (address [4]byte) {
	network.PutUint32(address[:], firstAddress+node)
	return address
}

// OpaqueSize returns the size of an opaque frame whose packet, after the
// Ethernet header, has this length.
func OpaqueSize(packet int) int { return max(MinSize, ethernetSize+packet+fcsSize) }

// Wrap makes an Opaque frame of a copy of b, an Ethernet frame without its FCS.
// It returns nil unless b is ARP or unicast IPv4 from one node's address to another's,
// and cannot be taken for ERSPAN, a kind with a Codec or a packet with a GSE header.
// A node is known by its own MAC, or else by its IPv4 address.
func (p *Pool) Wrap(b []byte) *Frame {
	if len(b) < MinSize-fcsSize {
		var padded [MinSize - fcsSize]byte
		copy(padded[:], b)
		b = padded[:]
	}
	f := p.New()
	if !p.readOpaque(b[:addressesSize], b, f) {
		p.Free(f)
		return nil
	}
	f.Size = p.bareSize(f)
	return f
}

// DecodeAny is Decode for a link that may also carry opaque frames. It loses nothing of a host's packet:
// one is of the kind RoCE only if Encode gives the same bytes again, and is otherwise Opaque.
func (p *Pool) DecodeAny(b []byte) (*Frame, error) { return p.decode(b, (*Pool).decodeBareOrOpaque) }

func (p *Pool) decodeBareOrOpaque(b []byte) (*Frame, error) {
	f := p.New()
	if p.readHostFrame(b, f) {
		f.Size = p.bareSize(f)
		return f, nil
	}
	p.Free(f)
	f, err := p.decodeBare(b)
	if err == nil && f.Kind == RoCE && !p.encodesTo(f, b) {
		p.Free(f)
		return nil, errNotCarried
	}
	return f, err
}

// readHostFrame fills in f and returns true if b is opaque, or is the devices' RoCEv2 in a layout that an opaque frame could have.
func (p *Pool) readHostFrame(b []byte, f *Frame) bool {
	f.GSE.Placement = placementOf(b)
	addresses, plain := b[:addressesSize], b[f.GSE.Placement.Overhead():]
	switch f.GSE.Placement {
	case InMAC, AfterIP:
		return false
	case Outer:
		addresses = plain[:addressesSize]
	}
	if len(plain) < MinSize-fcsSize {
		return false
	}
	if f.GSE.Placement != NoHeader && (isControl(b[addressesSize:]) || readGSE(b[addressesSize:], f) != nil) {
		return false
	}
	if guessOwn(plain, f) && p.encodesTo(f, b) {
		return true
	}
	*f = Frame{GSE: f.GSE}
	return p.readOpaque(addresses, plain, f)
}

// encodesTo reports whether b is f without its shims. If so, its checksums are right too.
func (p *Pool) encodesTo(f *Frame, b []byte) bool {
	if int(p.bareSize(f)) != len(b)+fcsSize {
		return false
	}
	own := p.own()
	own.encoded = append(own.encoded[:0], make([]byte, len(b))...)
	p.putPacket(own.encoded, f)
	return bytes.Equal(own.encoded, b)
}

// readOpaque fills in f and returns true if plain is an opaque frame. Its
// addresses are given apart, as a GSE header may have come after them.
func (p *Pool) readOpaque(addresses, plain []byte, f *Frame) bool {
	if len(plain) > maxBody || addresses[macSize]&groupBit != 0 {
		return false
	}
	// Each frame is a whole message to a DGSQ, which then asks for its grant at once.
	f.Opcode = OpSendOnly
	switch network.Uint16(plain[addressesSize:]) {
	case etherTypeARP: // a broadcast goes only to the node that can answer it
		f.Src, f.Dst = nodeOf(addresses[macSize:], plain[arpSenderAt:]), nodeOf(addresses, plain[arpTargetAt:])
	case etherTypeIPv4:
		if addresses[0]&groupBit != 0 || !readIPv4(plain, f) {
			return false
		}
		f.Src, f.Dst = nodeOf(addresses[macSize:], plain[ipSourceAt:]), nodeOf(addresses, plain[ipDestinationAt:])
	default:
		return false
	}
	if max(f.Src, f.Dst) >= opaqueNodes {
		return false
	}
	f.Kind = Opaque
	p.SetBody(f, plain)
	copy(p.Body(f), addresses)
	return true
}

// nodeOf returns the node that has a MAC of its own, or else the one with the IPv4 address.
func nodeOf(mac, ip []byte) uint32 {
	if node := nodeOfMAC(mac); network.Uint16(mac) == macPrefix && node < opaqueNodes {
		return node
	}
	return network.Uint32(ip) - firstAddress
}

// afterIPv4 returns the offset of what follows the IPv4 header of a frame.
func afterIPv4(plain []byte) int { return ethernetSize + 4*int(plain[ethernetSize]&0xF) }

// readIPv4 fills in what switches go by, and reports whether the packet is sound and none of the fabric's own.
func readIPv4(plain []byte, f *Frame) bool {
	portsAt, protocol := afterIPv4(plain), plain[ipProtocolAt]
	if portsAt < afterIPAt || portsAt+4 > len(plain) || protocol == protocolGSE || isMirror(plain) {
		return false
	}
	src, dst, fragment := network.Uint16(plain[portsAt:]), network.Uint16(plain[portsAt+2:]), network.Uint16(plain[ipFragmentAt:])
	if protocol == protocolUDP && hasCodec(dst) && fragment&fragmentOffsetMask == 0 {
		return false
	}
	switch transport := transportOf(plain); {
	case transport != nil:
		readForeign(plain, transport, f)
	// Only the first fragment has ports, and all must take one path.
	case (protocol == protocolTCP || protocol == protocolUDP) && fragment&(moreFragments|fragmentOffsetMask) == 0:
		f.SrcPort = src ^ dst
		if protocol == protocolTCP && isMidStream(plain[portsAt:]) {
			f.Opcode = OpSendFirst
		}
	}
	return rocev2.CheckIPv4(plain[ethernetSize:portsAt]) == nil
}

// isMidStream reports whether more is to follow a TCP segment: it is long, and has no flag but ACK. A DGSQ asks for several such at once.
func isMidStream(segment []byte) bool {
	const flagsAt, ackOnly, long = 13, 0x10, 512
	return len(segment) >= long && segment[flagsAt] == ackOnly
}

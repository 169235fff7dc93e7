package frame

import "gselab/switchd/frame/internal/rocev2"

const (
	etherTypeARP = 0x0806
	protocolTCP  = 6

	// Offsets in the frame.
	arpTargetAt  = ethernetSize + 24
	ipFragmentAt = ethernetSize + 6
	ipProtocolAt = ethernetSize + 9

	fragmentOffsetMask = 1<<13 - 1
	moreFragments      = 1 << 13
)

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
// It returns nil unless b is ARP or IPv4 from one node's address to another's,
// and cannot be taken for RoCEv2, ERSPAN, a kind with a Codec or a packet with a GSE header.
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

// DecodeAny is Decode for a link that may also carry opaque frames. They are
// tried last, so they cost RoCE nothing.
func (p *Pool) DecodeAny(b []byte) (*Frame, error) { return p.decode(b, (*Pool).decodeBareOrOpaque) }

func (p *Pool) decodeBareOrOpaque(b []byte) (*Frame, error) {
	f, err := p.decodeBare(b)
	if err == nil {
		return f, nil
	}
	f = p.New()
	f.GSE.Placement = placementOf(b)
	plain := b[f.GSE.Placement.Overhead():]
	var read bool
	switch f.GSE.Placement {
	case NoHeader:
		read = p.readOpaque(b[:addressesSize], b, f)
	case AfterMAC:
		read = readGSE(b[addressesSize:], f) == nil && p.readOpaque(b[:addressesSize], plain, f)
	case Outer:
		read = readGSE(b[addressesSize:], f) == nil && p.readOpaque(plain[:addressesSize], plain, f)
	}
	if !read {
		p.Free(f)
		return nil, err
	}
	f.Size = p.bareSize(f)
	return f, nil
}

// readOpaque fills in f and returns true if plain is an opaque frame. Its
// addresses are given apart, as a GSE header may have come after them.
func (p *Pool) readOpaque(addresses, plain []byte, f *Frame) bool {
	if len(plain) < MinSize-fcsSize || len(plain) > maxBody {
		return false
	}
	dst, unicast := nodeOfMAC(addresses), network.Uint16(addresses) == macPrefix
	var entropy uint16
	switch network.Uint16(plain[addressesSize:]) {
	case etherTypeARP:
		if !unicast { // the question goes only to the node that can answer it
			dst, unicast = network.Uint32(plain[arpTargetAt:])-firstAddress, true
		}
	case etherTypeIPv4:
		var ordinary bool
		entropy, ordinary = inspectIPv4(plain)
		if !ordinary {
			return false
		}
	default:
		return false
	}
	if !unicast || network.Uint16(addresses[macSize:]) != macPrefix {
		return false
	}
	// Each frame is a whole message to a DGSQ, which then asks for its grant at once.
	f.Kind, f.Opcode, f.SrcPort = Opaque, OpSendOnly, entropy
	f.Src, f.Dst = nodeOfMAC(addresses[macSize:]), dst
	p.SetBody(f, plain)
	copy(p.Body(f), addresses)
	return true
}

// inspectIPv4 returns what ECMP hashes of a packet's ports, and whether it is
// sound and none of the fabric's own.
func inspectIPv4(plain []byte) (entropy uint16, ordinary bool) {
	portsAt, protocol := ethernetSize+4*int(plain[ethernetSize]&0xF), plain[ipProtocolAt]
	if portsAt < afterIPAt || portsAt+4 > len(plain) || protocol == protocolGSE || isMirror(plain) {
		return 0, false
	}
	src, dst, fragment := network.Uint16(plain[portsAt:]), network.Uint16(plain[portsAt+2:]), network.Uint16(plain[ipFragmentAt:])
	if protocol == protocolUDP && (dst == rocev2.Port || hasCodec(dst)) && fragment&fragmentOffsetMask == 0 {
		return 0, false
	}
	// Only the first fragment has ports, and all must take one path.
	if (protocol == protocolTCP || protocol == protocolUDP) && fragment&(moreFragments|fragmentOffsetMask) == 0 {
		entropy = src ^ dst
	}
	return entropy, rocev2.CheckIPv4(plain[ethernetSize:portsAt]) == nil
}

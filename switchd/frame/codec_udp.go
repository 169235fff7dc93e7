package frame

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/switchd/frame/internal/rocev2"
)

// Codec puts a kind's own headers on the wire, as the payload of a UDP packet over IPv4.
//
// Everything in front of them is written and read for it: Src, Dst, SrcPort, Priority, the flags ECT, CE and
// Tagged, a GSE header, an extension and a link's sequence number. Any other field arrives only if the codec
// carries it. The functions keep no state, as pools on several goroutines call them.
type Codec struct {
	// Port is the UDP destination port. On one that a built-in kind uses too, the others are recognised first.
	Port uint16
	// Size returns the length of the UDP payload: the kind's headers, the body if it has one, and f.Payload.
	Size func(f *Frame, body []byte) int
	// Encode writes f into b, which is Size bytes of zeros. Payload bytes stay zeros.
	Encode func(b []byte, f *Frame, body []byte)
	// Recognise reports whether b, of any length, is of this kind and not of another with the same Port.
	// It may be nil if the kind has the port to itself.
	Recognise func(b []byte) bool
	// Decode is the reverse of Encode. It must refuse bytes that make no sense, whatever their length, and
	// add to f.Flags without clearing them. The body may point into b.
	Decode func(b []byte, f *Frame) (body []byte, err error)
	// HasICRC, if set, reports whether b, which Encode has written or Decode has accepted, opens with a BTH
	// and ends in the 4 bytes of RoCEv2's ICRC. Those are then written and checked for the codec.
	HasICRC func(b []byte) bool
}

// udpKinds lists the kinds that have a Codec, by number, but with the built-in ones last.
var udpKinds []Kind

func (k Kind) isBuiltIn() bool { return k < firstFreeKind }

func (c *Codec) problem(own Kind) string {
	switch {
	case c.Size == nil || c.Encode == nil || c.Decode == nil:
		return "give its Codec the functions Size, Encode and Decode"
	case c.Port == 0 || c.Port == rocev2.Port || c.Port == dataPort:
		return fmt.Sprintf("give its Codec a Port other than 0, RoCEv2's %d and the default layout's %d", rocev2.Port, dataPort)
	}
	for _, kind := range udpKinds {
		other := entries[kind].codec
		if other.Port == c.Port && kind.isBuiltIn() == own.isBuiltIn() && (other.Recognise == nil || c.Recognise == nil) {
			return fmt.Sprintf("%q uses UDP port %d too; choose another Port, or give both codecs a Recognise", kind.Name(), c.Port)
		}
	}
	return ""
}

func (c *Codec) hasICRC(b []byte) bool {
	return c.HasICRC != nil && len(b) >= bthSize+icrcSize && c.HasICRC(b)
}

func (k Kind) useCodec(codec Codec) {
	entries[k].codec = &codec
	udpKinds = append(udpKinds, k)
	// Packages may start in another order in each program.
	slices.SortFunc(udpKinds, func(a, b Kind) int { return cmp.Compare(a^firstFreeKind, b^firstFreeKind) })
}

// UDPSize returns the size of a frame whose UDP payload has this length, without a VLAN tag or a GSE header.
func UDPSize(length int) uint16 {
	return uint16(max(MinSize, ethernetSize+ipv4Size+udpSize+length+fcsSize))
}

// putUDPHeaders writes f from its EtherType through its UDP header, into zeros, but for the IP checksum.
// It returns the IP packet.
func putUDPHeaders(b []byte, f *Frame, port uint16, payload int) []byte {
	length := ipv4Size + udpSize + payload
	network.PutUint16(b, etherTypeIPv4)

	ip := b[etherTypeSize:][:length]
	ip[0], ip[1] = ipv4NoOptions, trafficClass(f)
	network.PutUint16(ip[2:], uint16(length))
	network.PutUint16(ip[6:], dontFragment)
	ip[8], ip[9] = timeToLive, protocolUDP
	network.PutUint32(ip[12:], firstAddress+f.Src)
	network.PutUint32(ip[16:], firstAddress+f.Dst)

	udp := ip[ipv4Size:]
	network.PutUint16(udp, f.SrcPort)
	network.PutUint16(udp[2:], port)
	network.PutUint16(udp[4:], uint16(len(udp)))
	return ip
}

// putUDP writes a frame whose kind has a Codec from its EtherType on, into zeros.
func (p *Pool) putUDP(b []byte, f *Frame) {
	codec, body := entries[f.Kind].codec, p.Body(f)
	ip := putUDPHeaders(b, f, codec.Port, codec.Size(f, body))
	payload := ip[ipv4Size+udpSize:]
	codec.Encode(payload, f, body)
	if codec.hasICRC(payload) {
		p.own().roce.Seal(ip)
	} else {
		rocev2.Relabel(ip[:ipv4Size], protocolUDP, 0)
	}
}

// hasCodec reports whether a UDP port is that of some kind's Codec.
func hasCodec(port uint16) bool {
	return slices.ContainsFunc(udpKinds, func(k Kind) bool { return entries[k].codec.Port == port })
}

// isForCodec reports whether ip, which follows etherType in a frame, is a UDP packet for readUDP.
func isForCodec(etherType uint16, ip []byte) bool {
	if etherType != etherTypeIPv4 || len(ip) < ipv4Size+udpSize || ip[0] != ipv4NoOptions || ip[9] != protocolUDP {
		return false
	}
	port := network.Uint16(ip[ipv4Size+2:])
	return port == dataPort || hasCodec(port)
}

// readUDP is the reverse of putUDP. Link padding may follow the IP packet.
func (p *Pool) readUDP(ip []byte, f *Frame) error {
	length, udp := int(network.Uint16(ip[2:])), ip[ipv4Size:]
	if length > len(ip) || length < ipv4Size+udpSize || int(network.Uint16(udp[4:])) != length-ipv4Size {
		return rocev2.ErrLength
	}
	if err := rocev2.CheckIPv4(ip[:ipv4Size]); err != nil {
		return err
	}
	payload := ip[ipv4Size+udpSize : length : length]
	kind, err := recognise(network.Uint16(udp[2:]), payload)
	if err != nil {
		return err
	}
	f.Kind, f.SrcPort = kind, network.Uint16(udp)
	f.Src, f.Dst = network.Uint32(ip[12:])-firstAddress, network.Uint32(ip[16:])-firstAddress
	readTrafficClass(ip[1], f)

	codec := entries[kind].codec
	body, err := codec.Decode(payload, f)
	if kind.HasBody() {
		f.Arg = 0 // whatever the codec has left there is no handle
		p.SetBody(f, body)
	}
	if err != nil {
		return fmt.Errorf("reading a frame of kind %q: %w", kind.Name(), err)
	}
	if codec.Size(f, p.Body(f)) != len(payload) {
		return rocev2.ErrLength
	}
	if codec.hasICRC(payload) {
		return rocev2.CheckICRC(ip[:length])
	}
	return nil
}

func recognise(port uint16, payload []byte) (Kind, error) {
	for _, kind := range udpKinds {
		if codec := entries[kind].codec; codec.Port == port && (codec.Recognise == nil || codec.Recognise(payload)) {
			return kind, nil
		}
	}
	if port == dataPort && len(payload) > 0 && Kind(payload[dataKindAt]).Name() == "" {
		return 0, unknownKind(payload[dataKindAt])
	}
	return 0, fmt.Errorf("no kind of frame recognises this packet to UDP port %d", port)
}

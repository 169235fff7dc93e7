// Package rocev2 reads RoCEv2 packets from any sender, over IPv4 or IPv6 and
// with any opcode, and computes their checksums.
package rocev2

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

// Port is the UDP destination port of RoCEv2.
const Port = 4791

const (
	ipv4Size = 20
	ipv6Size = 40
	udpSize  = 8
	bthSize  = 12
	icrcSize = 4
)

// The errors for a damaged packet.
var (
	ErrLength     = errors.New("the frame's length does not agree with its headers")
	ErrIPChecksum = errors.New("the IPv4 header checksum is wrong")
	ErrICRC       = errors.New("the ICRC is wrong")
)

// Packet is a RoCEv2 packet whose lengths and checksums are right.
type Packet struct {
	Src, Dst netip.Addr
	// Length runs from the IP header to the ICRC. Link padding may follow.
	Length int
	// TrafficClass holds the DSCP and the two ECN bits.
	TrafficClass uint8
	SrcPort      uint16
	BTH
	// Rest is the extension headers and the payload, without pad. It points into the input.
	Rest []byte
}

// Codec holds the space to read and seal packets without allocating. The zero
// value is ready. It serves one goroutine.
type Codec struct {
	packet Packet
	ipv4   layers.IPv4
	ipv6   layers.IPv6
	udp    layers.UDP
	masked [maskedSize]byte
}

// Read checks and reads b, which follows etherType in a frame. It does not
// change b. The result is valid until the next call.
func (c *Codec) Read(etherType uint16, b []byte) (*Packet, error) {
	var ipSize int
	var err error
	switch layers.EthernetType(etherType) {
	case layers.EthernetTypeIPv4:
		ipSize, err = c.readIPv4(b)
	case layers.EthernetTypeIPv6:
		ipSize, err = c.readIPv6(b)
	default:
		err = fmt.Errorf("EtherType %#04x does not carry RoCEv2", etherType)
	}
	if err != nil {
		return nil, err
	}
	p := &c.packet
	if p.Length > len(b) || p.Length < ipSize+udpSize+bthSize+icrcSize {
		return nil, ErrLength
	}
	if err := c.readTransport(b[ipSize:p.Length]); err != nil {
		return nil, err
	}
	return c.checked(b, ipSize, udpSize)
}

// checked returns the packet just read from b, if its ICRC is right.
func (c *Codec) checked(b []byte, ipSize, udpSize int) (*Packet, error) {
	end := c.packet.Length - icrcSize
	if c.icrc(b[:end], ipSize, udpSize) != binary.LittleEndian.Uint32(b[end:]) {
		return nil, ErrICRC
	}
	return &c.packet, nil
}

func (c *Codec) readIPv4(b []byte) (headerSize int, err error) {
	ip := &c.ipv4
	if err := ip.DecodeFromBytes(b, gopacket.NilDecodeFeedback); err != nil {
		return 0, fmt.Errorf("reading the IPv4 header: %w", err)
	}
	switch {
	case ipChecksum(ip.Contents) != 0:
		return 0, ErrIPChecksum
	case ip.Version != 4 || ip.Protocol != layers.IPProtocolUDP:
		return 0, fmt.Errorf("protocol %d over IP version %d is not RoCEv2", ip.Protocol, ip.Version)
	case ip.Flags&layers.IPv4MoreFragments != 0 || ip.FragOffset != 0:
		return 0, errors.New("an IP fragment is not RoCEv2")
	}
	p := &c.packet
	p.Src, p.Dst = netip.AddrFrom4([4]byte(ip.SrcIP)), netip.AddrFrom4([4]byte(ip.DstIP))
	p.Length, p.TrafficClass = int(ip.Length), ip.TOS
	return len(ip.Contents), nil
}

func (c *Codec) readIPv6(b []byte) (headerSize int, err error) {
	ip := &c.ipv6
	if err := ip.DecodeFromBytes(b, gopacket.NilDecodeFeedback); err != nil {
		return 0, fmt.Errorf("reading the IPv6 header: %w", err)
	}
	if ip.Version != 6 || ip.NextHeader != layers.IPProtocolUDP {
		return 0, fmt.Errorf("protocol %d over IP version %d is not RoCEv2", ip.NextHeader, ip.Version)
	}
	p := &c.packet
	p.Src, p.Dst = netip.AddrFrom16([16]byte(ip.SrcIP)), netip.AddrFrom16([16]byte(ip.DstIP))
	p.Length, p.TrafficClass = ipv6Size+int(ip.Length), ip.TrafficClass
	return ipv6Size, nil
}

// readTransport reads from the UDP header to the ICRC.
func (c *Codec) readTransport(b []byte) error {
	if err := c.udp.DecodeFromBytes(b, gopacket.NilDecodeFeedback); err != nil || int(c.udp.Length) != len(b) {
		return ErrLength
	}
	if c.udp.DstPort != Port {
		return fmt.Errorf("UDP port %d is not RoCEv2", c.udp.DstPort)
	}
	c.packet.SrcPort = uint16(c.udp.SrcPort)
	return c.packet.ReadFromBTH(b[udpSize:])
}

// ReadFromBTH fills in BTH and Rest from b, which runs from a whole BTH through the ICRC.
func (p *Packet) ReadFromBTH(b []byte) error {
	p.BTH = ReadBTH(b)
	rest := b[bthSize : len(b)-icrcSize]
	if int(p.Pad) > len(rest) {
		return ErrLength
	}
	p.Rest = rest[:len(rest)-int(p.Pad)]
	return nil
}

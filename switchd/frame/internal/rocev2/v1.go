package rocev2

import (
	"encoding/binary"
	"fmt"
	"net/netip"
)

// RoCEv1 has InfiniBand's global route header, which is shaped like IPv6's, in the place of IP and UDP.
const (
	EtherTypeV1 = 0x8915
	// NextHeaderBTH is the GRH's name for what follows it.
	NextHeaderBTH = 0x1B
)

// SealV1 fills in the ICRC of packet, which runs from its GRH to its ICRC.
func (c *Codec) SealV1(packet []byte) {
	end := len(packet) - icrcSize
	binary.LittleEndian.PutUint32(packet[end:], c.icrc(packet[:end], ipv6Size, 0))
}

// ReadV1 is Read for RoCEv1. The addresses are GIDs.
func (c *Codec) ReadV1(b []byte) (*Packet, error) {
	if len(b) < ipv6Size {
		return nil, ErrLength
	}
	if b[0]>>4 != 6 || b[6] != NextHeaderBTH {
		return nil, fmt.Errorf("next header %d in a GRH of version %d is not RoCEv1", b[6], b[0]>>4)
	}
	p := &c.packet
	*p = Packet{
		Src: netip.AddrFrom16([16]byte(b[8:])), Dst: netip.AddrFrom16([16]byte(b[24:])),
		Length: ipv6Size + int(binary.BigEndian.Uint16(b[4:])), TrafficClass: b[0]<<4 | b[1]>>4,
	}
	if p.Length > len(b) || p.Length < ipv6Size+bthSize+icrcSize {
		return nil, ErrLength
	}
	if err := p.ReadFromBTH(b[ipv6Size:p.Length]); err != nil {
		return nil, err
	}
	return c.checked(b, ipv6Size, 0)
}

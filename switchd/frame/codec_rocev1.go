package frame

import (
	"fmt"
	"net/netip"

	"gselab/switchd/frame/internal/rocev2"
)

// gid returns a node's default GID: the link-local address that its MAC address gives.
func gid(node uint32) [16]byte {
	return [16]byte{0: 0xFE, 1: 0x80, 10: byte(node >> 24), 11: 0xFF, 12: 0xFE, 13: byte(node >> 16), 14: byte(node >> 8), 15: byte(node)}
}

func nodeOfGID(address netip.Addr) (uint32, error) {
	b := address.As16()
	node := uint32(b[10])<<24 | network.Uint32(b[12:])&(1<<24-1)
	if gid(node) != b {
		return 0, fmt.Errorf("the GID %v is not a node's", address)
	}
	return node, nil
}

// putRoCEv1 writes f from its EtherType on, into zeros.
func (p *Pool) putRoCEv1(b []byte, f *Frame) {
	length := transportSize(f)
	network.PutUint16(b, rocev2.EtherTypeV1)
	grh := b[etherTypeSize:][:grhSize+length]
	network.PutUint16(grh, 6<<12|uint16(trafficClass(f)&^ecnMask)<<4)
	network.PutUint16(grh[4:], uint16(length))
	grh[6], grh[7] = rocev2.NextHeaderBTH, 1
	*(*[16]byte)(grh[8:]), *(*[16]byte)(grh[24:]) = gid(f.Src), gid(f.Dst)
	putTransport(grh[grhSize:], f)
	p.own().roce.SealV1(grh)
}

// readRoCEv1 reads b, which follows the EtherType.
func (p *Pool) readRoCEv1(b []byte, f *Frame) error {
	packet, err := p.own().roce.ReadV1(b)
	if err != nil {
		return err
	}
	if f.Src, err = nodeOfGID(packet.Src); err != nil {
		return err
	}
	if f.Dst, err = nodeOfGID(packet.Dst); err != nil {
		return err
	}
	err = readTransport(packet, f)
	f.Priority, f.Flags = packet.TrafficClass>>5, f.Flags|V1
	return err
}

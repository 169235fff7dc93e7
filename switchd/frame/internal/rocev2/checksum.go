package rocev2

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"

	"github.com/gopacket/gopacket"
)

const (
	// The ICRC opens with ones in the place of InfiniBand's local route header.
	routeHeaderSize = 8
	longestIPHeader = 60
	// maskedSize holds all the headers, and is a multiple of the 16 bytes that the
	// CPU sums at a time.
	maskedSize = (routeHeaderSize + longestIPHeader + udpSize + bthSize + 15) &^ 15
)

// Seal fills in the header checksum and the ICRC of packet, which runs from its
// IPv4 header to its ICRC and has zeros for the checksum.
func (c *Codec) Seal(packet []byte) {
	ipSize, end := int(packet[0]&0xF)*4, len(packet)-icrcSize
	binary.BigEndian.PutUint16(packet[10:], ipChecksum(packet[:ipSize]))
	binary.LittleEndian.PutUint32(packet[end:], c.icrc(packet[:end], ipSize, udpSize))
}

// Relabel gives an IPv4 header another protocol, adds growth to its length, and
// sums it again.
func Relabel(header []byte, protocol uint8, growth int) {
	binary.BigEndian.PutUint16(header[2:], binary.BigEndian.Uint16(header[2:])+uint16(growth))
	header[9], header[10], header[11] = protocol, 0, 0
	binary.BigEndian.PutUint16(header[10:], ipChecksum(header))
}

// SetFECN marks a packet that starts at its UDP header, and mends the UDP checksum if it has one.
func SetFECN(udp []byte) {
	const checksumAt, fecnAt, fecn = 6, udpSize + 4, 0x80
	if udp[fecnAt]&fecn != 0 {
		return
	}
	udp[fecnAt] |= fecn
	if old := binary.BigEndian.Uint16(udp[checksumAt:]); old != 0 {
		// Zero would mean that there is none, so UDP sends it as all ones.
		binary.BigEndian.PutUint16(udp[checksumAt:], cmp.Or(gopacket.FoldChecksum(uint32(^old)+fecn<<8), 0xFFFF))
	}
}

// CheckIPv4 checks the checksum of an IPv4 header.
func CheckIPv4(header []byte) error {
	if ipChecksum(header) != 0 {
		return ErrIPChecksum
	}
	return nil
}

// CheckICRC checks the ICRC of packet, which runs from an IPv4 header without options to its ICRC.
func CheckICRC(packet []byte) error {
	end := len(packet) - icrcSize
	if plainICRC(packet[:end]) != binary.LittleEndian.Uint32(packet[end:]) {
		return ErrICRC
	}
	return nil
}

// icrc returns the invariant CRC of packet: a CRC-32 in which the fields that a
// switch may change count as all ones.
func (c *Codec) icrc(packet []byte, ipSize, udpSize int) uint32 {
	if ipSize == ipv4Size {
		return plainICRC(packet)
	}
	binary.BigEndian.PutUint64(c.masked[:], 1<<64-1)
	ip := c.masked[routeHeaderSize:]
	copied := copy(ip, packet)
	if ip[0]>>4 == 4 {
		ip[1], ip[8], ip[10], ip[11] = 0xFF, 0xFF, 0xFF, 0xFF // traffic class, TTL, checksum
	} else {
		ip[0], ip[1], ip[2], ip[3], ip[7] = ip[0]|0x0F, 0xFF, 0xFF, 0xFF, 0xFF // traffic class, flow label, hop limit
	}
	if udpSize > 0 {
		ip[ipSize+6], ip[ipSize+7] = 0xFF, 0xFF // checksum
	}
	ip[ipSize+udpSize+4] = 0xFF // the BTH's FECN and BECN
	sum := crc32.ChecksumIEEE(c.masked[:routeHeaderSize+copied])
	return crc32.Update(sum, crc32.IEEETable, packet[copied:])
}

// plainMasks are icrc's for IPv4 without options, UDP and the BTH, as little-endian words.
var plainMasks = [...]uint64{0xFF << 8, 0xFF | 0xFFFF<<16, 0, 0xFFFF << 16, 0xFF}

// plainICRC is icrc for the packets that the devices send.
func plainICRC(packet []byte) uint32 {
	t := tables()
	r := t.sumWord(1<<32-1, 1<<64-1)
	for i, mask := range plainMasks {
		r = t.sumWord(r, binary.LittleEndian.Uint64(packet[8*i:])|mask)
	}
	return ^uint32(t.sumRest(r, packet[8*len(plainMasks):]))
}

// ipChecksum returns zero for a header whose checksum is right.
func ipChecksum(header []byte) uint16 {
	var sum uint32
	for ; len(header) >= 4; header = header[4:] {
		word := binary.BigEndian.Uint32(header)
		sum += word>>16 + word&0xFFFF
	}
	return gopacket.FoldChecksum(sum)
}

package gsos

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"gselab/switchd/device"
)

// The TLVs of IEEE 802.1AB.
const (
	endTLV, chassisTLV, portTLV, ttlTLV  = 0, 1, 2, 3
	nameTLV, capabilitiesTLV, privateTLV = 5, 7, 127

	lengthBits  = 9
	longestName = 255
	// A neighbour is forgotten with its carrier and never by age, so the time to live is the longest.
	timeToLive = 0xFFFF
)

var (
	network = binary.BigEndian

	// chassisPrefix is the subtype "MAC address", and what precedes the node's number in one.
	chassisPrefix = []byte{4, 0x02, 0x00}
	// portPrefix is the subtype "interface name". Port 0 is eth1, as in a container.
	portPrefix = []byte("\x05eth")
	// privatePrefix is a locally administered identifier and a subtype. The
	// number of ports follows, then whether the sender wants an answer, and a
	// zero: Wireshark 4.0 takes the byte before the End TLV for padding.
	privatePrefix = []byte{0x02, 0x00, 0x00, 1}
	// capabilities are "station only", "bridge" and "other".
	capabilities = [...]uint16{device.Host: 0x80, device.Switch: 0x04, device.Controller: 0x01}
)

// identity is what a port says of itself.
type identity struct {
	node        uint32
	role        device.Role
	port, ports uint16
}

func encodeLLDP(id identity, name string, asks bool) (tlvs []byte) {
	add := func(kind uint16, parts ...[]byte) {
		value := bytes.Join(parts, nil)
		tlvs = append(network.AppendUint16(tlvs, kind<<lengthBits|uint16(len(value))), value...)
	}
	capability, answer := network.AppendUint16(nil, capabilities[id.role]), []byte{0, 0}
	if asks {
		answer[0] = 1
	}
	add(chassisTLV, chassisPrefix, network.AppendUint32(nil, id.node))
	add(portTLV, portPrefix, fmt.Append(nil, id.port+1))
	add(ttlTLV, network.AppendUint16(nil, timeToLive))
	add(nameTLV, []byte(name[:min(len(name), longestName)]))
	add(capabilitiesTLV, capability, capability)
	add(privateTLV, privatePrefix, network.AppendUint16(nil, id.ports), answer)
	add(endTLV)
	return tlvs
}

// decodeLLDP skips TLVs that it does not know. Those that make an identity must be there.
func decodeLLDP(tlvs []byte) (id identity, asks, ok bool) {
	var hasNode, hasPort, hasRole bool
	for len(tlvs) >= 2 {
		header := network.Uint16(tlvs)
		kind, end := header>>lengthBits, 2+int(header%(1<<lengthBits))
		if kind == endTLV || end > len(tlvs) {
			break
		}
		value := tlvs[2:end]
		tlvs = tlvs[end:]
		switch kind {
		case chassisTLV:
			if rest, found := bytes.CutPrefix(value, chassisPrefix); found && len(rest) == 4 {
				id.node, hasNode = network.Uint32(rest), true
			}
		case portTLV:
			id.port, hasPort = portNumber(value)
		case capabilitiesTLV:
			for role, capability := range capabilities {
				if len(value) == 4 && network.Uint16(value[2:]) == capability {
					id.role, hasRole = device.Role(role), true
				}
			}
		case privateTLV:
			if rest, found := bytes.CutPrefix(value, privatePrefix); found && len(rest) == 4 {
				id.ports, asks = network.Uint16(rest), rest[2] == 1
			}
		}
	}
	inRange := id.node < device.MaxNodes && id.port < id.ports && id.ports <= device.MaxPorts
	return id, asks, hasNode && hasPort && hasRole && inRange
}

func portNumber(value []byte) (uint16, bool) {
	digits, found := bytes.CutPrefix(value, portPrefix)
	n := 0
	for _, digit := range digits {
		n = 10*n + int(digit-'0')
		if digit-'0' > 9 || n > device.MaxPorts {
			return 0, false
		}
	}
	return uint16(n - 1), found && n > 0
}

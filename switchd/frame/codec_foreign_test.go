package frame

import (
	"bytes"
	"fmt"
	"net"
	"slices"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"pgregory.net/rapid"

	"gselab/switchd/frame/internal/rocev2"
)

var (
	vendorMAC, otherVendorMAC = net.HardwareAddr{0x0C, 0, 0, 0, 0, 1}, net.HardwareAddr{2, 0, 0x5E, 0x11, 0x22, 0x33}
	opaquePlacements          = []Placement{NoHeader, AfterMAC, Outer}
)

func ipOf(node uint32) net.IP {
	address := IPv4(node)
	return address[:]
}

func serialise(all ...gopacket.SerializableLayer) []byte {
	buffer := gopacket.NewSerializeBuffer()
	if err := gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}, all...); err != nil {
		panic(err)
	}
	return buffer.Bytes()
}

// udpFrame goes from host 1 to host 4, with MACs that are no node's.
func udpFrame(class uint8, src, dst layers.UDPPort, payload []byte) []byte {
	ip := &layers.IPv4{Version: 4, TTL: 9, TOS: class, Protocol: layers.IPProtocolUDP, SrcIP: ipOf(1), DstIP: ipOf(4)}
	udp := &layers.UDP{SrcPort: src, DstPort: dst}
	_ = udp.SetNetworkLayerForChecksum(ip)
	ethernet := &layers.Ethernet{SrcMAC: vendorMAC, DstMAC: otherVendorMAC, EthernetType: layers.EthernetTypeIPv4}
	return serialise(ethernet, ip, udp, gopacket.Payload(payload))
}

func foreignPacket(opcode uint8, rest ...byte) []byte {
	return udpFrame(dataDSCP<<2|1, 50000, rocev2.Port, slices.Concat([]byte{opcode}, make([]byte, bthSize-1), rest, make([]byte, icrcSize)))
}

func arpFrame(dst net.HardwareAddr, sender, target net.IP) []byte {
	return serialise(&layers.Ethernet{SrcMAC: vendorMAC, DstMAC: dst, EthernetType: layers.EthernetTypeARP}, &layers.ARP{
		AddrType: layers.LinkTypeEthernet, Protocol: layers.EthernetTypeIPv4, Operation: layers.ARPRequest,
		SourceHwAddress: vendorMAC, SourceProtAddress: sender, DstHwAddress: make([]byte, macSize), DstProtAddress: target,
	})
}

// crossed returns f as the far end of a link with this GSE header reads it, and then without the header.
func crossed(t rapid.TB, pool *Pool, f *Frame, placement Placement) *Frame {
	sent := pool.Copy(f)
	sent.Encapsulate(placement)
	got, err := pool.DecodeAny(pool.Encode(nil, sent))
	if err != nil {
		t.Fatalf("%+v does not cross a link with placement %d: %v", f, placement, err)
	}
	got.Decapsulate()
	return got
}

func TestAnyPacketToRoCEsPortIsClassifiedAndCarriedWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var pool Pool
		class, port := rapid.Uint8().Draw(t, "class"), rapid.Uint16().Draw(t, "port")
		transport := rapid.SliceOfN(rapid.Byte(), bthSize+icrcSize, MaxPayload+36).Draw(t, "transport")
		b := udpFrame(class, layers.UDPPort(port), rocev2.Port, transport)
		f := crossed(t, &pool, pool.Wrap(b), rapid.SampledFrom(opaquePlacements).Draw(t, "placement"))
		if f.Kind != Opaque || !f.IsRoCE() || f.IsProbe() || f.Src != 1 || f.Dst != 4 || f.SrcPort != port || f.Priority != class>>5 ||
			(f.Flags&ECT != 0) != (class&3 != 0) || (f.Flags&CE != 0) != (class&3 == 3) {
			t.Fatalf("read as %+v", f)
		}
		if got := pool.Encode(nil, f); !bytes.Equal(got, b) {
			t.Fatalf("sent %x\ngot  %x", b, got)
		}
	})
}

func TestAPacketIsOurOwnOnlyIfEveryBitIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var pool Pool
		own := drawFrame(t, &pool, RoCE)
		b := pool.Encode(nil, own)
		if got, err := pool.DecodeAny(b); err != nil || describe(&pool, got) != describe(&pool, own) {
			t.Fatalf("%+v came back as %+v, %v", own, got, err)
		}
		b[rapid.IntRange(0, len(b)-1).Draw(t, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if got, err := pool.DecodeAny(b); err == nil && got.Kind == RoCE && !bytes.Equal(pool.Encode(nil, got), b) {
			t.Fatalf("%x was read as %+v, which is another packet", b, got)
		}
	})
}

func TestOurOwnHeadersWithAPayloadOrAWrongICRCAreOpaque(t *testing.T) {
	var pool Pool
	withPayload, damaged := pool.Encode(nil, dataFrame(256)), pool.Encode(nil, dataFrame(256))
	withPayload[200] = 1
	clear(withPayload[ethernetSize+10:][:2])
	new(rocev2.Codec).Seal(withPayload[ethernetSize:])
	if _, err := pool.Decode(withPayload); err != nil {
		t.Fatal(err)
	}
	damaged[len(damaged)-1]++
	for _, b := range [][]byte{withPayload, damaged} {
		if f, err := pool.DecodeAny(b); err != nil || f.Kind != Opaque || f.Priority != DataPriority || !bytes.Equal(pool.Encode(nil, f), b) {
			t.Errorf("%x was read as %+v, %v", b, f, err)
		}
	}
}

func TestAForeignOpcodeSaysWhatAPacketIs(t *testing.T) {
	for want, packets := range map[string][][]byte{
		"goes on": {foreignPacket(OpWriteFirst), foreignPacket(OpReadResponseMiddle), foreignPacket(0x21), foreignPacket(0xA7)},
		"ends": {
			foreignPacket(OpWriteOnlyImm), foreignPacket(OpAtomicAck), foreignPacket(0x13), foreignPacket(0x17), foreignPacket(0x24),
			foreignPacket(0x64), foreignPacket(0xE0), foreignPacket(OpAck),
		},
		"ack 0x1f": {foreignPacket(OpAck, 0x1F, 0, 0, 0)},
		"ack 0x60": {foreignPacket(OpAck, 0x60, 0, 0, 0), foreignPacket(0xB1, 0x60, 0, 0, 0), foreignPacket(0x51, 0, 0, 0, 0, 0x60, 0, 0, 0)},
		"cnp":      {foreignPacket(OpCNP)},
		"priority 0, ends": {
			udpFrame(dataDSCP<<2|1, 50000, 9, make([]byte, 100)), udpFrame(dataDSCP<<2|1, 50000, rocev2.Port, make([]byte, bthSize)),
		},
	} {
		for _, b := range packets {
			f, got := new(Pool).Wrap(b), "cnp"
			switch {
			case f.IsData():
				got = map[bool]string{false: "goes on", true: "ends"}[f.EndsMessage()]
			case f.Opcode != OpCNP:
				got = fmt.Sprintf("ack %#x", f.Syndrome())
			}
			if !f.IsRoCE() && f.Flags == 0 {
				got = fmt.Sprintf("priority %d, %s", f.Priority, got)
			}
			if got != want {
				t.Errorf("%x: %s, want %s", b, got, want)
			}
		}
	}
}

func TestANodeIsKnownByItsOwnMACOrElseByItsAddress(t *testing.T) {
	own := MAC(7)
	to := func(mac []byte) []byte { return slices.Concat(mac, foreignPacket(OpCNP)[macSize:]) }
	for name, c := range map[string]struct {
		frame []byte
		want  string
	}{
		"IPv4":                 {to(vendorMAC), "1 to 4"},
		"IPv4 to a node's MAC": {to(own[:]), "1 to 7"},
		"IPv4 to all":          {to(layers.EthernetBroadcast), ""},
		"ARP to all":           {arpFrame(layers.EthernetBroadcast, ipOf(2), ipOf(300)), "2 to 300"},
		"ARP to one":           {arpFrame(otherVendorMAC, ipOf(2), ipOf(3)), "2 to 3"},
		"from another subnet":  {arpFrame(otherVendorMAC, net.IP{192, 0, 2, 1}, ipOf(3)), ""},
		"to another subnet":    {arpFrame(otherVendorMAC, ipOf(2), net.IP{10, 1, 0, 0}), ""},
	} {
		var pool Pool
		decoded, _ := pool.DecodeAny(c.frame)
		for _, f := range []*Frame{pool.Wrap(c.frame), decoded} {
			got := ""
			if f != nil && bytes.Equal(pool.Encode(nil, f), c.frame) {
				got = fmt.Sprint(f.Src, " to ", f.Dst)
			}
			if got != c.want {
				t.Errorf("%s: %q, want %q", name, got, c.want)
			}
		}
	}
}

// Scapy sums the marked packet afresh, so its IP checksum, UDP checksum and ICRC are all right.
func TestScapyAndTsharkAgreeWithTheMarksOnForeignPackets(t *testing.T) {
	var pool Pool
	var marked []*Frame
	for pair := range slices.Chunk(scapy(t, nil, "hosts"), 2) {
		f := pool.Wrap(pair[0])
		f.Flags |= FECN | CE.when(f.Flags&ECT != 0)
		if got := pool.Encode(nil, crossed(t, &pool, f, Outer)); !bytes.Equal(got, pair[1]) {
			t.Fatalf("ours  %x\nscapy %x", got, pair[1])
		}
		marked = append(marked, f)
	}
	if len(marked) != 256 {
		t.Fatalf("scapy built %d opcodes", len(marked))
	}
	fields := []string{"ip.checksum.status", "ip.dsfield.dscp", "ip.dsfield.ecn", "infiniband.bth.opcode"}
	for opcode, row := range tshark(t, &pool, marked, fields) {
		for i, want := range []int{1, opcode >> 2, min(opcode&3, 1) * 3, opcode} {
			if row[fields[i]] != fmt.Sprint(want) {
				t.Errorf("opcode %#x: %s is %s, want %d", opcode, fields[i], row[fields[i]], want)
			}
		}
	}
}

func hostFrames(pool *Pool) map[string][]byte {
	payload := bytes.Repeat([]byte{7}, MaxPayload)
	return map[string][]byte{
		"own": pool.Encode(nil, dataFrame(MaxPayload)), "own-short": pool.Encode(nil, dataFrame(4)),
		"foreign": foreignPacket(0x64, payload...), "udp": udpFrame(0, 1, 9, payload), "arp": arpFrame(vendorMAC, ipOf(0), ipOf(1)),
	}
}

func TestHostsFramesAreReadWithoutAllocating(t *testing.T) {
	var pool Pool
	for name, b := range hostFrames(&pool) {
		allocations := testing.AllocsPerRun(10, func() {
			f, _ := pool.DecodeAny(b)
			pool.Free(f)
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

// Whatever a host sends that is let in, by a NIC or by a switch, the far host must get unchanged.
func FuzzHostFrames(f *testing.F) {
	for _, b := range hostFrames(new(Pool)) {
		f.Add(b)
	}
	f.Add(foreignPacket(OpAck, 0x60, 0, 0, 1))
	f.Fuzz(func(t *testing.T, b []byte) {
		var pool Pool
		decoded, err := pool.DecodeAny(b)
		if err == nil && decoded.Kind == RoCE && pool.SizeOf(decoded) == pool.bareSize(decoded) && !bytes.Equal(pool.Encode(nil, decoded), b) {
			t.Fatalf("%+v is another packet", decoded)
		}
		sent := pool.Wrap(b)
		if sent == nil {
			return
		}
		padded := slices.Concat(b, make([]byte, max(0, MinSize-fcsSize-len(b))))
		for _, placement := range opaquePlacements {
			if got := crossed(t, &pool, sent, placement); !bytes.Equal(pool.Encode(nil, got), padded) || got.Priority != sent.Priority {
				t.Fatalf("placement %d: %+v came back as %+v", placement, sent, got)
			}
		}
		sent.Flags |= FECN | CE.when(sent.Flags&ECT != 0)
		if got := crossed(t, &pool, sent, NoHeader); sent.IsRoCE() && got.Flags != sent.Flags {
			t.Fatalf("the marks of %+v came back as %+v", sent, got)
		}
	})
}

func BenchmarkDecodeAny(b *testing.B) {
	var pool Pool
	for name, buf := range hostFrames(&pool) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f, err := pool.DecodeAny(buf)
				if err != nil {
					b.Fatal(err)
				}
				pool.Free(f)
			}
		})
	}
}

func TestOnlyALongTCPSegmentWithoutPushEndsNoMessage(t *testing.T) {
	var pool Pool
	for _, c := range []struct {
		length    int
		push, end bool
	}{{4000, false, false}, {4000, true, true}, {0, false, true}} {
		ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolTCP, SrcIP: ipOf(0), DstIP: ipOf(1)}
		tcp := &layers.TCP{SrcPort: 1, DstPort: 2, ACK: true, PSH: c.push}
		_ = tcp.SetNetworkLayerForChecksum(ip)
		mac := net.HardwareAddr{12, 0, 0, 0, 0, 1}
		f := pool.Wrap(serialise(&layers.Ethernet{SrcMAC: mac, DstMAC: mac, EthernetType: layers.EthernetTypeIPv4},
			ip, tcp, gopacket.Payload(make([]byte, c.length))))
		if f.EndsMessage() != c.end || !f.IsData() || f.IsRoCE() {
			t.Errorf("%+v: got %+v", c, f)
		}
	}
}

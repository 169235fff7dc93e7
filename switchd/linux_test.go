package switchd_test

import (
	"bytes"
	"net"
	"slices"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func macOf(host byte) net.HardwareAddr { return net.HardwareAddr{2, 0, 0, 0, 0, host} }
func ipOf(host byte) net.IP            { return net.IP{10, 0, 0, host + 1} }

func serialise(all ...gopacket.SerializableLayer) []byte {
	buffer := gopacket.NewSerializeBuffer()
	if err := gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}, all...); err != nil {
		panic(err)
	}
	return buffer.Bytes()
}

// datagram returns a frame whose IP packet has this length.
func datagram(src, dst byte, port layers.UDPPort, id, length int) []byte {
	ip := &layers.IPv4{Version: 4, TTL: 64, Id: uint16(id), Protocol: layers.IPProtocolUDP, SrcIP: ipOf(src), DstIP: ipOf(dst)}
	udp := &layers.UDP{SrcPort: 40000, DstPort: port}
	_ = udp.SetNetworkLayerForChecksum(ip)
	return serialise(&layers.Ethernet{SrcMAC: macOf(src), DstMAC: macOf(dst), EthernetType: layers.EthernetTypeIPv4},
		ip, udp, gopacket.Payload(bytes.Repeat([]byte{byte(id)}, length-28)))
}

func whoHas(src, target byte) []byte {
	return serialise(&layers.Ethernet{SrcMAC: macOf(src), DstMAC: layers.EthernetBroadcast, EthernetType: layers.EthernetTypeARP},
		&layers.ARP{
			AddrType: layers.LinkTypeEthernet, Protocol: layers.EthernetTypeIPv4, Operation: layers.ARPRequest,
			SourceHwAddress: macOf(src), SourceProtAddress: ipOf(src), DstHwAddress: make([]byte, 6), DstProtAddress: ipOf(target),
		})
}

// linuxFabric has Linux on h0, h2 and h3, and a slow spine that lets sprayed packets overtake.
func linuxFabric(t *testing.T, settings *device.Settings) *fabrictest.Fabric {
	topology := fabrictest.LeafSpine(2, 3, 2)
	topology.SetRate("spine0", "leaf1", 40*units.Gbps)
	for _, host := range []int{0, 2, 3} {
		topology.Specs[host].Linux = true
	}
	return fabrictest.New(t, topology, settings, 1)
}

func TestLinuxFramesArriveUnchangedAndInOrderBesideRoCE(t *testing.T) {
	for _, c := range []struct {
		scheme, header string
		overhead       uint16
	}{{"gse", "after-mac", 20}, {"gse", "outer", 32}, {"gse-feedback", "after-mac", 20}, {"roce", "in-mac", 0}} {
		t.Run(c.scheme+" "+c.header, func(t *testing.T) {
			settings := fabrictest.Scheme(c.scheme)
			settings.GSE.Header = c.header
			f := linuxFabric(t, settings)
			f.Flow(0, 2, 500*units.KB)
			spines, longest := map[string]bool{}, uint16(0)
			f.Lose = func(h fabrictest.Hop) bool {
				if h.Kind == frame.Opaque && h.To == "leaf1" {
					spines[h.From], longest = true, max(longest, h.Size)
				}
				return false
			}
			f.RunUntil(units.Microsecond)
			sent := [][]byte{whoHas(0, 2)}
			for id := range 400 {
				sent = append(sent, datagram(0, 2, 9, id, 4096-id%3*2000))
			}
			for _, b := range sent {
				f.Node("h0").FromKernel(f.Now, b)
			}
			f.RunUntil(units.Millisecond)
			f.Finish(2 * units.Millisecond)
			if got := f.Node("h2").ToKernel(); !slices.EqualFunc(got, sent, bytes.Equal) {
				t.Errorf("h2 got %d frames, which are not the %d sent", len(got), len(sent))
			}
			if got := f.Node("h3").ToKernel(); len(got) > 0 {
				t.Errorf("h3 got %d frames that are not for it", len(got))
			}
			if want := 14 + 4096 + 4 + c.overhead; longest != want {
				t.Errorf("the longest frame has %d bytes, want %d", longest, want)
			}
			if reordered := f.Counters("leaf1").GSE.ReorderedPackets; c.overhead > 0 && (len(spines) < 2 || reordered == 0) {
				t.Errorf("the frames took %d spines, and %d were put back in order", len(spines), reordered)
			}
		})
	}
}

func TestLinuxFramesThatCannotTravelAreCounted(t *testing.T) {
	ipv6 := datagram(0, 2, 9, 0, 100)
	ipv6[12], ipv6[13] = 0x86, 0xDD
	const fits = 4 << 20 / (14 + 4096 + 4)
	for name, c := range map[string]struct {
		frame        []byte
		copies, lost int
		reason       device.DropReason
	}{
		"the longest":           {datagram(0, 2, 9, 0, 4160), 1, 0, device.DropOversize},
		"one byte more":         {datagram(0, 2, 9, 0, 4161), 1, 1, device.DropOversize},
		"Ultra Ethernet's port": {datagram(0, 2, 4793, 0, 100), 1, 1, device.DropNoRoute},
		"another's address":     {datagram(3, 2, 9, 0, 100), 1, 1, device.DropNoRoute},
		"no such host":          {whoHas(0, 200), 1, 1, device.DropNoRoute},
		"its own address":       {whoHas(0, 0), 1, 1, device.DropNoRoute},
		"IPv6":                  {ipv6, 1, 1, device.DropNoRoute},
		"empty":                 {nil, 1, 1, device.DropNoRoute},
		"a burst":               {datagram(0, 2, 9, 0, 4096), 1 + fits + 7, 7, device.DropBufferFull},
	} {
		t.Run(name, func(t *testing.T) {
			f := linuxFabric(t, fabrictest.Scheme("gse"))
			f.RunUntil(units.Microsecond)
			for range c.copies {
				f.Node("h0").FromKernel(f.Now, c.frame)
			}
			f.RunUntil(2 * units.Millisecond)
			if lost, got := f.Counters("h0").Drops[c.reason], len(f.Node("h2").ToKernel()); lost != int64(c.lost) || got != c.copies-c.lost {
				t.Errorf("%d lost as %v and %d delivered, want %d of %d lost", lost, c.reason, got, c.lost, c.copies)
			}
		})
	}
}

func TestSettingsThatCannotCarryLinuxFramesAreRefused(t *testing.T) {
	for key, change := range map[string]func(*device.Settings){
		"fabric_scheduling": func(s *device.Settings) { s.FabricScheduling = "nic" },
		"gse.header":        func(s *device.Settings) { s.GSE.Header = "after-ip" },
		"nic.payload":       func(s *device.Settings) { s.NIC.Payload = 252 },
	} {
		config := device.Config{Linux: true, Settings: fabrictest.Scheme("gse")}
		change(config.Settings)
		if found := switchd.CheckNode(&config); len(found) != 1 || found[0].Key != key || found[0].Warning {
			t.Errorf("%s: %v", key, found)
		}
	}
}

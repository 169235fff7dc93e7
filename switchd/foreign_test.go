package switchd_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"net"
	"slices"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// The traffic classes of data with ECT(1), and of a CNP. And where a frame has its own, and the BTH's FECN.
const dataClass, cnpClass, classAt, fecnAt = 26<<2 | 1, 48 << 2, 15, 46

// foreignRoCE is a packet of another stack to h2. Its ICRC is wrong, which no switch may mind.
func foreignRoCE(src byte, class uint8, port layers.UDPPort, opcode uint8, psn int, rest []byte) []byte {
	ip := &layers.IPv4{Version: 4, TTL: 64, TOS: class, Id: uint16(psn), Protocol: layers.IPProtocolUDP, SrcIP: ipOf(src), DstIP: ipOf(2)}
	udp := &layers.UDP{SrcPort: port, DstPort: 4791}
	_ = udp.SetNetworkLayerForChecksum(ip)
	bth := binary.BigEndian.AppendUint32([]byte{opcode, 0, 0xFF, 0xFF, 0, 0, 0, 18}, uint32(psn))
	return serialise(
		&layers.Ethernet{SrcMAC: net.HardwareAddr{12, 0, 0, 0, 1, src}, DstMAC: net.HardwareAddr{12, 0, 0, 0, 1, 2}, EthernetType: 0x0800},
		ip, udp, gopacket.Payload(slices.Concat(bth, rest, []byte("icrc"))))
}

// foreignWrite is the full packets of one WRITE.
func foreignWrite(src byte, class uint8, port layers.UDPPort, packets int) (all [][]byte) {
	for psn := range packets {
		opcode, length := uint8(frame.OpWriteMiddle), frame.MaxPayload
		switch psn {
		case 0:
			opcode, length = frame.OpWriteFirst, length+16
		case packets - 1:
			opcode = frame.OpWriteLast
		}
		all = append(all, foreignRoCE(src, class, port, opcode, psn, bytes.Repeat([]byte{byte(psn + 1)}, length)))
	}
	return all
}

// foreignSignals is an ACK, a NAK and a CNP.
func foreignSignals() [][]byte {
	return [][]byte{
		foreignRoCE(0, dataClass, 50000, frame.OpAck, 1, []byte{frame.SyndromeAck, 0, 0, 1}),
		foreignRoCE(0, dataClass, 50000, frame.OpAck, 2, []byte{frame.SyndromeSequenceNAK, 0, 0, 1}),
		foreignRoCE(0, cnpClass, 50000, frame.OpCNP, 0, make([]byte, 16)),
	}
}

// foreignTopology has other stacks on h0, h1 and h2, and a slow spine that lets sprayed packets overtake.
func foreignTopology() *fabrictest.Topology {
	topology := fabrictest.LeafSpine(2, 3, 2)
	topology.SetRate("spine0", "leaf1", 40*units.Gbps)
	for host := range 3 {
		topology.Specs[host].Linux, topology.Specs[host].Foreign = true, true
	}
	return topology
}

// carry has h0 and the next hosts send their frames, and returns what h2 gets.
func carry(f *fabrictest.Fabric, sent ...[][]byte) [][]byte {
	f.RunUntil(f.Now + units.Microsecond)
	for host, frames := range sent {
		for _, b := range frames {
			f.Node(f.Specs[host].Name).FromKernel(f.Now, b)
		}
	}
	f.RunUntil(f.Now + units.Millisecond)
	return f.Node("h2").ToKernel()
}

func TestGSESchedulesAndSpraysForeignRoCEAndDeliversItInOrder(t *testing.T) {
	for _, header := range []string{"after-mac", "outer"} {
		settings := fabrictest.Scheme("gse")
		settings.GSE.Header = header
		f := fabrictest.New(t, foreignTopology(), settings, 1)
		spines := map[string]bool{}
		f.Lose = func(h fabrictest.Hop) bool {
			if h.Kind == frame.Opaque && h.To == "leaf1" && h.GSE.Placement != frame.NoHeader && h.Priority == frame.DataPriority {
				spines[h.From] = true
			}
			return false
		}
		sent := foreignWrite(0, 26<<2, 50000, 400)
		if got := carry(f, sent); !slices.EqualFunc(got, sent, bytes.Equal) {
			t.Errorf("%s: h2 got %d frames, which are not the %d sent", header, len(got), len(sent))
		}
		requests, reordered := f.Counters("leaf0").GSE.Requests, f.Counters("leaf1").GSE.ReorderedPackets
		if len(spines) != 3 || reordered == 0 || requests == 0 || requests >= int64(len(sent)) {
			t.Errorf("%s: %d spines, %d packets put back in order, %d requests", header, len(spines), reordered, requests)
		}
	}
}

func TestEverySchemeThatTakesLinuxHostsDeliversAnyOpcodeAtAnyPriority(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sent [][]byte
	for opcode := range 256 {
		notECT := uint8(random.IntN(64)) << 2
		sent = append(sent, foreignRoCE(0, notECT, 50000, uint8(opcode), opcode, make([]byte, 2+random.IntN(frame.MaxPayload/8))))
	}
	sorted := slices.SortedFunc(slices.Values(sent), bytes.Compare)
	for _, preset := range switchd.Presets() {
		settings := fabrictest.Scheme(preset.Name)
		found := switchd.CheckNode(&device.Config{Linux: true, Settings: settings})
		if slices.ContainsFunc(found, func(p switchd.Problem) bool { return !p.Warning }) {
			continue
		}
		got := carry(fabrictest.New(t, foreignTopology(), settings, 1), sent)
		if slices.SortFunc(got, bytes.Compare); !slices.EqualFunc(got, sorted, bytes.Equal) {
			t.Errorf("%s: h2 got %d frames, which are not the %d sent", preset.Name, len(got), len(sent))
		}
	}
}

func TestECMPHashesForeignRoCELikeOurOwn(t *testing.T) {
	f := fabrictest.New(t, foreignTopology(), fabrictest.Scheme("roce"), 1)
	taken := map[frame.Kind]map[uint16]string{frame.RoCE: {}, frame.Opaque: {}}
	spines := map[string]bool{}
	f.Lose = func(h fabrictest.Hop) bool {
		if h.IsRoCE() && h.To == "leaf1" {
			taken[h.Kind][h.SrcPort], spines[h.From] = h.From, true
		}
		return false
	}
	var sent [][]byte
	for port := uint16(50000); port < 50032; port++ {
		own := &frame.Frame{Kind: frame.RoCE, Dst: 2, QP: 19, SrcPort: port, Priority: 3, Size: frame.RoCESize(0, 0)}
		sent = append(sent, new(frame.Pool).Encode(nil, own), foreignRoCE(0, dataClass, layers.UDPPort(port), 0x64, 0, []byte("datagram")))
	}
	got := carry(f, sent)
	for _, frames := range [][][]byte{got, sent} {
		slices.SortFunc(frames, bytes.Compare)
	}
	if !slices.EqualFunc(got, sent, bytes.Equal) || len(spines) != 3 || len(taken[frame.RoCE]) != 32 {
		t.Fatalf("h2 got %d of %d frames, over %d spines", len(got), len(sent), len(spines))
	}
	for port, spine := range taken[frame.RoCE] {
		if foreign := taken[frame.Opaque][port]; foreign != spine {
			t.Errorf("port %d: ours took %s, and the foreign packet %q", port, spine, foreign)
		}
	}
}

func TestAForeignIncastIsLosslessAndItsMarksReachTheHost(t *testing.T) {
	for marking, isMarked := range map[string]func([]byte) bool{
		"ecn":  func(b []byte) bool { return b[classAt] == dataClass|3 },
		"fecn": func(b []byte) bool { return b[fecnAt] == 0x80 },
	} {
		settings := fabrictest.Scheme("roce")
		if marking == "fecn" {
			settings.Marking, settings.CongestionControl = "fecn", "cct"
		}
		f := fabrictest.New(t, foreignTopology(), settings, 1)
		got := carry(f, foreignWrite(0, dataClass, 50000, 400), foreignWrite(1, dataClass, 50001, 400))
		all, marks := len(got), f.Sum(func(c *device.Counters) (sum int64) {
			for _, port := range c.Ports {
				sum += port.ECNMarks
			}
			return sum
		})
		if marked := all - len(slices.DeleteFunc(got, isMarked)); all != 800 || marked == 0 || int64(marked) != marks {
			t.Errorf("%s: %d of 800 packets arrived, %d of them marked, and switches counted %d marks", marking, all, marked, marks)
		}
	}
}

func TestForeignSignalsAreCountedMirroredAndNotScheduled(t *testing.T) {
	topology := foreignTopology()
	mirror := &device.Mirror{CNPs: true, NAKs: true, Collector: 3}
	topology.Specs[topology.ID("leaf0")].Mirror, topology.Specs[3].Mirror = mirror, mirror
	f := fabrictest.New(t, topology, fabrictest.Scheme("gse"), 1)
	if got := carry(f, foreignSignals()); len(got) != 3 {
		t.Errorf("h2 got %d of 3 frames", len(got))
	}
	in, out := f.PortCounters("leaf0", "h0"), f.PortCounters("leaf1", "h2")
	if in.RxCNPs != 1 || in.RxNAKs != 1 || out.TxCNPs != 1 || out.TxNAKs != 1 || out.TxDataPackets != 0 {
		t.Errorf("in: %+v\nout: %+v", in, out)
	}
	if copies, requests := f.Counters("h3").Mirror.Received, f.Counters("leaf0").GSE.Requests; copies != 2 || requests != 0 {
		t.Errorf("%d copies and %d requests, want 2 and 0", copies, requests)
	}
}

func TestDropNthTellsTheTypesOfForeignPacketsApart(t *testing.T) {
	sent := append(foreignWrite(0, dataClass, 50000, 2), foreignSignals()...)
	for lost, name := range []string{"data", "last-data", "ack", "nak", "cnp"} {
		topology := foreignTopology()
		topology.Inject("leaf1", node.Fault{Kind: node.DropNth, Port: topology.Port("leaf1", "h2"), Until: units.Never, Frame: name, Nth: 1})
		got := carry(fabrictest.New(t, topology, fabrictest.Scheme("roce"), 1), sent)
		if len(got) != len(sent)-1 || slices.ContainsFunc(got, func(b []byte) bool { return bytes.Equal(b, sent[lost]) }) {
			t.Errorf("%s: the wrong packets were lost, and %d arrived", name, len(got))
		}
	}
}

func TestOnlyAForeignHostGetsOurOwnPacketsAndARestartDoesNotChangeThem(t *testing.T) {
	own := &frame.Frame{Kind: frame.RoCE, Opcode: frame.OpAck, Dst: 2, QP: 18, Priority: 3, Size: frame.RoCESize(frame.OpAck, 0)}
	sent := [][]byte{foreignSignals()[0], new(frame.Pool).Encode(nil, own)}
	for foreign, want := range map[bool][][]byte{true: sent, false: sent[:1]} {
		topology := foreignTopology()
		topology.Specs[2].Foreign = foreign
		topology.Inject("h2", node.Fault{Kind: node.NodeDown, At: units.Microsecond, Until: 100 * units.Microsecond})
		f := fabrictest.New(t, topology, fabrictest.Scheme("roce"), 1)
		f.Flow(2, 3, units.KB) // gives h2 an application
		f.RunUntil(units.Millisecond)
		got := slices.DeleteFunc(carry(f, sent), func(b []byte) bool { return !bytes.Equal(b[26:30], ipOf(0)) })
		if !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("foreign %v: got %x, want %x", foreign, got, want)
		}
	}
}

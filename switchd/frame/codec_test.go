package frame

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/frame/internal/rocev2"
)

// opcodes lists all that opcode.go names.
func opcodes() []uint8 {
	all := []uint8{OpCNP}
	for opcode := range uint8(OpAck + 1) {
		all = append(all, opcode)
	}
	return all
}

var placements = []Placement{AfterMAC, Outer, InMAC, AfterIP}

func drawGSE(t *rapid.T) GSEHeader {
	return GSEHeader{
		Seq: rapid.Uint32().Draw(t, "seq"), Offset: rapid.Uint32().Draw(t, "offset"),
		SrcGSP: rapid.Uint16().Draw(t, "srcGSP"), DstGSP: rapid.Uint16().Draw(t, "dstGSP"),
		PKTC: rapid.Uint16().Draw(t, "pktc"), Generation: rapid.Uint8().Draw(t, "generation"),
	}
}

// drawFrame returns any frame that sets only the fields of its kind.
func drawFrame(t *rapid.T, pool *Pool, kind Kind) *Frame {
	f := pool.New()
	f.Kind, f.Src = kind, rapid.Uint32().Draw(t, "src")
	if kind == PFC {
		f.Opcode, f.Arg, f.Size = rapid.Uint8Min(1).Draw(t, "mask"), rapid.Uint32Max(0xFFFF).Draw(t, "quanta"), MinSize
		return f
	}
	if kind == LLDP {
		var tlvs []byte
		for _, value := range rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, tlvLengthMask), 0, 5).Draw(t, "values") {
			tlvs = append(network.AppendUint16(tlvs, rapid.Uint16Range(1, 127).Draw(t, "type")<<9|uint16(len(value))), value...)
		}
		pool.SetBody(f, append(tlvs, 0, 0))
		f.Priority, f.Size = ControlPriority, LLDPSize(len(tlvs)+2)
		return f
	}
	f.Dst, f.SrcPort = rapid.Uint32().Draw(t, "dst"), rapid.Uint16().Draw(t, "port")
	f.Priority = rapid.Uint8Max(Priorities-1).Draw(t, "priority")
	if f.Flags = Flags(rapid.Uint8Max(uint8(2*BECN-1)).Draw(t, "flags")); f.Flags&CE != 0 {
		f.Flags |= ECT
	}
	if kind == RoCE {
		drawRoCE(t, f)
		return f
	}
	if kind.IsTransport() {
		drawUDP(t, pool, f)
		return f
	}
	f.Opcode, f.GSE = rapid.Uint8().Draw(t, "opcode"), drawGSE(t)
	if kind.HasBody() {
		pool.SetBody(f, rapid.SliceOfN(rapid.Byte(), 0, 2000).Draw(t, "body"))
	} else {
		f.Arg = rapid.Uint32().Draw(t, "arg")
	}
	f.Size = ControlSize(len(pool.Body(f)))
	return f
}

func drawRoCE(t *rapid.T, f *Frame) {
	f.Opcode = rapid.SampledFrom(opcodes()).Draw(t, "opcode")
	f.QP, f.PSN = rapid.Uint32Max(1<<24-1).Draw(t, "qp"), rapid.Uint32Max(1<<24-1).Draw(t, "psn")
	if f.IsData() {
		f.Payload = rapid.Uint16Max(MaxPayload).Draw(t, "payload")
	}
	if extensionSize(f.Opcode) > 0 && f.Opcode != OpCNP {
		f.Arg = rapid.Uint32().Draw(t, "arg")
	}
	f.Flags |= Tagged.when(rapid.Bool().Draw(t, "tagged"))
	f.Size = RoCESize(f.Opcode, int(f.Payload)) + f.tagSize()
	if rapid.Bool().Draw(t, "encapsulated") {
		f.GSE = drawGSE(t)
		f.Encapsulate(rapid.SampledFrom(placements).Draw(t, "placement"))
	}
}

// describe shows all that is on the wire: a body, not its handle.
func describe(pool *Pool, f *Frame) string {
	shown := *f
	if f.Kind.HasBody() {
		shown.Arg = 0
	}
	return fmt.Sprintf("%+v body %x extension %x", shown, pool.Body(f), pool.Extension(f))
}

func TestDecodeGivesBackWhatWasEncoded(t *testing.T) {
	for kind := RoCE; kind < Opaque; kind++ {
		rapid.Check(t, func(t *rapid.T) {
			var sender, receiver Pool
			f := drawFrame(t, &sender, kind)
			dirty := bytes.Repeat([]byte{0xAA}, 5000)
			b := sender.Encode(dirty[:3], f)
			if len(b) != 3+int(f.Size)-4 || b[2] != 0xAA || !bytes.Equal(b[3:], sender.Encode(nil, f)) {
				t.Fatalf("appended %x for a frame of size %d", b, f.Size)
			}
			got, err := receiver.Decode(b[3:])
			if err != nil {
				t.Fatal(err)
			}
			if got, want := describe(&receiver, got), describe(&sender, f); got != want {
				t.Fatalf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestDecodeRefusesAnyOtherLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var pool Pool
		b := pool.Encode(nil, drawFrame(t, &pool, Kind(rapid.IntRange(int(RoCE), int(LLDP)).Draw(t, "kind"))))
		for length := range b {
			if _, err := pool.Decode(b[:length:length]); err == nil {
				t.Fatalf("accepted %d of %d bytes", length, len(b))
			}
		}
		if _, err := pool.Decode(append(b, 0)); !errors.Is(err, rocev2.ErrLength) {
			t.Fatalf("one byte more: %v", err)
		}
	})
}

func dataFrame(payload uint16) *Frame {
	return &Frame{
		Kind: RoCE, Opcode: OpWriteMiddle, Src: 1, Dst: 2, QP: 17, PSN: 5, SrcPort: 49152,
		Priority: DataPriority, Flags: ECT, Payload: payload, Size: RoCESize(OpWriteMiddle, int(payload)),
	}
}

// encapsulated returns a data frame whose GSE header has no two fields alike.
func encapsulated(placement Placement, payload uint16) *Frame {
	f := dataFrame(payload)
	f.GSE = GSEHeader{Seq: 0x11121314, Offset: 0x21222324, SrcGSP: 0x3132, DstGSP: 0x4142, PKTC: 0x5152, Generation: 0x61}
	f.Encapsulate(placement)
	return f
}

func tagged(f *Frame) *Frame {
	f.Flags |= Tagged
	f.Size += TagSize
	return f
}

func TestATagDecidesThePriorityWhateverTheDSCPAndVLAN(t *testing.T) {
	var pool Pool
	b := pool.Encode(nil, tagged(dataFrame(8)))
	network.PutUint16(b[ethernetSize:], 5<<13|100)
	if f, err := pool.Decode(b); err != nil || f.Priority != 5 {
		t.Errorf("read %+v, %v", f, err)
	}
}

// withBody returns a frame from node 9 of a kind that has a body.
func withBody(pool *Pool, kind Kind, body []byte) *Frame {
	f := &Frame{Kind: kind, Src: 9, Priority: ControlPriority}
	pool.SetBody(f, body)
	f.Size = pool.SizeOf(f)
	return f
}

// neighbour is a chassis ID, a port ID, a TTL of 120 s, and the End TLV.
const neighbour = "\x02\x06\x07leaf1" + "\x04\x05\x05eth3" + "\x06\x02\x00\x78" + "\x00\x00"

func TestJumboBodiesSurvive(t *testing.T) {
	var pool Pool
	body := bytes.Repeat([]byte("table"), 1800)
	got, err := pool.Decode(pool.Encode(nil, withBody(&pool, Management, body)))
	if err != nil || got.Size != 9054 || !bytes.Equal(pool.Body(got), body) {
		t.Fatalf("read %+v, %v", got, err)
	}
}

func TestChecksumsCoverEveryBitThatTheyShould(t *testing.T) {
	var pool Pool
	b := pool.Encode(nil, dataFrame(101))
	const udpChecksumAt, congestionBitsAt = 40, 46
	for i := ethernetSize; i < len(b); i++ {
		mayChange := i == udpChecksumAt || i == udpChecksumAt+1 || i == congestionBitsAt
		for bit := range 8 {
			b[i] ^= 1 << bit
			if _, err := pool.Decode(b); (err == nil) != mayChange {
				t.Errorf("byte %d, bit %d flipped: error %v", i, bit, err)
			}
			b[i] ^= 1 << bit
		}
	}
}

func TestDecodeSaysWhyItRefuses(t *testing.T) {
	pause := &Frame{Kind: PFC, Opcode: 0b11, Arg: 7, Size: MinSize}
	grant := &Frame{Kind: Grant, Size: MinSize}
	for _, c := range []struct {
		frame     *Frame
		at, value uint8
		want      string
	}{
		{dataFrame(8), 13, 0x06, "EtherType 0x0806"},
		{dataFrame(8), 22, 1, "header checksum"},
		{dataFrame(8), 37, 0, "UDP port 4608"},
		{dataFrame(8), 55, 1, "ICRC"},
		{encapsulated(AfterMAC, 8), 14, 2, "version 2"},
		{encapsulated(Outer, 8), 14, 2, "version 2"},
		{encapsulated(Outer, 8), 45, 0x06, "EtherType 0x0806"},
		{encapsulated(InMAC, 8), 14, 0x82, "version 2"},
		{encapsulated(AfterIP, 8), 36, 2, "version 2"},
		{encapsulated(AfterIP, 8), 22, 1, "header checksum"},
		{encapsulated(AfterIP, 8), 34, 6, "not a GSE header"},
		{encapsulated(AfterIP, 8), 75, 1, "ICRC"},
		{&Frame{Kind: LLDP, Size: MinSize}, 14, 0x03, "no End TLV"},
		{grant, 15, uint8(LLDP), fmt.Sprint("kind ", LLDP)},
		{grant, 48, 5, "placement 5"},
		{grant, 14, 2, "version 2"},
		{grant, 15, uint8(PFC), "kind 2"},
		{grant, 15, 200, "kind 200"},
		{grant, 16, 8, "priority 8"},
		{&Frame{Kind: Routes, Size: MinSize}, 40, 0xFF, "length"},
		{pause, 14, 2, "nor PFC"},
		{pause, 19, 8, "different times"},
	} {
		var pool Pool
		b := pool.Encode(nil, c.frame)
		b[c.at] = c.value
		if _, err := pool.Decode(b); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("byte %d set to %d: got error %v, want %q", c.at, c.value, err, c.want)
		}
	}
}

func TestEncodePanicsOnAWrongSize(t *testing.T) {
	f := dataFrame(8)
	f.Size += 4
	defer func() {
		if recover() == nil {
			t.Error("the frame was encoded")
		}
	}()
	new(Pool).Encode(nil, f)
}

// everyLayout returns a frame of each wire layout.
func everyLayout(pool *Pool) []*Frame {
	return []*Frame{
		dataFrame(5), withBody(pool, Routes, make([]byte, 40)), withBody(pool, LLDP, []byte(neighbour)),
		encapsulated(AfterMAC, MaxPayload), encapsulated(Outer, 64), encapsulated(InMAC, 64), encapsulated(AfterIP, 64),
		tagged(dataFrame(5)), tagged(encapsulated(AfterMAC, 64)), tagged(encapsulated(Outer, 64)),
		tagged(encapsulated(InMAC, 64)), tagged(encapsulated(AfterIP, 64)),
		{Kind: RoCE, Opcode: OpAck, QP: 17, Size: RoCESize(OpAck, 0)},
		{Kind: PFC, Opcode: 8, Arg: 0xFFFF, Size: MinSize},
		{Kind: Grant, Arg: 16384, Size: MinSize},
	}
}

// addedLayouts returns frames of new kinds, and frames with an extension.
func addedLayouts(pool *Pool) []*Frame {
	return []*Frame{
		{Kind: hint, Size: MinSize}, {Kind: cell, Size: MinSize}, withBody(pool, letter, []byte("dear")),
		{Kind: segment, Payload: 100, Size: UDPSize(105)}, tagged(&Frame{Kind: selective, Size: MinSize}),
		extended(pool, dataFrame(5), "hops"), sequenced(extended(pool, encapsulated(InMAC, 64), "hops"), 7),
	}
}

func TestCodecDoesNotAllocate(t *testing.T) {
	var pool Pool
	var buf []byte
	for _, f := range append(everyLayout(&pool), addedLayouts(&pool)...) {
		allocations := testing.AllocsPerRun(100, func() {
			buf = pool.Encode(buf[:0], f)
			decoded, err := pool.Decode(buf)
			if err != nil {
				t.Fatal(err)
			}
			pool.Free(decoded)
		})
		if allocations != 0 {
			t.Errorf("%+v: %v allocations", f, allocations)
		}
	}
}

func FuzzDecode(f *testing.F) {
	var seeds Pool
	for _, seed := range slices.Concat(everyLayout(&seeds), addedLayouts(&seeds), []*Frame{mirrored(&seeds, tagged(dataFrame(5)))}) {
		f.Add(seeds.Encode(nil, seed), false)
	}
	f.Fuzz(func(t *testing.T, b []byte, reseal bool) {
		var pool Pool
		// With its checksums mended, a changed packet reaches the code behind them.
		if reseal && len(b) >= MinSize && b[ethernetSize] == ipv4NoOptions {
			b = bytes.Clone(b)
			clear(b[ethernetSize+10:][:2])
			switch {
			case placementOf(b) == AfterIP:
				rocev2.Relabel(b[ethernetSize:afterIPAt], protocolGSE, 0)
			case isForCodec(etherTypeIPv4, b[ethernetSize:]):
				rocev2.Relabel(b[ethernetSize:afterIPAt], protocolUDP, 0)
			default:
				pool.own().roce.Seal(b[ethernetSize:])
			}
		}
		first, err := pool.Decode(b)
		if err != nil {
			return
		}
		second, err := pool.Decode(pool.Encode(nil, first))
		if err != nil || describe(&pool, first) != describe(&pool, second) {
			t.Fatalf("%+v came back as %+v, %v", first, second, err)
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	for _, payload := range []uint16{4, MaxPayload} {
		b.Run(fmt.Sprint("payload=", payload), func(b *testing.B) {
			var pool Pool
			var buf []byte
			f := dataFrame(payload)
			for b.Loop() {
				buf = pool.Encode(buf[:0], f)
			}
		})
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, payload := range []uint16{4, MaxPayload} {
		b.Run(fmt.Sprint("payload=", payload), func(b *testing.B) {
			var pool Pool
			buf := pool.Encode(nil, dataFrame(payload))
			for b.Loop() {
				f, err := pool.Decode(buf)
				if err != nil {
					b.Fatal(err)
				}
				pool.Free(f)
			}
		})
	}
}

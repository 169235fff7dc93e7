package switchd_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	psnMask = 1<<24 - 1
	// rethAt is where a frame has its RETH.
	rethAt = 54
)

// Both first PSNs wrap within a message.
var connection = node.Connection{
	Peer: 1, QP: 0x100, PeerQP: 17, PSN: psnMask - 2, PeerPSN: psnMask - 1, MTU: 4096, Address: 0x7f00_1234_5000, Key: 0x2a5,
}

// standardPeer is another stack on h1. As a responder it has InfiniBand's rules and no others: it sends one NAK
// after a gap, and answers a duplicate with the last ACK.
type standardPeer struct {
	*fabrictest.Fabric
	t        *testing.T
	pool     frame.Pool
	expected uint32
	refusing bool
	// placed is the bytes that were written, and acks are our NIC's replies.
	placed units.Bytes
	acks   []frame.Frame
}

func connected(t *testing.T, scheme string) *standardPeer {
	topology := fabrictest.LeafSpine(2, 2, 1)
	topology.Specs[0].Linux, topology.Specs[0].Changeable = true, true
	topology.Specs[1].Linux, topology.Specs[1].Foreign = true, true
	return &standardPeer{Fabric: fabrictest.New(t, topology, fabrictest.Scheme(scheme), 1), t: t, expected: connection.PSN}
}

func (p *standardPeer) connect() {
	p.RunUntil(units.Microsecond)
	if err := p.Node("h0").Change(p.Now, node.Change{Connect: &connection}); err != nil {
		p.t.Fatal(err)
	}
}

// encode gives a packet a MAC that no device has, so that it is opaque.
func (p *standardPeer) encode(f frame.Frame) []byte {
	f.Kind, f.Src, f.QP, f.PSN, f.Size = frame.RoCE, 1, connection.QP, f.PSN&psnMask, frame.RoCESize(f.Opcode, int(f.Payload))
	b := p.pool.Encode(nil, &f)
	b[6] = 12
	return b
}

func (p *standardPeer) send(b []byte) { p.Node("h1").FromKernel(p.Now, b) }

func (p *standardPeer) reply(syndrome, psn uint32) {
	p.send(p.encode(frame.Frame{Opcode: frame.OpAck, PSN: psn, Arg: syndrome << 24}))
}

func (p *standardPeer) runUntil(done func() bool) {
	for limit := p.Now + 200*units.Millisecond; !done() && p.Now < limit; {
		p.RunUntil(p.Now + 10*units.Microsecond)
		for _, b := range p.Node("h1").ToKernel() {
			p.take(b)
		}
	}
}

func (p *standardPeer) take(b []byte) {
	f, err := p.pool.Decode(b)
	if err != nil || f.QP != connection.PeerQP {
		p.t.Fatalf("the peer got %+v: %v", f, err)
	}
	switch ahead := int32((f.PSN-p.expected)<<8) >> 8; {
	case f.Opcode == frame.OpAck:
		p.acks = append(p.acks, *f)
	case ahead < 0:
		p.reply(frame.SyndromeAck, p.expected-1)
	case ahead > 0 && !p.refusing:
		p.refusing = true
		p.reply(frame.SyndromeSequenceNAK, p.expected)
	case ahead == 0:
		target := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, connection.Address), connection.Key)
		if f.Opcode == frame.OpWriteFirst && !bytes.HasPrefix(b[rethAt:], target) {
			p.t.Fatalf("a WRITE has the RETH %x, want %x", b[rethAt:rethAt+16], target)
		}
		p.placed, p.expected, p.refusing = p.placed+units.Bytes(f.Payload), p.expected+1, false
		if f.Flags&frame.AckRequest != 0 {
			p.reply(frame.SyndromeAck, f.PSN)
		}
	}
}

func TestOurNICWritesToAStandardResponderWhateverIsLost(t *testing.T) {
	const size = 7*4096 + 1
	type hop = fabrictest.Hop
	data := func(h hop) bool { return h.From == "h0" && h.Payload > 0 }
	acks := func(h hop) bool { return h.From == "h1" && h.Opcode == frame.OpAck }
	naks := func(h hop) bool { return acks(h) && h.Syndrome() == frame.SyndromeSequenceNAK }
	both := func(a, b func(hop) bool) func(hop) bool { return func(h hop) bool { return a(h) || b(h) } }
	for _, scheme := range []string{"roce", "gse"} {
		for name, c := range map[string]struct {
			lose         func(hop) bool
			lost, resent int64
		}{
			"nothing":              {nil, 0, 0},
			"a middle packet":      {fabrictest.LoseNth(4, data), 1, 5},
			"the last ACK":         {fabrictest.LoseNth(8, acks), 1, 0},
			"the last packet":      {fabrictest.LoseNth(8, data), 1, 1},
			"the last one twice":   {both(fabrictest.LoseNth(8, data), fabrictest.LoseNth(8, data)), 2, 2},
			"a packet and its NAK": {both(fabrictest.LoseNth(4, data), fabrictest.LoseNth(1, naks)), 2, 5},
		} {
			p := connected(t, scheme)
			flow, next := p.Flow(0, 1, size), p.Flow(0, 1, size)
			flow.Start, next.Start, p.Lose = 2*units.Microsecond, 60*units.Millisecond, c.lose
			p.connect()
			p.runUntil(func() bool { return next.End != 0 })
			resent := p.Counters("h0").NIC.RetransmittedPackets
			if flow.Failure+next.Failure != "" || next.End == 0 || p.placed != 2*size || p.Lost != c.lost || resent != c.resent {
				t.Errorf("%s, losing %s: %v placed, %d lost and %d resent; %s", scheme, name, p.placed, p.Lost, resent, flow.Failure)
			}
		}
	}
}

func TestOurNICGivesUpOnAStandardResponderThatNeverGetsThePacket(t *testing.T) {
	p := connected(t, "roce")
	flow := p.Flow(0, 1, 100)
	flow.Start, p.Lose = 2*units.Microsecond, func(h fabrictest.Hop) bool { return h.Payload > 0 }
	p.connect()
	p.runUntil(func() bool { return flow.End != 0 })
	retries := int64(p.Specs[0].Settings.NIC.RetryLimit)
	if !strings.Contains(flow.Failure, "retry limit") || p.Lost < retries || p.Lost > retries+2 {
		t.Errorf("after %d tries the flow ended with %q", p.Lost, flow.Failure)
	}
}

func TestOurNICTakesAnotherStacksWriteAndRefusesAWrongICRC(t *testing.T) {
	p := connected(t, "gse")
	p.connect()
	var packets [][]byte
	for i, opcode := range []uint8{frame.OpWriteFirst, frame.OpWriteMiddle, frame.OpWriteMiddle, frame.OpWriteLast} {
		f := frame.Frame{Opcode: opcode, PSN: connection.PeerPSN + uint32(i), Payload: 4096}
		if opcode == frame.OpWriteLast {
			f.Flags = frame.AckRequest
		}
		packets = append(packets, p.encode(f))
	}
	spoilt := bytes.Clone(packets[2])
	spoilt[100] ^= 1
	// After the NAK the rest comes again, and then the last once more, as if its ACK had been lost.
	for _, b := range [][]byte{packets[0], packets[1], spoilt, packets[3], packets[2], packets[3], packets[3]} {
		p.send(b)
	}
	p.runUntil(func() bool { return len(p.acks) == 3 })
	const nak, ackOfOne = frame.SyndromeSequenceNAK << 24, frame.SyndromeAck<<24 | 1
	want := []struct{ psn, aeth uint32 }{{0, nak}, {1, ackOfOne}, {1, ackOfOne}}
	for i := range want {
		if i >= len(p.acks) || p.acks[i].PSN != want[i].psn || p.acks[i].Arg != want[i].aeth {
			t.Fatalf("the replies were %+v, want %x", p.acks, want)
		}
	}
	if c := p.Counters("h0"); c.NIC.GoodputBytes != 4*4096 || c.Drops[device.DropCorruption] != 1 {
		t.Errorf("%v arrived, and the drops are %v", c.NIC.GoodputBytes, c.Drops)
	}
}

func TestAConnectionThatCannotWorkIsRefused(t *testing.T) {
	p := connected(t, "roce")
	narrow, management := connection, connection
	narrow.MTU, management.QP = 1024, 1
	for want, err := range map[string]error{
		"nic.payload is 4096": narrow.Check(&p.Specs[0]),
		"own queue pair":      management.Check(&p.Specs[0]),
		"with no tap":         connection.Check(&p.Specs[1]),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

package node

import (
	"fmt"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

const (
	psnMask = 1<<24 - 1
	// leastQP leaves out InfiniBand's own queue pairs. mostQP leaves a bit for the NIC's numbers, which go in pairs.
	leastQP, mostQP = 2, psnMask >> 1
)

// Connection is the context of a reliable connection with another stack's queue pair: what modify_qp tells a real NIC.
// The host's next flow to Peer goes on it, and so do later ones that do not overlap.
type Connection struct {
	// Peer is the other stack's host. QP, from 2 to 2^23 - 1, is the number that it sends to, and PeerQP its own.
	Peer, QP, PeerQP uint32
	// PSN is that of the first packet sent, and PeerPSN that of the first one expected.
	PSN, PeerPSN uint32
	// MTU is the path's, and must be nic.payload.
	MTU units.Bytes
	// Each WRITE goes to Address in the peer's memory, with Key.
	Address uint64
	Key     uint32
}

// Check says why a node cannot have the connection.
func (c *Connection) Check(s *Spec) error {
	switch {
	case !s.Linux || s.Foreign:
		return fmt.Errorf("%s cannot connect to another stack; list it under linux, with no tap or interface", s.Name)
	case c.MTU != s.Settings.NIC.Payload:
		return fmt.Errorf("the path's MTU is %d, and nic.payload is %d; make them the same", c.MTU, s.Settings.NIC.Payload)
	case c.QP < leastQP || c.QP > mostQP || max(c.PeerQP, c.PSN, c.PeerPSN) > psnMask:
		return fmt.Errorf("a connection's own queue pair goes from %d to %d, and its other numbers to %d", leastQP, mostQP, psnMask)
	}
	return nil
}

// connections stands between the NIC of a Linux host and its links. It changes only numbers and addresses: the NIC
// has a queue pair for each direction, whose data goes to an odd number and its replies to the even one below.
type connections struct {
	device.Device
	device.World
	node   *Node
	byPeer map[uint32]*connection
}

type connection struct {
	Connection
	// requester is the NIC's even queue pair, or zero before its first flow. shift is what is added to its PSNs.
	requester, shift uint32
}

// responder is the NIC's odd queue pair, which is new to it if QP is.
func (c *connection) responder() uint32 { return c.QP<<1 | 1 }

// buildConnected builds the device behind connections, of which it has none yet.
func (n *Node) buildConnected(outside device.World) (err error) {
	n.connections = &connections{World: outside, node: n, byPeer: map[uint32]*connection{}}
	n.connections.Device, err = switchd.New(&n.spec.Config, n.watched(n.connections), n.pool, n.app)
	n.device = n.connections
	return err
}

// connect replaces any connection with that peer.
func (n *Node) connect(c *Connection) error {
	if c == nil {
		return nil
	}
	err := c.Check(n.spec)
	if err == nil && n.connections != nil { // a host that is down has no NIC to tell
		n.connections.byPeer[c.Peer] = &connection{Connection: *c}
	}
	return err
}

func (all *connections) Send(port int, f *frame.Frame, doneAt units.Time) {
	if c := all.byPeer[f.Dst]; c != nil && f.Kind == frame.RoCE && c.outward(f) {
		f = all.node.pool.Aim(f, c.Address, c.Key)
	}
	all.World.Send(port, f, doneAt)
}

// outward gives a packet the peer's numbers, if it is the connection's.
func (c *connection) outward(f *frame.Frame) bool {
	if c.requester == 0 && f.QP&1 != 0 && !f.IsProbe() {
		c.requester, c.shift = f.QP&^1, c.PSN-f.PSN
	}
	switch f.QP {
	case c.requester | 1:
		f.PSN += c.shift
	case c.responder() &^ 1:
		f.PSN += c.PeerPSN
	default:
		return false
	}
	f.QP, f.PSN = c.PeerQP, f.PSN&psnMask
	return true
}

func (all *connections) Receive(now units.Time, port int, f *frame.Frame) {
	n, c := all.node, all.byPeer[f.Src]
	switch {
	case c == nil || !f.IsRoCE():
	case f.Kind == frame.RoCE: // it happens to have the bytes that a device would send
		c.inward(f)
	default:
		read, spoilt := n.pool.Unwrap(f)
		if spoilt {
			n.drops[device.DropCorruption]++
			n.pool.Free(f)
			return
		}
		if read != nil {
			if c.inward(read) {
				f, read = read, f
			}
			n.pool.Free(read)
		}
	}
	all.Device.Receive(now, port, f)
}

// inward gives a packet the NIC's numbers, if it is the connection's.
func (c *connection) inward(f *frame.Frame) bool {
	isReply := f.Opcode >= frame.OpReadResponseFirst && f.Opcode <= frame.OpAtomicAck || f.Opcode == frame.OpCNP
	switch {
	case f.QP != c.QP || isReply && c.requester == 0:
		return false
	case isReply:
		f.QP, f.PSN = c.requester, (f.PSN-c.shift)&psnMask
	default:
		f.QP, f.PSN = c.responder(), (f.PSN-c.PeerPSN)&psnMask
	}
	return true
}

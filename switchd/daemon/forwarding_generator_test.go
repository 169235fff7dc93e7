//go:build linux

package daemon

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	// batch is the packets of a burst, over all ports, and of one call by the bare forwarder.
	batch    = 64
	lineRate = 100 * units.Gbps

	// The trailer, as docs/reference/live-labs.md gives it.
	trailerSize, flagsAt, flagSync = 24, 20, 1
)

// load is the scheme of a switch, and the payload that each of its two hosts sends the other.
type load struct {
	scheme  string
	payload int
}

func (l load) switchSpec() (*node.Spec, error) {
	presets := switchd.Presets()
	settings := &presets[slices.IndexFunc(presets, func(p switchd.Preset) bool { return p.Name == l.scheme })].Settings
	spec := &node.Spec{Config: device.Config{Name: "leaf0", ID: rigPorts, Role: device.Switch, Settings: settings}}
	var nodes []*device.Config
	for host := range rigPorts {
		spec.Ports = append(spec.Ports, device.Port{Rate: lineRate, Delay: units.Microsecond, Peer: uint32(host)})
		nodes = append(nodes, &device.Config{ID: uint32(host), Settings: settings, Ports: []device.Port{
			{Rate: lineRate, Delay: units.Microsecond, Peer: spec.ID, PeerPort: host, PeerRole: device.Switch},
		}})
	}
	return spec, switchd.Converge(append(nodes, &spec.Config))
}

// generator plays both hosts, back to back in lab time.
type generator struct {
	load
	links links
	pool  frame.Pool
	// sent counts each host's frames, and pending holds those that have not reached the other.
	sent    uint32
	pending [rigPorts][][]byte
	spare   [][]byte
}

func newGenerator(l load, links links) *generator { return &generator{load: l, links: links} }

// run sends each burst when the previous one has come back.
func (g *generator) run(bursts int) error {
	for range bursts {
		for range batch / rigPorts {
			for host := range rigPorts {
				g.send(host)
			}
			g.sent++
		}
		if err := g.links.Flush(); err != nil {
			return err
		}
		for deadline := time.Now().Add(patience); len(g.pending[0])+len(g.pending[1]) > 0; {
			if err := g.links.Receive(g.check); err != nil {
				return err
			}
			if time.Now().After(deadline) {
				return fmt.Errorf("%d and %d of each host's %d frames never came back", len(g.pending[0]), len(g.pending[1]), g.sent)
			}
		}
	}
	return nil
}

func (g *generator) send(host int) {
	f := frame.Frame{
		Kind: frame.RoCE, Opcode: frame.OpSendOnly, Priority: frame.DataPriority, Flags: frame.ECT | frame.AckRequest,
		Src: uint32(host), Dst: uint32(1 - host), SrcPort: 49152, QP: 2, PSN: g.sent & (1<<24 - 1),
		Payload: uint16(g.payload), Size: frame.RoCESize(frame.OpSendOnly, g.payload),
	}
	var packet []byte
	if last := len(g.spare) - 1; last >= 0 {
		packet, g.spare = g.spare[last][:0], g.spare[:last]
	}
	gap := uint64(lineRate.TimeFor(f.Wire()))
	departure := uint64(g.sent+1) * gap
	packet = binary.BigEndian.AppendUint64(g.pool.Encode(packet, &f), departure)
	packet = binary.BigEndian.AppendUint64(packet, departure+gap)
	packet = append(binary.BigEndian.AppendUint32(packet, g.sent), "\x00LS\x01"...)
	g.pending[host] = append(g.pending[host], packet)
	g.links.Send(host, packet)
}

func (g *generator) check(port int, packet []byte) error {
	end, pending := len(packet)-trailerSize, &g.pending[1-port]
	if packet[end+flagsAt]&flagSync != 0 {
		return nil
	}
	if len(*pending) == 0 || len((*pending)[0]) != len(packet) || !bytes.Equal((*pending)[0][:end], packet[:end]) {
		return fmt.Errorf("host %d got %d bytes that are not the other's next frame: % x", port, end, packet[:min(end, 64)])
	}
	g.spare, *pending = append(g.spare, (*pending)[0]), (*pending)[1:]
	return nil
}
